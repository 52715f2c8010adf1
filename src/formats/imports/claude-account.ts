/** Reads what Claude's export holds beside the conversations: projects, and what Claude remembered of its user. */
import * as z from "zod/mini";
import { validate } from "../../core/validate.ts";
import type { Entry, Owner, RawMessage } from "./entry.ts";

const text = z.nullish(z.string());

const PROJECT = z.object({
  uuid: z.string(),
  name: text,
  description: text,
  prompt_template: text,
  created_at: text,
  is_starter_project: z.nullish(z.boolean()),
  docs: z.array(z.object({ uuid: text, filename: text, content: text, created_at: text })),
});

const MEMORIES = z.object({
  conversations_memory: text,
  project_memories: z.nullish(z.record(z.string(), text)),
  memory_files: z.nullish(z.array(z.object({ path: z.string(), content: text, updated_at: text }))),
});

/** A project's description with its instructions is one document, and each of its files is another. */
export function claudeProjectEntries(value: unknown, place: string, owner: Owner): Entry[] {
  const project = validate(PROJECT, value, "It is not a Claude project");
  if (project.is_starter_project) return [{ place, skip: "It is Claude's sample project." }];
  const { uuid, name, description, prompt_template: instructions, created_at: at } = project;
  const about = [description, instructions].filter(Boolean).join("\n\n");
  return asDocuments(place, owner, [
    { text: about, ref: `project/${uuid}`, at, metadata: { title: name } },
    ...project.docs.map(({ uuid: id, filename: file, content, created_at }) => ({
      text: content,
      ref: `project/${uuid}/${id ?? file}`,
      at: created_at ?? at,
      metadata: { title: file, project: name },
    })),
  ]);
}

export function claudeMemoryEntries(value: unknown, place: string, owner: Owner): Entry[] {
  const memories = validate(MEMORIES, value, "It is not Claude's memory");
  const metadata = { title: "Claude's memory" };
  const documents = [
    { text: memories.conversations_memory, ref: "memory", metadata },
    ...Object.entries(memories.project_memories ?? {}).map(([id, text]) => ({
      text,
      ref: `memory/${id}`,
      metadata,
    })),
    ...(memories.memory_files ?? []).map(({ path, content, updated_at: at }) => ({
      text: content,
      ref: `memory/${path}`,
      at,
      metadata: { ...metadata, file: path },
    })),
  ];
  return asDocuments(
    place,
    owner,
    documents.map((each) => ({ ...each, speaker: "assistant" })),
  );
}

function asDocuments(place: string, owner: Owner, documents: RawMessage[]): Entry[] {
  return documents
    .filter(({ text }) => text)
    .map((document) => ({ place, owner, message: { ...document, kind: "document", revises: true } }));
}
