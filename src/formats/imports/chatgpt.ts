import * as z from "zod/mini";
import { validate } from "../../core/validate.ts";
import { findCanvases } from "./drafts.ts";
import { branchTo, type Entry, noise, type Owner } from "./entry.ts";

const MESSAGE = z.object({
  author: z.object({ role: z.string() }),
  create_time: z.nullish(z.number()),
  recipient: z.nullish(z.string()),
  content: z.nullish(
    z.object({
      content_type: z.optional(z.string()),
      parts: z.nullish(z.array(z.unknown())),
      text: z.optional(z.unknown()),
    }),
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

/** Names, links, citations and widgets are marked out with characters of the private use area. */
const MARKS = /\ue200([^\ue200\ue201]*)\ue201|[\ue200-\ue206]/g;
const JSON_STRING = String.raw`"(?:[^"\\]|\\["\\/bfnrt]|\\u\p{AHex}{4})*"`;
/** An entity or product is a list whose second element is its name. A formula is a widget with `content`. */
const SHOWN = new RegExp(
  String.raw`(?:^\[\s*${JSON_STRING}\s*,|^\{"math[^]*?"content":)\s*(${JSON_STRING})`,
  "u",
);

/** The branch of a conversation that its user last saw. Each canvas is a document in it. */
export function chatGptEntries(value: unknown, place: string, owner: Owner): Entry[] {
  const conversation = validate(CONVERSATION, value, "It is not a ChatGPT conversation");
  const { mapping, title } = conversation;
  const thread = conversation.conversation_id ?? conversation.id ?? `${title} ${conversation.create_time}`;
  let time = conversation.create_time;
  const parents = new Map(Object.entries(mapping).map(([id, { parent }]) => [id, parent ?? undefined]));
  const last = conversation.current_node ?? Object.keys(mapping).at(-1);
  const branch = branchTo(last, parents);
  const canvases = findCanvases(branch.flatMap((ref) => canvasCallIn(ref, mapping[ref].message)));
  const entries = branch.flatMap((ref): Entry[] => {
    const { message } = mapping[ref];
    const canvas = canvases.drafts.find(({ turn }) => turn === ref);
    const text = canvas?.text ?? (message ? spokenText(message) : "");
    if (!message || text.trim() === "") return [];
    time = message.create_time ?? time;
    const found = {
      text,
      speaker: message.author.role,
      thread,
      ref,
      at: time,
      metadata: title ? { title } : undefined,
      revises: true,
      ...(canvas && { kind: "document", ref: canvas.id, metadata: { title: canvas.title } }),
    };
    return [{ place: `${place}, message ${ref}`, message: found, owner }];
  });
  return [
    ...entries,
    ...(canvases.unread > 0
      ? [{ place, skip: `Edits of a canvas that could not be read: ${canvases.unread}.` }]
      : []),
    ...noise(place, Object.values(mapping).filter(({ message }) => message).length - entries.length),
  ];
}

function canvasCallIn(ref: string, message?: z.output<typeof MESSAGE> | null): [string, string][] {
  const isCall = /^canmore\.(create|update)_textdoc$/.test(message?.recipient ?? "");
  return isCall ? [[ref, String(message?.content?.text ?? message?.content?.parts?.[0])]] : [];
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
    .replace(MARKS, (_mark, inside = "") => shownFor(inside));
}

/** The words that the user saw in place of a mark. A citation or an image has none. */
function shownFor(mark: string): string {
  const [kind, first = "", second = ""] = mark.split("\ue202");
  if (/^(url|video|link_title)$/.test(kind)) return /^https?:/.test(second) ? `${first} (${second})` : first;
  const shown = /entity$|^product$|^genui$/.test(kind) && SHOWN.exec(first.replace(/\p{Cc}/gu, " "))?.[1];
  return shown ? JSON.parse(shown) : "";
}
