import { type Memory, type Passage, type Span, WIKI_KINDS } from "../core/memory.ts";
import { paced } from "../core/pace.ts";
import { stemsOf, termsOf } from "../core/text/analyse.ts";
import { datesIn } from "../core/text/dates.ts";
import { detectLanguages } from "../core/text/languages/detect.ts";
import { eachPassage } from "../core/text/split.ts";
import { loadTokenCounter, type TokenCounter } from "../core/text/tokens.ts";
import { otherNames, type Titled, withLabels, withTitle } from "../core/titles.ts";
import { calendarTerms } from "./calendar.ts";
import { entryBody } from "./context.ts";
import { nameTerms } from "./speakers.ts";
import { answeredTraits, traitsOf } from "./traits.ts";

/** Everything that is indexed of a memory, but for its vectors. There is always at least one passage. */
export async function splitIntoPassages(
  memory: Titled & Pick<Memory, "text" | "speaker" | "at" | "tags">,
  counter?: TokenCounter,
): Promise<Passage[]> {
  const countTokens = counter ?? (await loadTokenCounter());
  const time = Date.parse(memory.at);
  const name = nameTerms(memory.speaker);
  const passages: Passage[] = [];
  for await (const span of paced(eachPassage(memory.text))) {
    const text = memory.text.slice(span.start, span.end);
    const languages = await detectLanguages(text);
    const titled = withTitle(memory, text);
    const words = passages.length === 0 ? [...otherNames(memory), titled].join("\n") : titled;
    const stems = languages.slice(0, 1).flatMap((language) => stemsOf(words, language));
    const [mention] = datesIn(text, memory.at, languages);
    const about = mention ? { since: mention.since, until: mention.until } : null;
    const periods = [{ since: time, until: time + 1 }, ...(about ? [about] : [])];
    const calendar = new Set(periods.flatMap(calendarTerms));
    passages.push({
      ...span,
      terms: [...name, ...termsOf(words), ...stems.map(({ term }) => term), ...calendar],
      tokens: countTokens(entryBody(memory.speaker, withLabels(memory, text))),
      about,
      traits: WIKI_KINDS.includes(memory.kind ?? "") ? answeredTraits(text, titled) : traitsOf(text),
      language: languages[0]?.code ?? null,
    });
  }
  return passages;
}

/** What the models read of a passage. */
export function textToEmbed(memory: Titled & Pick<Memory, "text" | "speaker">, span: Span): string {
  const text = withTitle(memory, memory.text.slice(span.start, span.end));
  return memory.speaker ? `${memory.speaker}: ${text}` : text;
}
