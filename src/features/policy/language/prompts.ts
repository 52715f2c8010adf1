/** Formats a menu for a small language model, which replies with an action's letter, not a tool call. */
import { BethinkError } from "../../../core/errors.ts";
import { asData } from "../../../core/prompt.ts";
import type { Menu } from "../episode/menus.ts";
import type { Observation } from "../episode/player.ts";

const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

export interface Choice {
  prompt: string;
  labels: string[];
}

export function choiceOf(menu: Menu, observation: Observation): Choice {
  const [situation, actions] = wordsFor(menu, observation);
  if (actions.length > LETTERS.length) {
    const problem = `A language policy chooses among at most ${LETTERS.length} actions, and a task offers ${actions.length}.`;
    throw new BethinkError("invalid", `${problem} Give it shorter tasks, or less room.`);
  }
  const lines = actions.map((action, place) => `${LETTERS[place]}. ${action}`);
  return {
    prompt: [situation, ...lines, "Reply with one letter."].join("\n"),
    labels: LETTERS.slice(0, actions.length),
  };
}

function wordsFor(
  menu: Menu,
  { question, notes, context }: Observation,
): [situation: string, actions: string[]] {
  const asked = question ? `${asData("question", question.text)}\n` : "";
  switch (menu.kind) {
    case "revise":
      return [
        `${asData("note", menu.older.text)}\n${asData("new", menu.newer.text)}`,
        ["Keep both", "Replace the note"],
      ];
    case "admit":
      return ["All your notes fit in memory.", ["Keep them all", "Drop one"]];
    case "evict":
      return ["Which note is least worth remembering?", menu.options.map(({ text }) => JSON.stringify(text))];
    case "retrieve":
      return [
        `${asked}How many notes do you retrieve?`,
        menu.options.map((count) => (count ? `${count} notes` : "None")),
      ];
    case "screen": {
      const known = asData(
        "notes",
        notes()
          .map(({ text }) => text)
          .join("\n"),
      );
      return [
        `${known}\n${asData("message", menu.part.text)}`,
        ["Keep the message", "Remove it as unrelated"],
      ];
    }
    case "sift":
      return [`${asked}${asData("message", menu.part.text)}`, ["Keep the message", "Remove it as unrelated"]];
    case "condense":
      return [`Your context holds ${context.parts().length} messages.`, ["Leave them", "Summarise them"]];
  }
}
