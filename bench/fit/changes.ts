/** Makes short histories of single changes, each beside a statement that only looks like one. */
import { sample, seededRandom } from "../../src/core/statistics.ts";
import { type History, linesByHeading, parseHistory } from "./histories.ts";

const MOST_IN_A_HISTORY = 8;
const REPLIES = ["Noted.", "Understood.", "Got it, thanks for telling me.", "I will keep that in mind."];

/** Each change is used once, as saved notes or as messages. No history holds two changes on one subject. */
export function readChanges(folder: string): History[] {
  const random = seededRandom();
  const all = linesByHeading(folder);
  const histories: History[] = [];
  for (let left = sample(all, all.length, random); left.length > 0; ) {
    const size = Math.ceil(MOST_IN_A_HISTORY * random() ** 2) || 1;
    const chosen = [...new Map(left.slice(0, size).map((each) => [each.heading, each])).values()];
    left = left.filter((each) => !chosen.includes(each));
    const name = `${random() < 0.4 ? "saved" : "chat"}-changes-${histories.length}`;
    histories.push(
      parseHistory(
        name,
        linesFor(
          name,
          chosen.map(({ line }) => line.split(" || ")),
          random,
        ),
      ),
    );
  }
  return histories;
}

/** The earlier statements come first. A later one is sometimes said in the conversation of the statement before it. */
function linesFor(name: string, changes: string[][], random: () => number): string[] {
  const earlier = changes.map(([text], place) => `U:old${place} {{${text}}}`);
  const later = changes.flatMap(([, change, lookAlike], place) => [
    `U:new${place} {{${change}}}`,
    `U:alike${place} {{${lookAlike}}}`,
  ]);
  let day = 0;
  const said = [...earlier, ...sample(later, later.length, random)].flatMap((line, place) => {
    const opens = place === 0 || random() < 0.7;
    day += opens ? Math.floor(30 * random() ** 2) : 0;
    const reply = name.startsWith("chat") ? sample(REPLIES, 1, random).map((text) => `A ${text}`) : [];
    return [...(opens ? [`# ${day}`] : []), line, ...reply];
  });
  return [...said, `REPLACED ${changes.map((_, place) => `old${place}>new${place}`).join(" ")}`];
}
