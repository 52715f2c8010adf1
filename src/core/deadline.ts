import { BethinkError } from "./errors.ts";

/** Stops waiting for work that is late. The work itself goes on. */
export function withTimeout<Result>(milliseconds: number, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const late = (): void => reject(new BethinkError("unavailable", `Memory took over ${milliseconds} ms.`));
    const timer = setTimeout(late, milliseconds);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** A monotonic clock. `performance.now` would first load a dozen of Node's modules. */
export function uptimeMs(): number {
  return process.uptime() * 1000;
}
