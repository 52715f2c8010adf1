/** Turns a conversation into the one system prompt and one user prompt that a headless client takes. */
import type { ChatMessage } from "../types.ts";

/** A model reads these as it reads the ASCII signs, and no client expands them. */
const LOOK_ALIKES: Record<string, string[]> = { "@": ["＠", "﹫"], $: ["＄", "﹩"] };

export interface Prompt {
  system: string;
  /** It begins with a heading, so a client never takes it for a slash command. */
  input: string;
  /** Puts the masked signs back in a reply. */
  unmask(reply: string): string;
}

export function buildPrompt(messages: ChatMessage[], sigils: RegExp): Prompt {
  const allText = messages.map(({ content }) => content).join("\n");
  const heading = chooseHeading(allText);
  const instructions = messages.filter(({ role }) => role === "system").map(({ content }) => content);
  const format = `You are given a conversation. Each turn is under the line "${heading("user")}" or "${heading("assistant")}". Write only the assistant's next turn, without such a line.`;
  const turns = messages
    .filter(({ role }) => role !== "system")
    .map(({ role, content }) => `${heading(role)}\n${content}`);
  const masks = chooseMasks(allText, sigils);
  const mask = (text: string): string => text.replace(sigils, (sigil) => masks.get(sigil) ?? sigil);
  return {
    system: mask([...instructions, format].join("\n\n")),
    input: mask(turns.join("\n\n")),
    unmask: (reply) => [...masks].reduce((text, [sigil, masked]) => text.split(masked).join(sigil), reply),
  };
}

/** The heading occurs nowhere in the text, so no text can pass for a turn of its own. */
function chooseHeading(text: string): (role: string) => string {
  const taken = new Set(Array.from(text.matchAll(/=== \w+ (\d+) ===/g), ([, number]) => Number(number)));
  let number = 0;
  while (taken.has(number)) number++;
  return (role) => `=== ${role} ${number} ===`;
}

/** Gives each sigil in the text a stand-in that the text lacks, so that unmasking changes nothing else. */
function chooseMasks(text: string, sigils: RegExp): Map<string, string> {
  const choose = (sigil: string): string => {
    let mask = LOOK_ALIKES[sigil].find((sign) => !text.includes(sign));
    for (let number = 0; mask === undefined || text.includes(mask); number++)
      mask = `⟦${LOOK_ALIKES[sigil][0]}${number}⟧`;
    return mask;
  };
  return new Map([...new Set(text.match(sigils))].map((sigil) => [sigil, choose(sigil)]));
}
