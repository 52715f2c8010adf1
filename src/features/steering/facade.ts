import { type Call, type InputOf, lazy } from "../../operations/operation.ts";
import type { Reminder, Rule } from "../../recall/types.ts";
import type * as steering from "./operations.ts";

const load = (): Promise<typeof steering> => import("./operations.ts");

export interface Collection<Given, Kept> {
  add(given: Omit<Given, "scope">): Promise<Kept>;
  list(): Promise<Kept[]>;
  remove(id: string): Promise<{ id: string }>;
}

export type Rules = Collection<InputOf<typeof steering.addRule>, Rule>;
export type Reminders = Collection<InputOf<typeof steering.addReminder>, Reminder>;

export function rulesOf(scope: string, call: Call): Rules {
  return {
    add: (rule) => call(lazy(load(), "addRule"), { ...rule, scope }),
    list: () => call(lazy(load(), "listRules"), { scope }),
    remove: (id) => call(lazy(load(), "removeRule"), { id, scope }),
  };
}

export function remindersOf(scope: string, call: Call): Reminders {
  return {
    add: (reminder) => call(lazy(load(), "addReminder"), { ...reminder, scope }),
    list: () => call(lazy(load(), "listReminders"), { scope }),
    remove: (id) => call(lazy(load(), "removeReminder"), { id, scope }),
  };
}
