import type { Message } from "../../../features/transfer/import-input.ts";

/** The chats of a made-up team that builds an app for booking ferries. */
const CHATS: { thread: string; day: string; lines: string[] }[] = [
  {
    thread: "kickoff",
    day: "2026-01-12",
    lines: [
      "Maren: We need something to run the background jobs: tickets, receipts, reminders.",
      "Tomas: Let's put the job queue on Redis. I've run it before and it's quick to set up.",
      "Maren: Agreed, Redis it is.",
      "Idris: The harbour office wants the first version before the summer timetable starts.",
    ],
  },
  {
    thread: "lunch",
    day: "2026-02-03",
    lines: [
      "Maren: I'm ordering for Thursday. Thai okay with everyone?",
      "Idris: Careful with satay, I have a severe peanut allergy.",
      "Tomas: Anything is fine by me.",
    ],
  },
  {
    thread: "payments",
    day: "2026-02-24",
    lines: [
      "Yuna: Checkout fails with ERR_FARE_409 when two people take the last car space.",
      "Tomas: That's reserveDeckSpace reading the count before it takes the lock.",
      "Yuna: Fixed: it now locks the sailing's row first.",
    ],
  },
  {
    thread: "outage",
    day: "2026-03-17",
    lines: [
      "Yuna: Redis restarted overnight and we lost 212 queued tickets. Passengers turned up with nothing to scan.",
      "Maren: Then we drop Redis and move the job queue to Postgres, so a booking and its job commit together.",
      "Tomas: Fair. I'll have the migration done by Friday.",
    ],
  },
  {
    thread: "design",
    day: "2026-04-08",
    lines: [
      "Idris: Deckhands say they can't read the screen in sunlight.",
      "Yuna: I'll make the boarding pass black on white, with a much larger code.",
      "Maren: And it has to open with no signal. There's none past the lighthouse.",
    ],
  },
  {
    thread: "planning",
    day: "2026-05-19",
    lines: [
      "Tomas: I'm on parental leave for all of July.",
      "Maren: Congratulations! Yuna takes over on-call while you're away.",
      "Idris: The harbour office signed off yesterday. We launch on 8 June.",
    ],
  },
];

export const SAMPLE: Message[] = CHATS.flatMap(({ thread, day, lines }) =>
  lines.map((line, index) => {
    const [speaker, ...words] = line.split(": ");
    return { text: words.join(": "), speaker, thread, at: `${day}T10:${10 + index * 2}:00Z` };
  }),
);
