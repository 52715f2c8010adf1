/**
 * Kinds of wording that say how long a sentence holds. Each of their phrases is too rare for its own weight to be fitted
 * well, so a kind counts as one feature.
 */
export const CUES = {
  "for now":
    /\b(?:(?:don'?t|do not)\b.{0,40}\b(?:yet|now)|(?:until|till) (?:i|lunch|tomorrow|this)|for (?:now|the (?:moment|minute|time being|next \w+)|a (?:sec|second|minute|moment|bit)|this (?:one|pr|run|task|session))|just (?:this once|for (?:today|this))|this (?:time|once)|temporar\w+|in (?:\d+|five|ten) min\w*)\b/i,
  "near in time":
    /\b(?:right now|today|tonight|tomorrow|tmrw|this (?:morning|afternoon|evening|week|weekend)|at the moment)\b/i,
  "for good":
    /\b(?:from (?:now|here|today) on|going forward|in (?:the )?future|always|never|every time|whenever|as a rule|by default|in general|remember|for the record)\b/i,
  unreal:
    /\b(?:what if|suppose|imagine|pretend|hypothetical\w*|role.?play|(?:let'?s|you) (?:say|be|play)|act as|just curious|thinking (?:about|of)|wondering|maybe|might|if (?:i|we) (?:were|had|used))\b/i,
  "takes back":
    /\b(?:(?:scrap|scratch|strike|cancel|ignore|disregard|forget) (?:that|it|this|what)|never ?mind|second thoughts?|change of (?:plan|mind)s?|changed? (?:my|our) minds?|take (?:that|it) back|correction|i meant|no,? wait|wait,? no|after all)\b/i,
  "has changed":
    /^actually\b|\b(?:instead|no longer|no more|any ?more|(?:switch|mov|migrat|chang|replac|rais|lower|bump|dropp|ditch|swapp)(?:ed|ing)|these days|(?:is|are|it'?s) now|(?:my|our|the) new)\b/i,
};

const ONE_OFF =
  /\b(?:this once|(?:just|only) this time|this time only|for this (?:one|pr|run|task|session|commit))\b/i;

export function cuesIn(text: string): string[] {
  const plain = text.replaceAll("’", "'");
  return Object.entries(CUES).flatMap(([name, pattern]) => (pattern.test(plain) ? name : []));
}

/**
 * Caps the probability that a sentence lasts. "Just this once" gets a low cap, and "for now" or "today" a
 * moderate one, unless the sentence reports a change or also says that it holds for good.
 */
export function ceilingOnLasting(text: string, isChange: boolean): number {
  if (ONE_OFF.test(text)) return 0.2;
  const cues = cuesIn(text);
  const isTiedToNow = cues.includes("for now") || cues.includes("near in time");
  return isTiedToNow && !isChange && !cues.includes("for good") ? 0.6 : 1;
}
