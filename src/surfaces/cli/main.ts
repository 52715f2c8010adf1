#!/usr/bin/env node
import { parseLeadingFlags } from "./leading.ts";

const { flags, words } = parseLeadingFlags(process.argv.slice(2));
const [name, event, flag, client] = words;
const isPlain = words.length === 2 || (words.length === 4 && flag === "--client");

// An agent waits for a hook at every turn, so a plain hook call skips loading the command-line parser.
if (name === "hook" && isPlain && !event.startsWith("-")) {
  void import("../hooks/hook.ts").then(({ runHook }) => runHook(event, client, flags));
} else {
  void import("./run.ts").then(({ runProgram }) => runProgram(name));
}
