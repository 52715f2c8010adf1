/** What the middleware reads of a call. These shapes are alike in every version of the SDK. */
import * as z from "zod/mini";
import { fingerprint } from "../../core/digest.ts";
import { BethinkError } from "../../core/errors.ts";
import { validate } from "../../core/validate.ts";
import { name, timeZone } from "../../operations/fields.ts";

export interface Part {
  type: string;
  text?: string;
}

interface Message {
  role: string;
  content: string | Part[];
}

export interface CallParams {
  prompt: Message[];
  providerOptions?: Record<string, unknown>;
}

const OWNER = z.strictObject({
  scope: name,
  thread: z.optional(name),
  also: z.optional(z.array(name)),
  timeZone: z.optional(timeZone),
});

export interface Turn extends z.output<typeof OWNER> {
  /** The same in every step and every regeneration of one turn. */
  key: string;
  /** What the user said last. */
  said: string;
  /** A fingerprint of the preceding messages, which an edit shares with the original message. */
  place: string;
  /** The `key` of the user's turn before this one, if the prompt holds one. */
  previousKey: string | undefined;
  /** What the user said first. */
  firstSaid: string;
  /** Whether the user's message is the last in the prompt. False in the steps after a tool call. */
  opens: boolean;
  /** The messages before the user's last, but for system text. */
  earlier: { speaker: "user" | "assistant"; text: string }[];
}

export function turnOf({ prompt, providerOptions }: CallParams): Turn {
  if (providerOptions?.bethink === undefined)
    throw new BethinkError("invalid", "Each call needs providerOptions.bethink.scope.");
  const owner = validate(OWNER, providerOptions.bethink, "providerOptions.bethink");
  const last = prompt.findLastIndex(({ role }) => role === "user");
  const earlier = prompt
    .slice(0, Math.max(last, 0))
    .filter(({ role }) => role !== "system")
    .map(
      ({ role, content }) =>
        ({ speaker: role === "user" ? role : "assistant", text: textOf(content) }) as const,
    );
  const before = earlier.map(({ text }) => text);
  const said = textOf(prompt[last]?.content ?? "");
  const previous = earlier.findLastIndex(({ speaker }) => speaker === "user");
  return {
    ...owner,
    key: fingerprint([before, said]),
    said,
    place: fingerprint(before),
    previousKey: previous < 0 ? undefined : fingerprint([before.slice(0, previous), before[previous]]),
    firstSaid: earlier.find(({ speaker }) => speaker === "user")?.text ?? said,
    opens: last === prompt.length - 1,
    earlier,
  };
}

export function textOf(content: Message["content"]): string {
  if (typeof content === "string") return content;
  return content.flatMap(({ type, text }) => (type === "text" && text ? text : [])).join("\n");
}

/**
 * Puts the notes after the app's own system text, and the memories ahead of the user's last words, where they carry no
 * more authority than the user. Both leave the provider's cache of the earlier messages valid. The scope's name is kept
 * from the provider.
 */
export function withAdditions<Params extends CallParams>(
  params: Params,
  { notes, memories }: { notes: string; memories: string },
): Params {
  const { bethink: _owner, ...providerOptions } = params.providerOptions ?? {};
  const last = params.prompt.findLast(({ role }) => role === "user");
  const prompt = params.prompt.map((message) =>
    message === last && memories !== ""
      ? { ...message, content: [{ type: "text", text: memories }, ...(message.content as Part[])] }
      : message,
  );
  // Some chat templates take only one system message, so the notes join the app's where it has one.
  const system = prompt.findIndex(({ role }) => role !== "system") - 1;
  if (notes !== "" && system >= 0)
    prompt[system] = { ...prompt[system], content: `${prompt[system].content}\n\n${notes}` };
  else if (notes !== "") prompt.unshift({ role: "system", content: notes });
  return { ...params, prompt, providerOptions };
}
