/** How far a long job has come. */
export interface Progress {
  /** What is being done, for a person to read: "Importing", "Downloading Xenova/all-MiniLM-L6-v2". */
  task: string;
  done: number;
  /** Missing while the end is unknown. */
  total?: number;
  unit: "items" | "bytes";
  /** An estimate, which is set once the rate of progress is known. */
  secondsLeft?: number;
}

export type OnProgress = (progress: Progress) => void;

/** Adds to each report how long is left, at the pace since its task was first reported. */
export function estimator(): (progress: Progress) => Progress {
  let first = { task: "", done: 0, at: 0 };
  return (progress) => {
    const { task, done, total } = progress;
    if (task !== first.task || done < first.done) first = { task, done, at: Date.now() };
    if (total === undefined || done === first.done) return progress;
    const millisecondsEach = (Date.now() - first.at) / (done - first.done);
    return { ...progress, secondsLeft: Math.round(((total - done) * millisecondsEach) / 1000) };
  };
}
