/** A number or a month that a text states. */
export interface Figure {
  /** The same however it is written: "1,500", "1.5 thousand" and "١٥٠٠". No term of the analyser looks like it. */
  term: string;
  source: string;
  /** Set after "about", "over" and the like, where the source may rightly give another number. */
  isRough: boolean;
}

const UNITS =
  `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split(
  " ",
);
const WORDS = new Map([
  ...UNITS.map((word, place) => [word, place] as const),
  ...TENS.map((word, place) => [word, 20 + 10 * place] as const),
  ...ORDINALS.map((word, place) => [word, place + 1] as const),
]);
const POWERS: Record<string, number> = {
  hundred: 2,
  thousand: 3,
  million: 6,
  billion: 9,
  trillion: 12,
  k: 3,
  m: 6,
  b: 9,
  bn: 9,
  万: 4,
  萬: 4,
  亿: 8,
  億: 8,
};
const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);

const DIGITS = String.raw`(?:(?<=^|[\s(])[-−])?(?:\d{1,3}(?:[,'’ ]\d{3}(?!\d))+(?:\.\d+)?|\d+(?:[.,]\d+)*)`;
const SMALL = `(?:(?:${TENS.join("|")})[- ](?:${[...UNITS.slice(1, 10), ...ORDINALS].join("|")})|${[...WORDS.keys()].join("|")})`;
const SPELLED = String.raw`\b(?:${SMALL} hundred (?:and )?)?${SMALL}\b`;
/** A lone "m" is a million only in a sum of money. */
const SCALE = String.raw`(?:hundred|thousand|[mb]illion|trillion|bn|(?<=\d)k|(?<=[$€£][\d.]{1,8})[mb])\b|[万萬亿億]`;
const NUMBER = new RegExp(`(${DIGITS}|${SPELLED})(?:[ -]?(${SCALE}))?`, "gi");
const SHORT_MONTHS = MONTHS.map((name) => name.slice(0, 3));
const MONTH = new RegExp(
  String.raw`\b(?:${MONTHS.filter((name) => name !== "May").join("|")})\b|(?<=[a-z\d] )May\b|\b(?:${SHORT_MONTHS.join("|")}|Sept)(?=\.? ?\d)`,
  "g",
);
const ISO_DATE = /\b(\d{4})[-/](0[1-9]|1[0-2])[-/]([0-3]\d)(?!\d)/g;
const SHORT_RANGE = /\b(1[6-9]|20)(\d\d) ?[-–/] ?(\d\d)\b/g;
const ROUGH =
  /(?:\b(?:about|around|approximately|roughly|nearly|almost|some|over|under|above|below|than|at least|at most|before|after)|[~≈<>约約近]|超过) ?[$€£¥]? ?$/i;
/** These words are often not numbers: "one of the", "a second time", "at first". */
const IDIOMATIC = /^(?:one|first|second)$/i;
/** Matches the text before a version number, where 4.10 differs from 4.1. */
const VERSIONED = /(?:\bv|\bversion |\b[A-Z][\w.]*[ -])$/;
const LOOK_BACK = 20;

export function figuresIn(text: string): Figure[] {
  const plain = withPlainDates(withAsciiDigits(text.normalize("NFKC")));
  const before = (index: number): string => plain.slice(Math.max(0, index - LOOK_BACK), index);
  const numbers = [...plain.matchAll(NUMBER)].map(({ 0: source, 1: written, 2: scale, index }) => {
    const isVersion = /^\d+\.[1-9]0$/.test(source) && VERSIONED.test(before(index));
    const isDecade = source.endsWith("0") && plain[index + source.length] === "s";
    return {
      term: `number ${isVersion ? source : valueIn(written, scale)}`,
      source,
      isRough: isDecade || IDIOMATIC.test(source) || ROUGH.test(before(index)),
    };
  });
  const months = [...plain.matchAll(MONTH)].map(({ 0: source, index }) => ({
    term: `month ${source.slice(0, 3)}`,
    source,
    isRough: ROUGH.test(before(index)),
  }));
  return [...numbers, ...months];
}

/** Normalises a number to its value. Other strings, such as the version 1.2.3, are kept as text. */
function valueIn(written: string, scale = ""): string {
  const digits = /\d/.test(written)
    ? written
        .replace(/[,'’ ](?=\d{3}(?!\d))/g, "")
        .replace(",", ".")
        .replace("−", "-")
    : String(spelledValue(written));
  const value = Number(`${digits}e${POWERS[scale.toLowerCase()] ?? 0}`);
  return Math.abs(value) < Number.MAX_SAFE_INTEGER ? String(value) : digits;
}

function spelledValue(words: string): number {
  return words
    .toLowerCase()
    .split(/[- ]/)
    .reduce((sum, word) => (word === "hundred" ? 100 * sum : sum + (WORDS.get(word) ?? 0)), 0);
}

/** Names the month of 2024-03-05, and writes out the second year of 2004–09. */
function withPlainDates(text: string): string {
  return text
    .replace(ISO_DATE, (_, year, month, day) => `${day} ${MONTHS[month - 1]} ${year} `)
    .replace(SHORT_RANGE, (range, century, from, to) =>
      to > from ? `${century}${from}–${century}${to}` : range,
    );
}

/** Unicode keeps the digits of each script in runs of ten, from zero. */
function withAsciiDigits(text: string): string {
  return text.replace(/[^\P{Nd}0-9]/gu, (digit) => {
    const code = digit.codePointAt(0) as number;
    let zero = code;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((code - zero) % 10);
  });
}
