/** What is done at each event of a conversation. */
import { relative, resolve } from "node:path";
import { reminderLines } from "../../display/wording.ts";
import { restore } from "../../features/capture/operations.ts";
import { brief, relevant } from "../../features/unasked/operations/prompts.ts";
import { ownWords, type Said } from "../../formats/said.ts";
import { redact } from "../../memory/redact.ts";
import { type InstructionFile, readInstructions } from "../../services/instruction-files.ts";
import { staleness } from "../../services/tied-files.ts";
import { ADAPTERS } from "./adapters/index.ts";
import { judgeCommand, type OpenFailure, openFailures, type ToolUse } from "./attempts/fixes.ts";
import type { Hook } from "./context.ts";
import type { Happenings, Output, Transcript } from "./event.ts";
import { type Handover, handOver } from "./hand-over.ts";

const TURN_CHARACTERS = 50_000;
const SAYS_NOTHING = /^(\/\S+|(y|yes|no|ok|okay|sure|thanks|thank you|continue|go on|go ahead|done)\W*)$/i;

/** What is known of a conversation between its hooks. */
type Note = { shown: string[] } | { compactedAt: string };

type Handlers = {
  [Type in keyof Happenings]: (happening: Happenings[Type], hook: Hook) => Promise<Output | undefined>;
};

export const HANDLERS: Handlers = {
  async start({ source }, hook) {
    const { thread, now, link, files } = hook;
    files.dropOldNotes();
    if (source === "compacted") files.note({ thread }, { compactedAt: now });
    await link.flush();
    // A resumed or forked conversation already has its brief.
    return source === "resumed" ? undefined : handOver(hook, await briefing(hook, source === "compacted"));
  },

  async prompt({ text, compactedAt }, hook) {
    if (compactedAt) await catchUpOnCompaction(hook, compactedAt);
    const prompt = capture(hook, { speaker: "user", text });
    const restored = awaitsRestore(hook) ? await briefing(hook, true) : undefined;
    return handOver(hook, restored, prompt ? await recallFor(hook, prompt) : undefined);
  },

  /** A subagent starts with an empty context, so it also gets the notes that its own conversation gave rise to. */
  async subagent(_happening, hook) {
    const { text, items } = await hook.link.call(brief, { ...hook.scopes, loaded: loadedBy(hook) });
    return handOver(hook, { occasion: "subagent", parts: [text], items });
  },

  async said({ said }, hook) {
    for (const each of said) capture(hook, each);
    return undefined;
  },

  async command(run, hook) {
    const { thread, folder, scopes, link, files } = hook;
    const { scope } = scopes;
    const ranIn = resolve(folder, run.folder ?? "");
    const { uses, attempts } = await judgeCommand(run, ranIn, failuresIn(hook), sanitise);
    for (const use of uses) files.note({ scope, thread }, use);
    for (const attempt of attempts)
      link.write({ operation: "learn-record", input: { scope, ...attempt, outcome: "success" } });
    return undefined;
  },

  async edit({ paths }, hook) {
    const { thread, scopes, files } = hook;
    for (const path of failuresIn(hook).length > 0 ? paths : [])
      files.note({ scope: scopes.scope, thread }, { change: `Edited ${inProject(hook, path)}` });
    return undefined;
  },

  async compact({ transcript, restoreAtPrompt }, hook) {
    const { client, thread, now, files } = hook;
    const read = transcript === undefined ? undefined : await ADAPTERS[client].readTranscript?.(transcript);
    saveCheckpoint(hook, read);
    if (restoreAtPrompt) files.note({ thread }, { compactedAt: now });
    return undefined;
  },

  /** Drops the notes that quote the work. The ids already shown are kept, in case of a resume. */
  async end(_happening, { thread, scopes: { scope }, files }) {
    files.dropNotes({ scope, thread });
    return undefined;
  },
};

/** The brief, and after a compaction the checkpoint before it. */
async function briefing(hook: Hook, isCompacted: boolean): Promise<Handover> {
  const { thread, scopes, link, files } = hook;
  const saved = isCompacted ? await link.call(restore, { scope: scopes.scope, thread }) : null;
  const { text, ids, items } = await link.call(brief, { ...scopes, loaded: loadedBy(hook) });
  files.note({ thread }, { shown: ids });
  if (!saved) return { occasion: "start", parts: [text], items };
  const standing = `Where this conversation stood before it was compacted:\n${saved.text}`;
  const checkpoint = { id: saved.id, reason: "checkpoint" as const };
  return { occasion: "compaction", parts: [standing, text], items: [checkpoint, ...items] };
}

async function recallFor(hook: Hook, prompt: string): Promise<Handover> {
  const { thread, now, scopes, root, link, files } = hook;
  const input = { ...scopes, prompt, thread, now, ...inContext(files.notes<Note>({ thread })) };
  const found = await link.call(relevant, { ...input, loaded: loadedBy(hook) });
  if (found.ids.length > 0) files.note({ thread }, { shown: found.ids });
  const warnings = found.items.flatMap((item) => {
    const stale = staleness(root, item);
    return stale ? `${item.id} ${stale}.` : [];
  });
  const items = [
    ...found.items.map(({ id, relevance }) => ({ id, reason: "relevant" as const, relevance })),
    ...(found.reminders ?? []).map(({ id }) => ({ id, reason: "reminder" as const })),
  ];
  const parts = [found.text, ...new Set(warnings), ...reminderLines(found.reminders)];
  return { occasion: "prompt", parts, items };
}

function saveCheckpoint(hook: Hook, transcript?: Transcript): void {
  const { thread, scopes, link } = hook;
  const errors = failuresIn(hook).map(({ command, error }) => `${command}: ${error}`);
  const files = transcript?.files.map((path) => inProject(hook, path));
  const input = { scope: scopes.scope, thread, turns: transcript?.turns, errors: errors.reverse(), files };
  link.write({ operation: "checkpoint", input });
}

/** Saves the checkpoint of a compaction that no hook announced, once. */
async function catchUpOnCompaction(hook: Hook, compactedAt: string): Promise<void> {
  const { thread, link, files } = hook;
  if (inContext(files.notes<Note>({ thread })).compactedAt === compactedAt) return;
  saveCheckpoint(hook);
  await link.flush();
  files.note({ thread }, { compactedAt });
}

/** Whether the agent has been given nothing since its conversation was compacted. */
function awaitsRestore({ thread, files }: Hook): boolean {
  return "compactedAt" in (files.notes<Note>({ thread }).at(-1) ?? {});
}

/** Queues a turn for capture and returns its text, or returns undefined if it is not worth storing. */
function capture({ thread, now, scopes: { scope }, link }: Hook, said: Said): string | undefined {
  const text = ownWords(said.text).slice(0, TURN_CHARACTERS);
  if (text === "" || SAYS_NOTHING.test(text)) return undefined;
  link.write({ operation: "capture", input: { ...said, scope, text, thread, at: now } });
  return text;
}

/** What the agent was given since its last compaction, and when that was. */
function inContext(notes: Note[]): { except: string[]; compactedAt?: string } {
  const last = notes.findLastIndex((note) => "compactedAt" in note);
  const except = notes.slice(last + 1).flatMap((note) => ("shown" in note ? note.shown : []));
  return { except, ...notes[last] };
}

function loadedBy({ client, root, folder }: Hook): InstructionFile[] {
  return readInstructions(root, folder, ADAPTERS[client].instructions);
}

function failuresIn({ thread, scopes: { scope }, files }: Hook): OpenFailure[] {
  return openFailures(files.notes<ToolUse>({ scope, thread }));
}

function inProject({ root, folder }: Hook, path: string): string {
  return relative(root, resolve(folder, path));
}

async function sanitise(text: string): Promise<string> {
  return (await redact(ownWords(text))).text;
}
