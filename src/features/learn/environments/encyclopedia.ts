/** The tools that HotpotQA and FEVER share: search, lookup and finish. */
import { splitSentences } from "../../../core/text/sentences.ts";
import type { ToolDescription } from "../../../models/chat/types.ts";
import { exactMatch } from "../../ask/scores.ts";
import type { Episode } from "./environment.ts";

const OPENING_SENTENCES = 5;
export const PAGES_FOUND = 5;
/** The name of each tool's single input field. */
const FIELDS: Record<string, string> = { search: "query", lookup: "keyword", finish: "answer" };

export interface PageLookup {
  /** The page of that title, or else the best match. */
  page?: { title: string; text: string };
  /** The titles of the next best. */
  others: string[];
}

export type Encyclopedia = (query: string) => Promise<PageLookup>;

export function encyclopediaTools(answer: string): ToolDescription[] {
  const tool = (name: string, description: string): ToolDescription => ({
    name,
    description,
    parameters: {
      type: "object",
      properties: { [FIELDS[name]]: { type: "string" } },
      required: [FIELDS[name]],
    },
  });
  return [
    tool("search", "Opens the page of that title, or the best match, and names similar pages."),
    tool("lookup", "Gives the next sentence of the open page that holds the keyword."),
    tool("finish", `Ends the task with ${answer}.`),
  ];
}

export function encyclopediaEpisode(encyclopedia: Encyclopedia, gold: string): Episode {
  let sentences: string[] = [];
  let looked = { keyword: "", times: 0 };
  let answer: string | undefined;

  async function search(query: string): Promise<string> {
    const { page, others } = await encyclopedia(query);
    if (!page) return "Nothing was found.";
    sentences = splitSentences(page.text).map(({ start, end }) => page.text.slice(start, end).trim());
    looked = { keyword: "", times: 0 };
    const more = sentences.length - OPENING_SENTENCES;
    return [
      `Page: ${page.title}`,
      sentences.slice(0, OPENING_SENTENCES).join(" ") + (more > 0 ? ` (${more} more sentences)` : ""),
      others.length > 0 && `Similar: ${others.join(" | ")}`,
    ]
      .filter(Boolean)
      .join("\n");
  }

  function lookup(keyword: string): string {
    looked = { keyword, times: keyword === looked.keyword ? looked.times + 1 : 1 };
    const hits = sentences.filter((sentence) => sentence.toLowerCase().includes(keyword));
    const hit = hits[looked.times - 1];
    return hit ? `(${looked.times} of ${hits.length}) ${hit}` : "The open page has no more such sentences.";
  }

  return {
    call(tool, input) {
      const given = String(input[FIELDS[tool]] ?? "").trim();
      if (given === "") return `Error: ${tool} needs some words.`;
      if (tool === "search") return search(given);
      if (tool === "lookup") return lookup(given.toLowerCase());
      answer = given;
      return { text: "The answer is in.", ends: true };
    },
    verdict: () => ({ success: answer !== undefined && exactMatch(answer, gold) }),
  };
}
