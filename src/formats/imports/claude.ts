import * as z from "zod/mini";
import { validate } from "../../core/validate.ts";
import { findArtifacts } from "./drafts.ts";
import { branchTo, type Entry, noise, type Owner, textIn } from "./entry.ts";

/** The parent of a conversation's first message, and of each edit of it. */
const ROOT = "00000000-0000-4000-8000-000000000000";

const MESSAGE = z.object({
  uuid: z.nullish(z.string()),
  parent_message_uuid: z.nullish(z.string()),
  sender: z.string(),
  text: z.nullish(z.string()),
  content: z.optional(z.unknown()),
  created_at: z.nullish(z.string()),
  attachments: z.nullish(
    z.array(z.object({ file_name: z.nullish(z.string()), extracted_content: z.nullish(z.string()) })),
  ),
});

const CONVERSATION = z.object({
  uuid: z.string(),
  name: z.nullish(z.string()),
  current_leaf_message_uuid: z.nullish(z.string()),
  chat_messages: z.array(MESSAGE),
});

/** The branch of a conversation that its user last saw. Each paste, attached text or artifact is a document in it. */
export function claudeEntries(value: unknown, place: string, owner: Owner): Entry[] {
  const conversation = validate(CONVERSATION, value, "It is not a Claude conversation");
  const { uuid: thread, name: title, chat_messages: all } = conversation;
  const branch = findCurrentBranch(conversation);
  const artifacts = findArtifacts(branch.map((index) => [index, all[index].content]));
  const said = branch.map((index) => {
    const { uuid: ref, sender, text, content, created_at: at, attachments } = all[index];
    const shared = { speaker: sender === "human" ? "user" : sender, thread, at };
    const metadata = title ? { title } : undefined;
    const documents = (attachments ?? []).map(({ file_name: file, extracted_content: text }, number) => ({
      ...shared,
      text: text ?? "",
      kind: "document",
      ref: ref && `${ref}/${number + 1}`,
      metadata: file ? { ...metadata, file } : metadata,
    }));
    const written = artifacts
      .filter(({ turn }) => turn === index)
      .map(({ id, title, text }) => ({
        ...shared,
        text,
        kind: "document",
        ref: `artifact/${id}`,
        metadata: { title },
        revises: true,
      }));
    // Where there are blocks, `text` also holds the model's thinking and stand-ins for its tool calls.
    return [...documents, { ...shared, text: textIn(content) || (text ?? ""), ref, metadata }, ...written]
      .filter(({ text }) => text.trim() !== "")
      .map((message) => ({ place: `${place}, message ${index + 1}`, message, owner }));
  });
  return [...said.flat(), ...noise(place, all.length - said.filter((each) => each.length > 0).length)];
}

/** The positions of the branch's messages. A message whose parent is not in the export follows the one before it. */
function findCurrentBranch(conversation: z.output<typeof CONVERSATION>): number[] {
  const { chat_messages: messages, current_leaf_message_uuid: leaf } = conversation;
  const positions = new Map(messages.flatMap(({ uuid }, index) => (uuid ? [[uuid, index]] : [])));
  const parents = messages.map(({ parent_message_uuid: parent }, index): [number, number | undefined] => [
    index,
    parent === ROOT ? undefined : (positions.get(parent ?? "") ?? index - 1),
  ]);
  const times = messages.map(({ created_at }) => Date.parse(created_at ?? "") || 0);
  const newest = times.reduce((best, time, index) => (time >= times[best] ? index : best), 0);
  const isTree = messages.some(({ parent_message_uuid: parent }) => positions.has(parent ?? ""));
  return isTree ? branchTo(positions.get(leaf ?? "") ?? newest, new Map(parents)) : [...messages.keys()];
}
