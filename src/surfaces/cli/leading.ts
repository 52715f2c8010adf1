import type { GlobalFlags } from "../../operations/command.ts";
export interface LeadingFlags {
  flags: Pick<GlobalFlags, "store" | "scope"> & { environment?: string };
  /** The remaining arguments, which start with the command's name unless another flag comes first. */
  words: string[];
}

/** Reads the start of a command line as `install` writes it, without the cost of loading the full parser. */
export function parseLeadingFlags(words: string[], flags: LeadingFlags["flags"] = {}): LeadingFlags {
  const [flag, value, ...rest] = words;
  const isChoice = /^--(store|scope|environment)$/.test(flag) && value;
  return isChoice ? parseLeadingFlags(rest, { ...flags, [flag.slice(2)]: value }) : { flags, words };
}
