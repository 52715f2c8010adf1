import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import { excerpt } from "../../core/text/phrases.ts";
import { ContentRefusal, readsAsRefusal, withoutReasoning } from "../../models/chat/types.ts";
import type { Chat } from "../../runs/chat.ts";
import { untilReadable } from "../../runs/structured.ts";
import { type ActorResult, describe } from "./act.ts";
import { retold } from "./attempts.ts";
import type { Environment } from "./environments/environment.ts";

const ATTEMPT_CHARACTERS = 6_000;
const REFLECTION_CHARACTERS = 1_500;

const SYSTEM = `You are shown your own attempt at a task. It failed, or was halted because it ran out of steps. \
In two to four sentences, say what most likely went wrong and what to do otherwise. You will try again with only \
your reflections to go on, so put in them whatever you found out that is still needed. ${DATA_NOTICE}`;

/** Asks a model why an attempt failed, and what to do next. `earlier` holds the previous reflections. */
export function reflect(
  chat: Chat,
  key: string,
  environment: Environment,
  { attempt, earlier }: { attempt: ActorResult; earlier: string[] },
): Promise<string> {
  const told = asData("attempt", retold({ ...attempt, reflection: null }, ATTEMPT_CHARACTERS));
  const content = [describe(environment), briefingOf(earlier), told, "Write your reflection."]
    .filter(Boolean)
    .join("\n\n");
  return untilReadable<string>(chat, key, async (round) => {
    const { text, cutShort } = await chat.reply(round, {
      messages: [
        { role: "system", content: SYSTEM },
        { role: "user", content },
      ],
    });
    if (readsAsRefusal(text)) throw ContentRefusal.by(chat.name, "it declined in words");
    const said = withoutReasoning(text).trim();
    if (cutShort && said.length < REFLECTION_CHARACTERS)
      return { problem: "The reflection was cut off for length." };
    const value = excerpt(said, REFLECTION_CHARACTERS);
    return value === "" ? { problem: "The reflection was empty." } : { value };
  });
}

/** Formats the earlier reflections, which are all that a retry is told about previous attempts. */
export function briefingOf(reflections: string[]): string {
  const marked = reflections.map((reflection) => asData("reflection", reflection));
  return marked.length > 0 ? `You have failed at this task before, and reflected:\n${marked.join("\n")}` : "";
}
