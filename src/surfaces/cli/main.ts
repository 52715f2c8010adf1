#!/usr/bin/env node
import { parseLeadingFlags } from "./leading.ts";

const { flags, words } = parseLeadingFlags(process.argv.slice(2));
const [name, event] = words;

// An agent waits for a hook at every turn, so one that is called plainly loads nothing of the command line.
if (name === "hook" && words.length === 2 && !event.startsWith("-")) {
  void import("../hooks/hook.ts").then(({ runHook }) => runHook(event, flags));
} else {
  void import("./run.ts").then(({ runProgram }) => runProgram(name));
}
