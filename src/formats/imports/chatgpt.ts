import * as z from "zod/mini";
import { validate } from "../../core/validate.ts";
import { type Entry, noise, type Owner, timeIn } from "./entry.ts";

const MESSAGE = z.object({
  author: z.object({ role: z.string() }),
  create_time: z.nullish(z.number()),
  recipient: z.nullish(z.string()),
  content: z.nullish(
    z.object({ content_type: z.optional(z.string()), parts: z.nullish(z.array(z.unknown())) }),
  ),
  metadata: z.nullish(z.object({ is_visually_hidden_from_conversation: z.nullish(z.boolean()) })),
});

const CONVERSATION = z.object({
  id: z.nullish(z.string()),
  conversation_id: z.nullish(z.string()),
  title: z.nullish(z.string()),
  create_time: z.nullish(z.number()),
  current_node: z.nullish(z.string()),
  mapping: z.record(z.string(), z.object({ parent: z.nullish(z.string()), message: z.nullish(MESSAGE) })),
});

type Conversation = z.output<typeof CONVERSATION>;

/** Citations and widgets are marked out with characters of the private use area. */
const MARKS = /\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]/g;

/** The branch of a conversation that its user last saw. */
export function chatGptEntries(value: unknown, place: string, owner: Owner): Entry[] {
  const conversation = validate(CONVERSATION, value, "It is not a ChatGPT conversation");
  const { mapping, title } = conversation;
  const thread = conversation.conversation_id ?? conversation.id ?? `${title} ${conversation.create_time}`;
  let time = conversation.create_time;
  const entries = findCurrentBranch(conversation).flatMap((ref): Entry[] => {
    const { message } = mapping[ref];
    const text = message ? spokenText(message) : "";
    if (!message || text.trim() === "") return [];
    time = message.create_time ?? time;
    const found = {
      text,
      speaker: message.author.role,
      thread,
      ref,
      at: timeIn(time),
      metadata: title ? { title } : undefined,
    };
    return [{ place: `${place}, message ${ref}`, message: found, owner }];
  });
  return [
    ...entries,
    ...noise(place, Object.values(mapping).filter(({ message }) => message).length - entries.length),
  ];
}

function findCurrentBranch({ mapping, current_node: current }: Conversation): string[] {
  const branch = new Set<string>();
  let node = current ?? Object.keys(mapping).at(-1);
  for (
    ;
    node && Object.hasOwn(mapping, node) && !branch.has(node);
    node = mapping[node].parent ?? undefined
  ) {
    branch.add(node);
  }
  return [...branch].reverse();
}

function spokenText({ author, recipient, content, metadata }: z.output<typeof MESSAGE>): string {
  const isSpoken =
    /^(user|assistant)$/.test(author.role) &&
    (recipient ?? "all") === "all" &&
    /^(multimodal_)?text$/.test(content?.content_type ?? "text") &&
    !metadata?.is_visually_hidden_from_conversation;
  // A voice message is an object that holds its transcription.
  const texts = (isSpoken ? (content?.parts ?? []) : []).map(
    (part) => (part as { text?: unknown } | null)?.text ?? part,
  );
  return texts
    .filter((text) => typeof text === "string")
    .join("\n")
    .replace(MARKS, "");
}
