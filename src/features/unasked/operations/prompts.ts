/** The operations that give a model memory unprompted. The hooks, middleware, MCP and HTTP all use them. */

import * as z from "zod/mini";
import { LIMITS } from "../../../core/limits.ts";
import type { Memory } from "../../../core/memory.ts";
import { publicScope } from "../../../core/private-scopes.ts";
import { localTimestamp } from "../../../core/time.ts";
import { AS_DATA } from "../../../display/replies.ts";
import { name, optional, scope, text, time, timeZone } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { isMachine } from "../../../recall/speakers.ts";
import type { Services } from "../../../services/services.ts";
import { recall } from "../../memories/operations/read.ts";
import { makeBrief } from "../brief.ts";
import type { Turn } from "../queries.ts";
import { findRelevant, USUAL_CHARACTERS } from "../relevant.ts";
import { noNotesIn } from "../render.ts";
import { findWithheld } from "../withheld.ts";

/** How many of a conversation's captured turns are read for the context of a prompt. */
const TURNS_READ = 6;

const { also, effort, minRelevance } = recall.input.shape;
const size = z.int().check(z.minimum(0));
const ids = optional(z.boolean(), "Whether each line gives its memory's id: true by default.");
const loaded = optional(
  z.array(z.strictObject({ file: name, text })).check(z.maxLength(LIMITS.instructionFiles)),
  "The instruction files that the model has been given. What they say is not repeated.",
);

export const brief = operation({
  name: "brief",
  description:
    "Gives what to know at the start of work: pinned memories, the user's standing rules, preferences and decisions " +
    "in their own words, and top lessons. Call it once as a conversation begins, unless you were given it already.",
  input: z.strictObject({
    scope,
    also,
    thread: optional(name, "The conversation that is starting. Its own turns are left out."),
    startedAt: optional(
      time,
      "When the conversation began. What was stored later is left out, so that its brief stays the same.",
    ),
    characters: optional(size, "At most this many: about 2,700 by default, and more if much is pinned."),
    budget: optional(size, "At most this many tokens."),
    ids,
    loaded,
  }),
  access: "read",
  async handle(
    { scope, also = [], thread, startedAt, characters, budget, ids = true, loaded },
    { services },
  ) {
    const { currentLessons } = await import("../../learn/lessons.ts");
    const scopes = [scope, ...also];
    await services.upkeep.catchUp(scopes, { briefly: services.shortLived });
    // A private scope has the lessons of the project that it is part of, too.
    const project = scopes.filter((each) => publicScope(each) === publicScope(scope));
    const lessons = await services.database.read(async (reader) => {
      const found: Memory[] = [];
      for (const each of project) found.push(...(await currentLessons(reader, each)));
      return found;
    });
    const start = startedAt === undefined ? Date.now() : Date.parse(startedAt);
    return makeBrief(services.database, {
      scopes,
      thread,
      startedAt: start,
      characters,
      budget,
      ids,
      lessons,
      withholds: await findWithheld(services.database, scopes, loaded),
    });
  },
  command: {
    usage: "notes brief",
    summary: "print what a coding agent is told at the start",
    flags: { thread: false, startedAt: false, ids: false, loaded: false },
    store: "empty",
  },
  print: ({ text }) => text,
  notices: ({ text }, { input: { scope, also = [] } }) => (text === "" ? [noNotesIn([scope, ...also])] : []),
  tool: {
    title: "Standing notes",
    listed: { fields: [] },
    idempotent: true,
    reply: ({ text }) => (text === "" ? ["There are no standing notes."] : [AS_DATA, text]),
  },
});

export const relevant = operation({
  name: "relevant",
  description:
    "Gives the memories that probably bear on a prompt, as short dated quotations, and nothing if none does. An " +
    "outdated statement is marked, and comes with the current one.",
  input: z.strictObject({
    scope,
    also,
    prompt: text,
    thread: optional(name, "The conversation. Its own turns give the prompt its context, and are left out."),
    compactedAt: optional(time, "Its turns from before this time are not left out."),
    earlier: optional(
      z
        .array(z.strictObject({ speaker: z.enum(["user", "assistant"]), text }))
        .check(z.maxLength(LIMITS.ids)),
      "In place of thread: the messages that the model will see before the prompt, oldest first, with nothing that was added to them.",
    ),
    except: optional(
      z.array(name).check(z.maxLength(LIMITS.ids)),
      "What to leave out: ids of memories, and the `ids` of a brief or of earlier calls.",
    ),
    now: recall.input.shape.now,
    timeZone: optional(
      timeZone,
      "The user's time zone, such as Europe/Lisbon, which says where a day begins.",
    ),
    effort,
    minRelevance: optional(
      minRelevance,
      "Leave out what is less relevant than this. By default the bar is low for a prompt that probably needs something, and high for any other.",
    ),
    characters: optional(size, `At most this many: ${USUAL_CHARACTERS} by default.`),
    budget: optional(size, "At most this many tokens."),
    ids,
    loaded,
  }),
  access: "read",
  async handle(input, { services }) {
    const { scope, also = [], prompt, thread, compactedAt, earlier, budget } = input;
    const { except = [], effort = "normal", minRelevance, ids = true } = input;
    const { characters = budget === undefined ? USUAL_CHARACTERS : undefined } = input;
    const now =
      input.now && !input.timeZone
        ? input.now
        : localTimestamp(input.now ? Date.parse(input.now) : Date.now(), input.timeZone);
    const seen = new Set(earlier?.map(({ text }) => text.trim()));
    const isInContext = (memory: Memory): boolean =>
      seen.has(memory.text.trim()) ||
      (memory.thread === thread &&
        (compactedAt === undefined || Date.parse(memory.at) > Date.parse(compactedAt)));
    return findRelevant(
      { ...services, reranker: services.models.reranker },
      {
        ...{
          scopes: [scope, ...also],
          text: prompt,
          now,
          effort,
          minRelevance,
          except,
          isInContext,
          characters,
          budget,
          ids,
        },
        earlier:
          earlier ?? (thread === undefined ? [] : await capturedTurns(services, scope, thread, prompt)),
        withholds: await findWithheld(services.database, [scope, ...also], input.loaded),
        resumes: earlier !== undefined,
        briefly: services.shortLived,
      },
    );
  },
});

async function capturedTurns(
  { database }: Services,
  scope: string,
  thread: string,
  prompt: string,
): Promise<Turn[]> {
  const filter = { now: Date.now(), thread: [thread], kind: ["message"] };
  const latest = await database.read((reader) => reader.list(scope, filter, { limit: TURNS_READ }));
  return latest
    .filter(({ text }) => text !== prompt)
    .map(({ speaker, text }): Turn => ({ speaker: isMachine(speaker) ? "assistant" : "user", text }))
    .reverse();
}
