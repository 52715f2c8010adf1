import type { Wrap } from "../../display/terminal.ts";
import { renderItems } from "../memories/render.ts";
import type { Answer } from "./ask.ts";

export function renderAnswer({ status, answer, citations }: Answer, wrap: Wrap, home = ""): string {
  const evidence = renderItems(citations, home, wrap);
  if (status === "quoted") return evidence;
  return [answer && wrap(answer), evidence && `\n${evidence}`].filter(Boolean).join("\n");
}
