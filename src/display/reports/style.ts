export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f8f7f4, #131417);
  --panel: light-dark(#fff, #1b1d21);
  --ink: light-dark(#1d1f24, #e8e8ea);
  --faint: light-dark(#666b76, #9b9fa9);
  --line: light-dark(#e5e3dd, #2d3037);
  --accent: light-dark(#0f766e, #4cc2b4);
}
.good { --tone: light-dark(#17703d, #6ed39a); }
.bad { --tone: light-dark(#b4302a, #f5918a); }
.warning { --tone: light-dark(#8a5a00, #ebbb5c); }
.plain { --tone: var(--faint); }
.series-0 { --tone: light-dark(#2aa598, #2f9e92); }
.series-1 { --tone: light-dark(#efb04f, #c08a35); }
.series-2 { --tone: light-dark(#8b9fe8, #6c7fcb); }
.series-3 { --tone: light-dark(#e28fae, #b8668a); }
.series-4 { --tone: light-dark(#b0b5bd, #727883); }

* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 Inter, system-ui, sans-serif; }
main { max-width: 68rem; margin: auto; padding: 3rem 1.25rem 5rem; overflow-wrap: anywhere; }
header { margin-bottom: 1.75rem; }
header p { margin: 0; }
h1 { margin: .2rem 0; font-size: 2rem; line-height: 1.2; letter-spacing: -.02em; }
h2 { margin: 2.5rem 0 .75rem; font-size: 1.1rem; letter-spacing: -.01em; }
small, .note { font-size: .8rem; }
.note, .notice { white-space: pre-line; }
small, .note, .faint, dt, output { color: var(--faint); }
table, strong, .bar, output { font-variant-numeric: tabular-nums; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
.brand { color: var(--accent); font-weight: 650; }
.panel { background: var(--panel); border: 1px solid var(--line); border-radius: 10px; overflow-x: auto; }
.notice { padding: .6rem 1rem; border-radius: 8px; background: light-dark(#fdf0cf, #332b18); font-size: .9rem; }

.headlines { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: .75rem; }
.headlines .panel { display: grid; align-content: start; padding: 1rem 1.1rem; }
.headlines span { font-size: .85rem; font-weight: 550; }
.headlines strong { font-size: 2rem; font-weight: 650; line-height: 1.3; letter-spacing: -.02em; }
.headlines strong small { display: block; font-weight: 400; line-height: 1.5; letter-spacing: 0; }

table { width: 100%; border-collapse: collapse; white-space: nowrap; }
th, td { padding: .55rem 1rem; text-align: right; font-weight: 400; vertical-align: baseline; }
th:first-child { text-align: left; white-space: normal; overflow-wrap: normal; font-weight: 550; }
thead th { color: var(--faint); font-size: .8rem; font-weight: 550; }
tbody tr, .row + .row { border-top: 1px solid var(--line); }
td small { display: block; font-size: .72rem; }

figure { margin: 1rem 1.25rem .5rem; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1.25rem; margin: 0 0 1rem; padding: 0; list-style: none; font-size: .85rem; }
.legend li::before { content: ""; display: inline-block; width: .7em; height: .7em; margin-right: .45em; border-radius: 2px; background: var(--tone); }
.group { display: grid; grid-template-columns: min(11rem, 28%) 1fr; gap: 1rem; align-items: center; margin-bottom: .75rem; }
.bar { display: grid; grid-template-columns: 1fr 3.5rem; font-size: .8rem; line-height: 18px; text-align: right; }
svg { width: 100%; height: 18px; overflow: visible; }
rect { fill: var(--tone); }
text { fill: var(--faint); text-anchor: middle; font-size: .75rem; }
.grid { stroke: var(--line); }
.interval { stroke: var(--ink); stroke-width: 1.5; stroke-linecap: round; opacity: .75; }

dl { display: grid; grid-template-columns: min(11rem, 32%) 1fr; gap: .3rem 1rem; margin: 0; font-size: .9rem; }
dd { margin: 0; white-space: pre-wrap; }
.settings { padding: 1rem 1.25rem; }

search { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; padding: .5rem 0 .75rem; background: var(--page); }
input, select { max-width: 100%; padding: .45rem .7rem; border: 1px solid var(--line); border-radius: 8px; background: var(--panel); color: inherit; font: inherit; }
input { flex: 1 12rem; }
output { min-width: 6rem; font-size: .85rem; text-align: right; }
summary { cursor: pointer; }
.row > summary { display: grid; grid-template-columns: 6.5rem 1fr auto; gap: 1rem; align-items: baseline; padding: .7rem 1.25rem; }
.row > summary:hover, .row[open] > summary, pre { background: color-mix(in srgb, var(--ink) 4%, transparent); }
.row > div { padding: .9rem 1.25rem 1.1rem; }
.row details { margin-top: .6rem; font-size: .9rem; }
.row details summary { color: var(--accent); }
.gist { display: grid; }
.gist > * { overflow: hidden; text-overflow: ellipsis; }
.gist .faint { font-size: .9rem; white-space: nowrap; }
.status { justify-self: start; color: var(--tone); background: color-mix(in srgb, var(--tone) 12%, transparent); padding: .1rem .6rem; border-radius: 1rem; font-size: .78rem; font-weight: 550; }
pre { max-height: 28rem; margin: .5rem 0 0; padding: .9rem; border-radius: 8px; overflow: auto; font: .8rem/1.6 ui-monospace, monospace; white-space: pre-wrap; }
@media (max-width: 40rem) { .row > summary { grid-template-columns: 1fr; gap: .25rem; } }
`;
