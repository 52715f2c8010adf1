/** Messages that have no subject of their own, so that no memory can bear on them. */

const AGREEING =
  "y|yes|yeah|yep|yup|sure|ok|okay|k|kk|alright|right|fine|go|do|continue|proceed|carry|keep|going|lgtm|agreed|approved|ja|sí|si|oui|sim|да|はい|weiter|vale";
const CLOSING =
  "hi|hello|hey|hiya|yo|morning|afternoon|evening|night|bye|goodbye|thanks|thank|thx|ty|ta|cheers|no|nope|nah|cool|nice|great|good|perfect|awesome|done|lol|haha|hm+|hallo|danke|hola|gracias|bonjour|merci|спасибо|привет|ありがとう|こんにちは";
const FILLING =
  "it|that|this|so|on|ahead|please|pls|you|u|there|very|much|a|lot|all|then|now|just|and|sounds|looks|to|me|for|with|lets|let's|again|got|oh|ah|well|is|that's|thats|will";

const ANY_WORD = new RegExp(`^(?:${AGREEING}|${CLOSING}|${FILLING})$`);
const AGREEING_WORD = new RegExp(`^(?:${AGREEING})$`);
const CLOSING_WORD = new RegExp(`^(?:${CLOSING})$`);
const LONGEST = 60;

export function isSmallTalk(text: string): boolean {
  return (
    text.length <= LONGEST &&
    wordsIn(text).every((word) => ANY_WORD.test(word)) &&
    !/^[A-Z]{2,3}$|^Go$/.test(text)
  );
}

/** Small talk that asks the assistant to go on with what was being done, such as "yes, do it". */
export function isAgreement(text: string): boolean {
  const words = isSmallTalk(text) ? wordsIn(text) : [];
  return (
    words.some((word) => AGREEING_WORD.test(word)) &&
    !words.some((word) => /^(?:thank|no)/.test(word) && CLOSING_WORD.test(word))
  );
}

function wordsIn(text: string): string[] {
  return text
    .toLowerCase()
    .replace("’", "'")
    .split(/[\s.,!?;:()…。！？👍🙏-]+/u)
    .filter(Boolean);
}
