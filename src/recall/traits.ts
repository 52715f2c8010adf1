/** What ranking knows of a passage's wording. The bits are stored, so a new trait takes a new bit. */
const TRAITS = {
  asks: { bit: 1, pattern: /[?？]/ },
  endsAsking: { bit: 2, pattern: /[?？]\s*(?:\[[^\]]*\]\s*)?$/ },
  firstPerson: { bit: 4, pattern: /\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b/ },
  secondPerson: { bit: 8, pattern: /\byour?\b/i },
  number: { bit: 16, pattern: /\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b/i },
  name: { bit: 32, pattern: /[a-z] ["“']?[A-Z][a-z]/ },
  time: {
    bit: 64,
    pattern: /\b(?:ago|recently|lately|just|since|yesterday|last|next|years?|months?|weeks?)\b/i,
  },
  narrates: {
    bit: 128,
    pattern: /\b(?:I|[Ww]e)(?:'ve|’ve)? (?:\w+ )?(?:\w+ed|went|got|had|took|made|been|was|were)\b/,
  },
  onlyAsks: { bit: 256, pattern: { test: isQuestion } },
  /** It has a question together with its answer, as an entry of a FAQ does. `answeredTraits` sets it. */
  standsAlone: { bit: 512, pattern: { test: () => false } },
} as const;

/** How a question begins, for those who leave out the question mark. */
const QUESTION_WORD =
  /^(?:(?:and|so|ok|okay|hey|hi|also|again|but),? )*(?:(?:what|where|who|how|why|which)(?:['’]?s)?\b(?! (?:a|an) )|when (?:is|was|are|do|does|did|will|can|should)\b|(?:is|are|does|did|can|could|should|do) (?:i|we|you|u|it|the|there|my|our|this|that|anyone)\b)/i;

/** Whether a text asks and tells nothing: each of its sentences of three or more words is a question. */
export function isQuestion(text: string): boolean {
  const sentences = text.length > 300 ? [] : text.trim().split(/(?<=[.!?？。])\s+|\n+/);
  const asks = (sentence: string): boolean =>
    /[?？]$/.test(sentence) || (QUESTION_WORD.test(sentence) && !/[,.!]/.test(sentence));
  return (
    sentences.some(asks) && sentences.every((sentence) => asks(sentence) || sentence.split(" ").length < 3)
  );
}

export function traitsOf(text: string): number {
  return Object.values(TRAITS).reduce(
    (bits, { bit, pattern }) => (pattern.test(text) ? bits | bit : bits),
    0,
  );
}

/** The traits of a passage that was cut to keep each question with its answer. `titled` has its heading too. */
export function answeredTraits(text: string, titled: string): number {
  const { asks, onlyAsks, standsAlone } = TRAITS;
  const traits = traitsOf(text);
  return asks.pattern.test(titled) ? (traits & ~asks.bit & ~onlyAsks.bit) | standsAlone.bit : traits;
}

type Trait = keyof typeof TRAITS;

export function has({ traits }: { traits: number }, trait: Trait): boolean {
  return (traits & TRAITS[trait].bit) !== 0;
}
