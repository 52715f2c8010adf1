const cleanups = new Set<() => void>();

/**
 * Runs `cleanup` if the process exits before the returned function is called. The latest runs first. All share one
 * listener, since Node warns of a leak at eleven.
 */
export function onExit(cleanup: () => void): () => void {
  if (cleanups.size === 0) process.on("exit", runCleanups);
  cleanups.add(cleanup);
  return () => {
    cleanups.delete(cleanup);
    if (cleanups.size === 0) process.off("exit", runCleanups);
  };
}

function runCleanups(): void {
  for (const cleanup of [...cleanups].reverse()) cleanup();
}
