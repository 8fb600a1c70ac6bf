import { html, raw } from 'hono/html';
import type { ReportDay } from '../../../shared/contract/history';
import { formatCount, printable } from '../../../shared/format';
import {
  type ClusterReport,
  formatHours,
  periodOf,
  shortfallOf,
  type Table,
  tablesOf,
  totalsOf,
} from './contents';

type Html = ReturnType<typeof html>;

interface Chart {
  title: string;
  tone: 'accent' | 'rogue';
  /** Null where it is not known. */
  value(day: ReportDay): number | null;
  /** Drawn behind it. */
  whole?(day: ReportDay): number;
}

const STYLE = `
:root { color-scheme: light dark; --text: #1b2028; --muted: #5a6472; --line: #d9dee5; --accent: #2f66d0; --rogue: #c62f35; --page: #fff }
@media (prefers-color-scheme: dark) {
  :root { --text: #e4e8ee; --muted: #9aa4b2; --line: #39414d; --accent: #6f9ff5; --rogue: #f2767b; --page: #14171c }
}
body { font: 14px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page); max-width: 1100px; margin: 24px auto; padding: 0 16px }
h1 { font-size: 22px; margin: 0 } h2 { font-size: 14px; margin: 0 0 4px }
.muted { color: var(--muted) } .note { border-left: 3px solid #d89614; padding-left: 10px }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); gap: 24px 32px; margin: 24px 0 }
.pair section, .pair figure { min-width: 0; margin: 0; overflow-x: auto; break-inside: avoid }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: 2px 8px; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap }
th { color: var(--muted); font-weight: 500 } tr > :first-child { text-align: left; padding-left: 0 }
summary { color: var(--accent); cursor: pointer; padding: 4px 0 }
svg { width: 100% } svg text { font-size: 11px; fill: var(--muted) } svg line { stroke: var(--line) }
.whole { fill: var(--line) } .accent { fill: var(--accent) } .rogue { fill: var(--rogue) }`;

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [520, 170, 56, 8, 150];
const ROWS_SHOWN = 10;

function chartsOf({ reaps }: ClusterReport): Chart[] {
  return [
    {
      title: 'Core-hours unused, of those allocated',
      tone: 'accent',
      value: (day) => (day.allocatedCoreHours > 0 ? day.unusedCoreHours : null),
      whole: (day) => day.allocatedCoreHours,
    },
    {
      title: 'GPU-hours unused, of those allocated',
      tone: 'accent',
      value: (day) => (day.allocatedGpuHours > 0 ? day.unusedGpuHours : null),
      whole: (day) => day.allocatedGpuHours,
    },
    {
      title: 'Core-hours held by rogues',
      tone: 'rogue',
      value: (day) => (day.watchedSeconds > 0 ? day.coreHours : null),
    },
    { title: 'Reaps', tone: 'accent', value: (day) => (reaps?.reaps ? day.reaps : null) },
    { title: 'Hours watched', tone: 'accent', value: (day) => day.watchedSeconds / 3600 },
  ];
}

/** The next round figure whose half is round too. */
function topOf(most: number): number {
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= most) ?? 10);
}

function chart(spec: Chart, days: ReportDay[]): Html | null {
  if (days.every((day) => spec.value(day) === null)) return null;
  const top = topOf(Math.max(2, ...days.map((day) => spec.whole?.(day) ?? spec.value(day) ?? 0)));
  const yOf = (value: number): number => BOTTOM - ((BOTTOM - TOP) * value) / top;
  const slot = Math.min(60, (WIDTH - LEFT) / days.length);
  const bars = days.map((day, index) => {
    const [value, whole] = [spec.value(day), spec.whole?.(day)];
    if (value === null) return null;
    const [x, width] = [(LEFT + (index + 0.1) * slot).toFixed(1), (0.8 * slot).toFixed(1)];
    const bar = (tone: string, height: number): Html =>
      html`<rect
        class="${tone}"
        x="${x}"
        width="${width}"
        y="${yOf(height).toFixed(1)}"
        height="${(BOTTOM - yOf(height)).toFixed(1)}"
      />`;
    const label = `${day.day}: ${formatHours(value)}${whole ? ` of ${formatHours(whole)}` : ''}`;
    return html`<g><title>${label}</title>${whole ? bar('whole', whole) : null}${bar(spec.tone, value)}</g>`;
  });
  const grid = [0, top / 2, top].map(
    (value) =>
      html`<line x1="${LEFT}" x2="${WIDTH}" y1="${yOf(value)}" y2="${yOf(value)}" />
        <text x="${LEFT - 6}" y="${yOf(value) + 4}" text-anchor="end"
          >${Number.isInteger(value) ? formatCount(value) : value}</text
        >`,
  );
  const end = Math.max(LEFT + 140, LEFT + slot * days.length);
  return html`<figure>
    <h2>${spec.title}</h2>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${spec.title}, by day">
      ${grid}${bars}
      <text x="${LEFT}" y="${HEIGHT - 4}">${days[0]?.day}</text>
      <text x="${end}" y="${HEIGHT - 4}" text-anchor="end">${days.length > 1 ? days.at(-1)?.day : null}</text>
    </svg>
  </figure>`;
}

function table({ title, columns, rows }: Table, shown: number): Html {
  const grid = (some: string[][]): Html =>
    html`<table>
      <tr>
        ${columns.map(({ heading }) => html`<th>${heading}</th>`)}
      </tr>
      ${some.map(
        (row) =>
          html`<tr>
            ${row.map((cell) => html`<td>${printable(cell)}</td>`)}
          </tr>`,
      )}
    </table>`;
  const rest = rows.slice(shown);
  return html`<section>
    <h2>${title}</h2>
    ${grid(rows.slice(0, shown))}
    ${
      rest.length > 0
        ? html`<details>
            <summary>${formatCount(rest.length)} more</summary>
            ${grid(rest)}
          </details>`
        : null
    }
  </section>`;
}

function article(report: ClusterReport): Html {
  const tables = tablesOf(report);
  return html`<article>
    <h1>${printable(report.cluster)}</h1>
    <p class="muted">${periodOf(report)}</p>
    ${shortfallOf(report).map((note) => html`<p class="note">${note}.</p>`)}
    <ul>
      ${totalsOf(report).map((line) => html`<li>${line}</li>`)}
    </ul>
    <div class="pair">${chartsOf(report).map((spec) => chart(spec, report.trend ?? []))}</div>
    <div class="pair">
      ${tables.filter(({ name }) => name !== 'day').map((each) => table(each, ROWS_SHOWN))}
    </div>
    <div class="pair">
      ${tables.filter(({ name }) => name === 'day').map((each) => table({ ...each, rows: each.rows.toReversed() }, ROWS_SHOWN))}
    </div>
  </article>`;
}

/** One file with no script, which fetches nothing. */
export async function reportPage(reports: ClusterReport[]): Promise<string> {
  const page = await html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>Rackwarden report</title>
        ${raw(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <main>${reports.map(article)}</main>
      </body>
    </html>`;
  return page.toString();
}
