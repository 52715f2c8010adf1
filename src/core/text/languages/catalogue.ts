/** The languages that bethink knows beside English. It is loaded only for a text that does not read as English. */
import { stemmer as arabic } from "@orama/stemmers/arabic";
import { stemmer as danish } from "@orama/stemmers/danish";
import { stemmer as dutch } from "@orama/stemmers/dutch";
import { stemmer as finnish } from "@orama/stemmers/finnish";
import { stemmer as french } from "@orama/stemmers/french";
import { stemmer as german } from "@orama/stemmers/german";
import { stemmer as greek } from "@orama/stemmers/greek";
import { stemmer as hungarian } from "@orama/stemmers/hungarian";
import { stemmer as hindi } from "@orama/stemmers/indian";
import { stemmer as indonesian } from "@orama/stemmers/indonesian";
import { stemmer as italian } from "@orama/stemmers/italian";
import { stemmer as norwegian } from "@orama/stemmers/norwegian";
import { stemmer as portuguese } from "@orama/stemmers/portuguese";
import { stemmer as romanian } from "@orama/stemmers/romanian";
import { stemmer as russian } from "@orama/stemmers/russian";
import { stemmer as spanish } from "@orama/stemmers/spanish";
import { stemmer as swedish } from "@orama/stemmers/swedish";
import { stemmer as turkish } from "@orama/stemmers/turkish";
import { stemmer as ukrainian } from "@orama/stemmers/ukrainian";
import * as lists from "stopword";

export interface Language {
  /** Its BCP 47 tag. */
  code: string;
  stopWords: Set<string>;
  /** Takes a word in lower case, with its accents. Missing where no stemmer is known. */
  stem?: (word: string) => string;
  /** Matches letters that are distinctive of the language. Missing for a language in the Latin script. */
  script?: RegExp;
}

/** Where a text fits several equally well, the earlier one is taken. */
export const LANGUAGES: Language[] = [
  language("es", lists.spa, spanish),
  language("de", lists.deu, german),
  language("fr", lists.fra, french),
  language("pt", lists.por, portuguese),
  language("it", lists.ita, italian),
  language("nl", lists.nld, dutch),
  language("tr", lists.tur, turkish),
  language("pl", lists.pol),
  language("id", lists.ind, indonesian),
  language("vi", lists.vie),
  language("sv", lists.swe, swedish),
  language("da", lists.dan, danish),
  language("nb", lists.nob, norwegian),
  language("fi", lists.fin, finnish),
  language("cs", lists.ces),
  language("ro", lists.ron, romanian),
  language("hu", lists.hun, hungarian),
  language("uk", lists.ukr, ukrainian, /[іїєґ]/),
  // The library's Bulgarian stemmer throws on some plurals.
  language("bg", lists.bul, undefined, /ъ[^еёюя]/),
  language("ru", lists.rus, russian, /[\u0400-\u04ff]/),
  language("el", lists.ell, greek, /[\u0370-\u03ff]/),
  language("ar", lists.ara, arabic, /[\u0600-\u06ff]/),
  language("hi", lists.hin, hindi, /[\u0900-\u097f]/),
  language("he", [], undefined, /[\u0590-\u05ff]/),
  language("th", [], undefined, /[\u0e00-\u0e7f]/),
  language("ko", [], undefined, /[\uac00-\ud7af]/),
  language("ja", [], undefined, /[\u3040-\u30ff]/),
  language("zh", [], undefined, /[\u4e00-\u9fff]/),
];

/** Stands for any other language that is not written in Latin letters. */
export const UNDETERMINED = language("und", []);

function language(code: string, stopWords: string[], stem?: Language["stem"], script?: RegExp): Language {
  return { code, stopWords: new Set(stopWords), stem, script };
}
