import { html } from "hono/html";
import type { Estimate } from "../../core/statistics.ts";
import type { Markup } from "./cells.ts";
import { cellText, figure } from "./figures.ts";
import type { Chart } from "./types.ts";

const COLOURS = 5;
const MOST_STEPS = 5;

interface Scale {
  ticks: number[];
  /** Where a value lies, as a percentage of the width. */
  at(value: number): number;
}

/** Labels are HTML and only the bars are SVG, so that text wraps and keeps its size at any width. */
export function chartOf({ series, groups }: Chart): Markup {
  const scale = scaleFor(groups.flatMap(({ values }) => values).filter((value) => value !== null));
  const keys = series.map((name, place) => html`<li class="series-${place % COLOURS}">${name}</li>`);
  const rows = groups.map(({ label, values }) => {
    const bars = values.map((value, place) => value && renderBar(value, series[place], place, scale));
    return html`<div class="group"><span>${label}</span><div>${bars}</div></div>`;
  });
  const ticks = scale.ticks.map((tick) => html`<text x="${scale.at(tick)}%" y="14">${tick}</text>`);
  return html`<figure><ul class="legend">${keys}</ul>${rows}
<div class="group"><span></span><div class="bar"><svg aria-hidden="true">${ticks}</svg></div></div></figure>`;
}

function renderBar(value: Estimate, name: string, place: number, { ticks, at }: Scale): Markup {
  const [start, end] = [at(0), at(value.mean)].sort((a, b) => a - b);
  const grid = ticks.map((tick) => html`<line class="grid" x1="${at(tick)}%" x2="${at(tick)}%" y2="100%"/>`);
  return html`<div class="bar series-${place % COLOURS}"><svg role="img">
<title>${name}: ${cellText(value)}, from ${value.count} values</title>${grid}
<rect x="${start}%" width="${end - start}%" y="3" height="12" rx="2"/>
<line class="interval" x1="${at(value.low)}%" x2="${at(value.high)}%" y1="9" y2="9"/>
</svg><span>${figure(value.mean)}</span></div>`;
}

/** Chooses a scale with round steps that covers zero and every interval. */
function scaleFor(values: Estimate[]): Scale {
  const least = Math.min(0, ...values.map(({ low }) => low));
  const most = Math.max(0, ...values.map(({ high }) => high));
  const rough = (most - least || 1) / MOST_STEPS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  const steps = Math.ceil(most / step) - first || MOST_STEPS;
  return {
    ticks: Array.from({ length: steps + 1 }, (_, place) => Number(((first + place) * step).toPrecision(6))),
    at: (value) => Math.round(((value / step - first) / steps) * 10_000) / 100,
  };
}
