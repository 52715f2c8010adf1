import { Fragment, type JSX } from "preact";
import { useState } from "preact/hooks";
import { cellText, figure } from "../../src/display/reports/figures.ts";
import type { Chart, Page, Row, Table } from "../../src/display/reports/types.ts";
import { Badge, Fields, Meter } from "../parts.tsx";

const MOST_ROWS = 100;

export function Report({
  page: { title, subtitle, headlines = [], notices = [], sections, list },
}: {
  page: Page;
}): JSX.Element {
  return (
    <>
      <h2>{title}</h2>
      <p class="byline">{subtitle}</p>
      {notices.map((notice) => (
        <p key={notice} class="notice">
          {notice}
        </p>
      ))}
      <div class="headlines">
        {headlines.map(({ label, value }) => (
          <p key={label}>
            <b>{value !== null && typeof value === "object" ? figure(value.mean) : cellText(value)}</b>
            {label}
          </p>
        ))}
      </div>
      {sections.map((section) => (
        <Fragment key={section.title}>
          <h3>{section.title}</h3>
          {"heads" in section ? <Figures {...section} /> : <Bars {...section} />}
        </Fragment>
      ))}
      {list && <Rows {...list} />}
    </>
  );
}

function Figures({ heads, rows }: Table): JSX.Element {
  return (
    <div class="wide">
      <table>
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            <tr key={place}>
              {row.map((cell, column) => (
                <td key={column}>{cellText(cell)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Bars({ series, groups }: Chart): JSX.Element {
  const bars = groups.flatMap(({ label, values }) =>
    values.flatMap((value, place) =>
      value ? { label: series.length > 1 ? `${label}, ${series[place]}` : label, mean: value.mean } : [],
    ),
  );
  const largest = Math.max(1, ...bars.map(({ mean }) => Math.abs(mean)));
  return (
    <div class="bars">
      {bars.map(({ label, mean }) => (
        <p key={label}>
          <span>{label}</span>
          <Meter share={Math.abs(mean) / largest} tone={mean < 0 ? "bad" : "good"} />
          <span>{figure(mean)}</span>
        </p>
      ))}
    </div>
  );
}

function Rows({ title, rows }: { title: string; rows: Row[] }): JSX.Element {
  const [words, setWords] = useState("");
  const matching = rows.filter((row) =>
    JSON.stringify([row.title, row.status.label, row.facets]).toLowerCase().includes(words.toLowerCase()),
  );
  return (
    <>
      <h3>
        {title} <small>{matching.length}</small>
      </h3>
      <input
        aria-label="Filter"
        placeholder="Filter by words, category or outcome"
        onInput={({ currentTarget }) => setWords(currentTarget.value)}
      />
      {matching.slice(0, MOST_ROWS).map(({ title, status, details }, place) => (
        <details key={`${title} ${place}`}>
          <summary>
            <Badge tone={status.tone}>{status.label}</Badge> {title}
          </summary>
          <Fields
            of={Object.fromEntries(
              Object.entries(details).map(([label, cell]) => [
                label,
                cell !== undefined && cell !== null && cellText(cell),
              ]),
            )}
          />
        </details>
      ))}
    </>
  );
}
