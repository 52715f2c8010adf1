/** Chooses the models of a retry. A draft goes on with the models that it began with, or not at all. */
import { BethinkError, messageOf } from "../../../core/errors.ts";
import type { Chat } from "../../../runs/chat.ts";
import { choose, type Role, type RunInput } from "../../../services/chat-choice.ts";
import { type Chats, choiceOfRun } from "../../../services/chats.ts";
import type { Services } from "../../../services/services.ts";
import type { SavedDraft } from "./kept.ts";
import { mustBeRewritten } from "./plan.ts";

const UNCHANGED = "The draft is unchanged.";

/** The draft's own model for a role, unless the call names another. */
export async function modelForRetry(
  { database, ownChoices, config }: Services,
  chats: Chats,
  { model, roles, review }: RunInput & { review?: boolean },
  draft: SavedDraft,
  role: Role,
): Promise<Chat | undefined> {
  const name = role === "writer" || role === "reviewer" ? draft[role] : null;
  if (name === null) return chats.optional(role);
  if ((roles?.[role] ?? model) !== undefined) {
    const named = await chats.optional(role);
    if (named || (review === false && !mustBeRewritten(draft))) return named;
    throw new BethinkError("invalid", `This retry needs a ${role}, such as its own, ${name}. ${UNCHANGED}`);
  }
  const journaled = draft.run && (await choiceOfRun(database, draft.run, role));
  const choice =
    journaled && journaled.name === name ? journaled : choose(role, [{ model: name }, ownChoices, config]);
  return chats.optional(role, choice).catch((cause) => {
    const message = `A retry uses the draft's own ${role}, ${name}, unless --model names another. ${messageOf(cause)}`;
    throw new BethinkError("invalid", `${message} ${UNCHANGED}`, { cause });
  });
}
