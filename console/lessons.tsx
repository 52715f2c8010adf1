import type { JSX } from "preact";
import { counted } from "../src/core/text/phrases.ts";
import { formatMinute } from "../src/display/wording.ts";
import { change, type Result, useQuery } from "./api.ts";
import { Action, Badge, Editable, Empty, Loaded, Row, Split } from "./parts.tsx";
import { type Place, shift } from "./place.ts";

type Lesson = Result<"learn-lessons">[number];

const MOST_ATTEMPTS = 20;

export function Lessons({ scope, id }: Place & { scope: string }): JSX.Element {
  return (
    <Loaded query={useQuery("learn-lessons", { scope })}>
      {(lessons) => {
        const open = lessons.find((lesson) => lesson.id === id);
        if (lessons.length === 0) {
          return (
            <Empty title="No lessons here yet" command="bethink learn gather --env E --tasks FILE --model M">
              An agent leaves them with the learn-record tool, or they are drawn from attempts. An
              environment's are in a scope of its own.
            </Empty>
          );
        }
        return (
          <Split
            detail={open && <LessonDetail key={open.id} lesson={open} />}
            hint="Choose a lesson to see what it rests on."
          >
            {lessons.map((lesson) => (
              <Row key={lesson.id} id={lesson.id}>
                <Standing lesson={lesson} />
                <p class="words clamped">{lesson.text}</p>
              </Row>
            ))}
          </Split>
        );
      }}
    </Loaded>
  );
}

function Standing({ lesson: { votes, helped, harmed, pinned } }: { lesson: Lesson }): JSX.Element {
  return (
    <p class="byline">
      <b>{counted(votes, "vote")}</b>
      {helped > 0 && <Badge tone="good">helped {helped}</Badge>}
      {harmed > 0 && <Badge tone="bad">harmed {harmed}</Badge>}
      {pinned && <Badge tone="good">pinned</Badge>}
    </p>
  );
}

function LessonDetail({ lesson }: { lesson: Lesson }): JSX.Element {
  const { scope, id, text, pinned, attempts, history } = lesson;
  return (
    <>
      <Standing lesson={lesson} />
      <Editable text={text} save={(edited) => change("learn-edit", { scope, id, text: edited })}>
        <Action run={() => change("learn-edit", { scope, id, pinned: !pinned })}>
          {pinned ? "Unpin" : "Pin"}
        </Action>
        <Action
          confirm="Retire this lesson?"
          run={() => change("learn-remove", { scope, id }).then(() => shift({ id: "" }))}
        >
          Retire
        </Action>
      </Editable>
      <h3>Rests on {counted(attempts.length, "attempt")}</h3>
      {attempts.slice(-MOST_ATTEMPTS).map((attempt) => (
        <Attempt key={attempt} scope={scope} id={attempt} />
      ))}
      <h3>History</h3>
      {history.toReversed().map((version) => (
        <div key={version.id} class="turn">
          <p class="byline">
            <b>{version.change}</b>
            <time>{formatMinute(version.at)}</time>
            {counted(version.votes, "vote")}
          </p>
          <p class="words clamped">{version.text}</p>
        </div>
      ))}
    </>
  );
}

function Attempt(which: { scope: string; id: string }): JSX.Element {
  return (
    <Loaded query={useQuery("learn-attempt", which)}>
      {({ task, outcome, trajectory, reflection }) => (
        <details>
          <summary>
            <Badge tone={outcome === "success" ? "good" : "bad"}>{outcome}</Badge> {task}
          </summary>
          {trajectory && <pre>{trajectory}</pre>}
          {reflection && <p class="words">{reflection}</p>}
        </details>
      )}
    </Loaded>
  );
}
