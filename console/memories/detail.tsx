import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatMinute } from "../../src/display/wording.ts";
import type { Explanation, Memory, RecallItem } from "../../src/index.ts";
import { change, type Result, useQuery } from "../api.ts";
import { Action, Editable, Fields, Loaded, Meter } from "../parts.tsx";
import { linkTo, shift } from "../place.ts";
import { Byline } from "./byline.tsx";

const MOST_SIGNALS = 7;
const AROUND = 3;
/** The turns of a chat often share one time, so this many are fetched to find a memory's neighbours. */
const NEARBY = 300;
const DAY = 86_400_000;

export function MemoryDetail({
  scope,
  id,
  hit,
}: {
  scope: string;
  id: string;
  hit?: RecallItem;
}): JSX.Element {
  const history = useQuery("history", { scope, id });
  const [remains, setRemains] = useState<Result<"forget">["remains"]>();
  async function forget(): Promise<void> {
    const receipt = await change("forget", { scope, id });
    if (receipt.remains?.length) setRemains(receipt.remains);
    else shift({ id: "" });
  }
  if (remains) return <Remains remains={remains} />;
  return (
    <Loaded query={history}>
      {(versions) => {
        const memory = versions[versions.length - 1];
        const { text, pinned, thread, tags, metadata } = memory;
        const revise = (changes: Partial<Pick<Memory, "text" | "pinned" | "at">>): Promise<unknown> =>
          change("remember", { scope, replaces: id, text, ...changes }).then((receipt) =>
            shift({ id: receipt.id }),
          );
        return (
          <>
            <Byline of={memory} />
            {/* The truth of a wiki passage is its page or source. */}
            {["wiki", "wiki-source"].includes(memory.kind) ? (
              <p class="words lead">{text}</p>
            ) : (
              <Editable text={text} save={(edited) => revise({ text: edited })}>
                <Action run={() => revise({ pinned: !pinned, at: memory.at })}>
                  {pinned ? "Unpin" : "Pin"}
                </Action>
                <Action confirm="Erase every version for good?" run={forget}>
                  Forget
                </Action>
              </Editable>
            )}
            {hit?.outdatedBy && (
              <p class="words">
                Outdated on {hit.outdatedBy.at.slice(0, 10)} by: {hit.outdatedBy.text}
              </p>
            )}
            {hit?.explanation && <Why score={hit.score} {...hit.explanation} />}
            {thread && <Thread memory={memory} thread={thread} />}
            {versions.length > 1 && <History versions={versions} />}
            <h3>Details</h3>
            <Fields
              of={{
                id: <code>{memory.id}</code>,
                thread,
                ref: memory.ref,
                tags: tags.join(", "),
                stored: formatMinute(memory.storedAt),
                "said before": memory.saidBefore.map(formatMinute).join(", "),
                metadata: Object.keys(metadata).length > 0 && <code>{JSON.stringify(metadata)}</code>,
              }}
            />
          </>
        );
      }}
    </Loaded>
  );
}

function Remains({ remains = [] }: Pick<Result<"forget">, "remains">): JSX.Element {
  return (
    <>
      <h2>Erased from the store, but not everywhere</h2>
      {remains.map(({ what, command }) => (
        <div key={command}>
          <p>{what}</p>
          <pre>{command}</pre>
        </div>
      ))}
    </>
  );
}

function Why({ score, signals }: Explanation & { score: number }): JSX.Element {
  const largest = Math.max(...signals.map(({ contribution }) => Math.abs(contribution)));
  return (
    <>
      <h3>
        Why it ranked <small>score {score.toFixed(2)}</small>
      </h3>
      <div class="bars">
        {signals.slice(0, MOST_SIGNALS).map(({ name, contribution }) => (
          <p key={name}>
            <span>{name}</span>
            <Meter share={Math.abs(contribution) / largest} tone={contribution < 0 ? "bad" : "good"} />
            <span>{contribution.toFixed(2)}</span>
          </p>
        ))}
      </div>
    </>
  );
}

function Thread({
  memory: { scope, id, at },
  thread,
}: {
  memory: Memory;
  thread: string;
}): JSX.Element | null {
  const within = { scope, thread, limit: NEARBY };
  const before = useQuery("list", { ...within, until: at }).data ?? [];
  const day = {
    since: new Date(Date.parse(at) + 1).toISOString(),
    until: new Date(Date.parse(at) + DAY).toISOString(),
  };
  const after = useQuery("list", { ...within, ...day }).data ?? [];
  const turns = [...(after.length < NEARBY ? after : []), ...before].reverse();
  const place = turns.findIndex((turn) => turn.id === id);
  if (place < 0 || turns.length < 2) return null;
  return (
    <>
      <h3>In its thread</h3>
      {turns.slice(Math.max(place - AROUND, 0), place + AROUND + 1).map((turn) => (
        <a key={turn.id} class="turn" href={linkTo({ id: turn.id })} aria-current={turn.id === id}>
          <span class="words clamped">
            {turn.speaker && <b>{turn.speaker} </b>}
            {turn.text}
          </span>
        </a>
      ))}
    </>
  );
}

function History({ versions }: { versions: Memory[] }): JSX.Element {
  return (
    <>
      <h3>History</h3>
      {versions.toReversed().map((version) => (
        <div key={version.id} class="turn" aria-current={version.replacedBy === null}>
          <Byline of={version} />
          <p class="words clamped">{version.text}</p>
        </div>
      ))}
    </>
  );
}
