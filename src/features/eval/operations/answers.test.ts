import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder, wordEmbedder } from "../../../../test/support/store.ts";
import { listRuns, resumeRun } from "../../../app/runs/operations.ts";
import { OWNER } from "../../../operations/caller.ts";
import { callAs } from "../../../operations/operation.ts";
import { loadConfig } from "../../../services/config.ts";
import { openServices } from "../../../services/services.ts";
import { scriptedModel } from "../../../surfaces/testing/index.ts";
import { evaluateAnswers } from "./answers.ts";

const conversationOn = (topic) => ({
  sample_id: topic,
  conversation: {
    session_1_date_time: "8:00 pm on 5 May, 2026",
    session_1: [{ dia_id: "D1:1", speaker: "Ines", text: `My ${topic} is blue.` }],
  },
  qa: [{ question: `What colour is the ${topic}?`, answer: "Blue", evidence: ["D1:1"], category: 4 }],
});

test("a resume does not embed a conversation whose questions have their contexts", async () => {
  const path = join(scratchFolder(), "set.json");
  writeFileSync(path, JSON.stringify(["kiln", "boat"].map(conversationOn)));
  const embedder = wordEmbedder();
  const chat = { model: scriptedModel(() => "Blue [1]") };
  const services = await openServices(loadConfig({ store: ":memory:" }), { embedder, chat });
  onTestFinished(() => services.close());
  const call = callAs(OWNER, services);

  const stop = new AbortController();
  const watch = { signal: stop.signal, onProgress: ({ task }) => task === "Recalling" && stop.abort() };
  const input = { scope: "evaluations", dataset: "locomo", path, f1Only: true };
  await expect(call(evaluateAnswers, input, watch)).rejects.toThrow("aborted");
  expect(embedder.embedded.splice(0).join()).toContain("My kiln is blue");

  const [{ id }] = await call(listRuns, {});
  expect(await call(resumeRun, { id })).toMatchObject({ overall: { questions: 2, recall: 1, f1: 1 } });
  expect(embedder.embedded.join()).toContain("My boat is blue");
  expect(embedder.embedded.join()).not.toContain("kiln");
});
