import type { JSX } from "preact";
import { formatMinute } from "../../src/display/wording.ts";
import type { Memory, RecallItem } from "../../src/index.ts";
import { Badge } from "../parts.tsx";

export function Byline({ of, rank }: { of: Memory | RecallItem; rank?: number }): JSX.Element {
  const { at, speaker, kind, pinned } = of;
  return (
    <p class="byline">
      {rank && <span class="rank">{rank}</span>}
      {speaker && <b>{speaker}</b>}
      <time>{formatMinute(at)}</time>
      {kind !== "message" && <Badge>{kind}</Badge>}
      {pinned && <Badge tone="good">pinned</Badge>}
      {"outdatedBy" in of && <Badge tone="warning">outdated</Badge>}
    </p>
  );
}
