import { CommanderError } from "commander";
import { messageOf } from "../../core/errors.ts";
import { Interrupted } from "../../operations/command.ts";
import { EXIT } from "./exit.ts";
import { createProgram } from "./program.ts";
import { complain, notify } from "./terminal.ts";

function exitCodeAfter(error: unknown): number {
  // Commander has printed its own help or complaint.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  if (error instanceof Interrupted) {
    notify(error.message);
    return EXIT.interrupted;
  }
  complain(process.env.BETHINK_DEBUG && error instanceof Error ? `${error.stack}` : messageOf(error));
  return EXIT.failed;
}

export async function runProgram(command: string | undefined): Promise<void> {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // EPIPE means that a reader such as `head` closed the pipe early, which is not a failure.
    process.exit(error.code === "EPIPE" ? process.exitCode : exitCodeAfter(error));
  });
  try {
    await (await createProgram(command)).parseAsync();
  } catch (error) {
    process.exitCode = exitCodeAfter(error);
  }
}
