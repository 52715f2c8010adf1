import { stemmer } from "stemmer";

const STOP_WORDS = new Set(
  `a about above after again all also am an and any are as at be because been before being below between both but by
  can could did do does doing done down during each few for from further had has have having he her here hers herself
  him himself his how i if in into is it its itself just me might more most must my myself no nor not of off on once
  only or other our ours ourselves out over own same shall she should so some such than that the their theirs them
  themselves then there these they this those through to too under until up us very was we were what when where which
  while who whom whose why will with would you your yours yourself yourselves
  ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't weren't won't wouldn't`.split(
    /\s+/,
  ),
);

/** Irregular forms, which the stemmer cannot reduce. They let a query for "buy" match "bought". */
const IRREGULAR = new Map(
  `become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught child:children
  choose:chose,chosen come:came draw:drew,drawn drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen
  feed:fed feel:felt fight:fought find:found fly:flew,flown foot:feet forget:forgot,forgotten get:got,gotten
  give:gave,given go:went,gone,goes grow:grew,grown hear:heard hide:hid,hidden hold:held keep:kept know:knew,known
  lead:led learn:learnt lend:lent lose:lost make:made man:men mean:meant meet:met mouse:mice pay:paid ride:rode,ridden
  run:ran say:said see:saw,seen seek:sought sell:sold send:sent sing:sang,sung sit:sat sleep:slept speak:spoke,spoken
  spend:spent stand:stood steal:stole,stolen swim:swam,swum take:took,taken teach:taught tell:told think:thought
  throw:threw,thrown tooth:teeth understand:understood wake:woke,woken wear:wore,worn win:won woman:women
  write:wrote,written`
    .split(/\s+/)
    .flatMap((entry) => {
      const [word, ...forms] = entry.split(/[:,]/);
      return forms.map((form): [string, string] => [form, word]);
    }),
);

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

/** "ana's" and "we've" without their endings. */
export function withoutClitic(word: string): string {
  return word.replace(/'(?:s|d|m|ll|re|ve)$/, "");
}

/** The stem of a lower-case word. Words with digits or of other alphabets stay as they are. */
export function stem(word: string): string {
  return /^[a-z]+$/.test(word) ? stemmer(IRREGULAR.get(word) ?? word) : word;
}
