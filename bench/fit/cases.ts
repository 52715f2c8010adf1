import type { CandidateSet } from "../../src/recall/candidates.ts";
import { parseQuery } from "../../src/recall/query.ts";
import { gather } from "../../src/recall/recall.ts";
import type { Question, Subject } from "./corpora.ts";

const ITEMS = 50;

/** One question, with the candidates that the product's own search finds for it. */
export interface Case {
  subject: Subject;
  question: Question;
  field: CandidateSet;
}

/** Searches for every question, by keywords alone or with vectors too. */
export async function searchCases(subjects: Subject[], effort: "fast" | "normal"): Promise<Case[]> {
  const cases: Case[] = [];
  for (const subject of subjects) {
    const { store, questions, now, coefficients } = subject;
    const source = { index: store.index, embedder: effort === "fast" ? undefined : store.embedder };
    for (const question of questions) {
      const query = await parseQuery(question.text, now, store.index.languages);
      const { field } = await gather(source, query, { limit: ITEMS }, coefficients);
      if (field.candidates.length > 0 || question.isMeasured) cases.push({ subject, question, field });
    }
  }
  return cases;
}
