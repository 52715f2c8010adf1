import { groupBy } from "../../core/batches.ts";
import { LIMITS } from "../../core/limits.ts";
import { type Memory, TURN_KINDS } from "../../core/memory.ts";
import { localTimestamp } from "../../core/time.ts";
import { hasForgottenTurn, PLACES } from "../../memory/places.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { rememberWithoutModels } from "../../memory/without-models.ts";
import type { Reader } from "../../store/database.ts";
import { clipped, decisionsIn, nextStepsIn, sectionsWithin, type Turn } from "./quotes.ts";

export const CHECKPOINT = "checkpoint";

const CHARACTERS = 5_000;
const LATEST_REQUESTS = 5;

/** Where a piece of work stands. */
export interface WorkState {
  task?: string;
  decisions?: string[];
  files?: string[];
  errors?: string[];
  next?: string[];
}

/** Says where a conversation stands, and which of its turns it read. If it cannot, the turns are quoted. */
export type Summariser = (turns: Memory[]) => Promise<{ standing: WorkState; read: Memory[] } | undefined>;

/**
 * Saves a checkpoint. Fields missing from `given` are summarised from the thread's captured turns if there is
 * a summariser, and otherwise quoted from `turns` or the captured turns.
 */
export async function saveCheckpoint(
  services: MemoryServices,
  { scope, thread, turns = [], ...given }: WorkState & { scope: string; thread: string; turns?: Turn[] },
  summariser?: Summariser,
): Promise<{ id: string; text: string } | null> {
  const { database } = services;
  const filter = { now: Date.now(), thread: [thread], kind: TURN_KINDS };
  const captured = (
    await database.read((reader) => reader.list(scope, filter, { limit: LIMITS.items }))
  ).reverse();
  const summary = captured.length > 0 ? await summariser?.(captured) : undefined;
  const {
    task = summary?.standing.task,
    decisions = summary?.standing.decisions,
    next = summary?.standing.next,
  } = given;
  const mayQuote =
    turns.length > 0 && !(await database.read((reader) => holdsForgotten(reader, scope, thread, turns)));
  const sections = buildSections({ ...given, task, decisions, next }, mayQuote ? turns : captured);
  const text = sectionsWithin(CHARACTERS, sections);
  if (text === "") return null;
  // Forgetting a turn must take with it the checkpoint that quotes it.
  const quotes = Object.values(sections)
    .flat()
    .map((quote) => quote.replace(/…$/, ""));
  const sources = captured
    .filter((turn) => summary?.read.includes(turn) || quotes.some((quote) => isQuoted(turn, quote)))
    .map(({ id }) => ({ id }));
  const earlier = await database.read((reader) => latestCheckpoint(reader, scope, thread));
  const { id } = await rememberWithoutModels(services, scope, { text, kind: CHECKPOINT, thread, sources });
  return database.write([scope], async (writer) => {
    if (earlier && earlier.id !== id) await writer.setRetired(scope, earlier.id, localTimestamp(Date.now()));
    return { id, text: (await writer.get(scope, id))?.text ?? "" };
  });
}

/**
 * Whether a transcript may hold a forgotten turn. A forked conversation has a new thread, so it is told by its
 * times. The whole transcript is then passed over, because the turns around a forgotten one often repeat it.
 */
async function holdsForgotten(
  { forgotten }: Reader,
  scope: string,
  thread: string,
  turns: Turn[],
): Promise<boolean> {
  if (await forgotten.has(PLACES.thread(scope, thread))) return true;
  for (const [speaker, said] of groupBy(turns, (turn) => turn.speaker)) {
    const times = said.flatMap(({ at }) => (at ? [Date.parse(at)] : []));
    const period = { since: Math.min(...times), until: Math.max(...times) };
    if (times.length > 0 && (await hasForgottenTurn(forgotten, { scope, speaker }, period))) return true;
  }
  return false;
}

/**
 * Whether a turn holds a quote. Only the turn is redacted, so for a redacted turn the quote's ends suffice.
 */
function isQuoted({ text }: Turn, quote: string): boolean {
  const stored = clipped(text, Number.POSITIVE_INFINITY);
  return (
    stored.includes(quote) ||
    (stored.includes("[REDACTED:") &&
      (stored.includes(quote.slice(0, 20)) || stored.includes(quote.slice(-20))))
  );
}

export async function latestCheckpoint(
  reader: Reader,
  scope: string,
  thread: string,
): Promise<Memory | undefined> {
  return (
    await reader.list(scope, { now: Date.now(), thread: [thread], kind: [CHECKPOINT] }, { limit: 1 })
  ).at(0);
}

/** Builds the sections. Requests and quoted decisions go newest first, since later items are cut first. */
function buildSections(
  { task, decisions, files = [], errors = [], next }: WorkState,
  turns: Turn[],
): Record<string, string[]> {
  const requests = turns.filter(({ speaker, kind = "message" }) => speaker === "user" && kind === "message");
  const [first, ...later] = requests.map(({ text }) => text);
  const sections = {
    Task: [task ?? first].filter(Boolean),
    "Latest requests": task === undefined ? later.slice(-LATEST_REQUESTS).reverse() : [],
    Decisions: decisions ?? decisionsIn(turns).reverse(),
    Files: files,
    "Open errors": errors,
    "Next steps": next ?? nextStepsIn(turns.slice(-2)),
  };
  return Object.fromEntries(
    Object.entries(sections).map(([heading, items]) => [heading, items.map((item) => clipped(item, 600))]),
  );
}
