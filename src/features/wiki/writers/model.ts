/** The writer that uses a chat model. Its prompt has all it is likely to need, so one turn can be enough. */
import * as z from "zod/mini";
import { chunksOf } from "../../../core/batches.ts";
import { asData } from "../../../core/prompt.ts";
import type { Chat } from "../../../runs/chat.ts";
import { byToolCalls, type Decide, runLoop, transcriptOf } from "../../agent/loop.ts";
import { type Tool, tool } from "../../agent/tool.ts";
import { amend, type Draft, UNCLASSIFIED, type Writer } from "../compile/draft.ts";
import type { FindPages } from "../compile/nearby.ts";
import { readReview } from "../compile/reviews.ts";
import { placeOf, quotedFrom, sentencesOn } from "../gates/changes.ts";
import { describeFinding, type Finding } from "../gates/finding.ts";
import { findNamesake, loadNames, type Names } from "../pages/aliases.ts";
import { partsOf } from "../sources/passages.ts";
import { showPassages } from "../sources/show.ts";
import { FEEDBACK, INSTRUCTIONS } from "../vault/layout.ts";
import { type Cited, type Source, sourcePage } from "../vault/state.ts";
import { CORRECTION, LATER_PART, MINOR, REPAIR, UPDATED, WRITE, writerRules } from "./prompts.ts";
import { showRelated } from "./related.ts";
import { passagesBehind, showFaultyPages } from "./repairs.ts";
import { readingTools, writingTools } from "./tools.ts";

const MOST_TURNS = 12;
const FINDINGS_AT_ONCE = 40;

export function modelWriter(chat: Chat, findPages: FindPages): Writer {
  async function write(key: string, draft: Draft): Promise<void> {
    const { batch, vaultState, sources } = draft;
    if (batch.review !== undefined)
      return repair(key, draft, (await readReview(vaultState, batch.review)).open);
    if (batch.task === "redo") await takeOutQuotes(draft);
    const parts = partsOf((await Promise.all(sources.map((source) => vaultState.passagesOf(source)))).flat());
    for (const [place, part] of parts.entries()) {
      const related = await chat.steps.step(`${key}/${place}/related`, () =>
        showRelated(draft, part, findPages),
      );
      const task = [
        await showSources(draft, part),
        related,
        parts.length > 1 ? `This is part ${place + 1} of ${parts.length}.` : "",
        place > 0 ? LATER_PART : WRITE,
        batch.task === "compile" && sources.some(({ compiled }) => compiled) ? UPDATED : "",
        sources.some(({ raw }) => raw.startsWith(FEEDBACK)) ? CORRECTION : "",
      ];
      await converse(`${key}/${place}`, draft, task);
    }
  }

  async function repair(key: string, draft: Draft, findings: Finding[]): Promise<void> {
    for (const [part, some] of chunksOf(findings, FINDINGS_AT_ONCE).entries()) {
      const problems = some.map(
        (finding, place) => `${place + 1}. ${finding.severity} ${describeFinding(finding)}`,
      );
      const task = [
        await showSources(draft, await passagesBehind(draft, some)),
        await showFaultyPages(draft, some),
        asData("problems", problems.join("\n")),
        REPAIR,
        some.some(({ severity }) => severity === "warning") ? MINOR : "",
      ];
      await converse(`${key}/${part}`, draft, task);
    }
  }

  async function converse(key: string, draft: Draft, task: string[]): Promise<void> {
    const instructions = await draft.vaultState.files.read(INSTRUCTIONS);
    const transcript = transcriptOf([
      { role: "system", content: writerRules(instructions, draft.date, draft.reviewer !== null) },
      { role: "user", content: task.filter(Boolean).join("\n\n") },
    ]);
    const { tools, decide } = withFinish(
      draft,
      [...writingTools(draft), ...readingTools(draft, findPages)],
      byToolCalls(chat),
    );
    await runLoop({ steps: chat.steps, key, decide, tools, transcript, maxTurns: MOST_TURNS });
  }

  return { name: chat.name, write, repair };
}

/**
 * Adds the `finish` tool. It refuses if another call in the same turn failed, because the model would
 * otherwise never see that failure.
 */
function withFinish(draft: Draft, tools: Tool[], policy: Decide): { tools: Tool[]; decide: Decide } {
  let [called, succeeded] = [0, 0];
  const decide: Decide = async (...asked) => {
    const turn = await policy(...asked);
    [called, succeeded] = [turn.toolCalls.filter(({ name }) => name !== "finish").length, 0];
    return turn;
  };
  const counted = tools.map((each) => ({
    ...each,
    async run(input: unknown) {
      const result = await each.run(input);
      succeeded++;
      return result;
    },
  }));
  const finish = tool({
    name: "finish",
    description: "Ends your work, and sends the draft to be checked.",
    input: z.strictObject({
      nothingToAdd: z.optional(z.string().check(z.describe("Only if you change no page: why not."))),
    }),
    run({ nothingToAdd }) {
      if (succeeded < called)
        return "Not finished: a call in this reply failed, or comes after this one. See to it, and finish again.";
      draft.reason = nothingToAdd?.trim() || draft.reason;
      return { text: "Finished.", ends: true };
    },
  });
  return { tools: [...counted, finish], decide };
}

async function showSources(draft: Draft, passages: Cited[]): Promise<string> {
  const names = await loadNames(draft.vaultState);
  return showPassages(passages, (source) => describeSource(draft, names, source));
}

/** A source's `page` is the one that already has its name, if there is one. */
function describeSource({ batch }: Draft, names: Names, source: Source): Record<string, string> {
  if (source.raw.startsWith(FEEDBACK))
    return { class: "feedback", ...(source.about && { about: source.about }) };
  const kind =
    batch.members.find(({ key }) => key === source.key)?.class ?? source.compiled?.class ?? UNCLASSIFIED;
  const own = sourcePage(source);
  const page = names.has(own) ? own : (findNamesake(names, [source.name]) ?? own);
  return { ...(kind !== UNCLASSIFIED && { class: kind }), page };
}

/** Removes the quoting writer's sentences. A sentence that a person has reworded stays. */
async function takeOutQuotes(draft: Draft): Promise<void> {
  const { vaultState, sources } = draft;
  const pages = new Set((await Promise.all(sources.map((source) => vaultState.pagesCiting(source)))).flat());
  const quoted = await quotedFrom(vaultState, sources, await sentencesOn(vaultState.files, [...pages]));
  await amend(draft, [...quoted].map(placeOf));
}
