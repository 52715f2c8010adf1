/** Numbers and texts, as they are shown to people and models. */

/** "1 memory", "1,200 memories". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/** Adds thousands separators. `toLocaleString` would load locale data, which slows a cold start. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Shortens a text to at most `characters`, the ellipsis included. */
export function excerpt(text: string, characters: number): string {
  return text.length <= characters ? text : `${text.slice(0, characters - 1).toWellFormed()}…`;
}

export function describeTokens(input: number, output: number, cost: number | null): string {
  const tokens = `${grouped(input)} tokens in, ${grouped(output)} out`;
  return cost === null ? tokens : `${tokens}, cost ${cost.toFixed(4)}`;
}

/** Quotes a text so that a POSIX shell reads it as one word. */
export function shellWord(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
