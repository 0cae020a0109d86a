import type { Row, Spread } from './bench.ts';

const figure = (value: number) => String(Number(value.toPrecision(3)));
const pair = ({ median, p95, samples }: Spread, unit: string) =>
  samples > 1 ? `${figure(median)} (${figure(p95)}) ${unit}` : `${figure(median)} ${unit}`;

export const isMet = ({ ratio, target }: Row) => target !== undefined && ratio <= target;

/** The rows as a Markdown table. */
export function table(rows: Row[]): string {
  const lines = rows.map((row) => [
    row.work,
    pair(row.conifer, row.unit),
    row.baseline,
    pair(row.other, row.unit),
    row.ratio.toFixed(2),
    row.target === undefined ? '' : `${figure(row.target)}: ${isMet(row) ? 'met' : '**missed**'}`,
  ]);
  const head = ['Work', 'Conifer, median (p95)', 'Baseline', 'Median (p95)', 'Ratio', 'Target'];
  return [head, head.map(() => '---'), ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** The ratios of the rows that have a target, as bars on a logarithmic scale. */
export function chart(all: Row[]): string {
  const rows = all.filter(({ target }) => target !== undefined);
  const [left, width, step, top] = [400, 460, 20, 56];
  const x = (ratio: number) =>
    (left + (width * Math.log2(Math.min(Math.max(ratio, 1 / 32), 16) * 32)) / 9).toFixed(1);
  const bottom = top + rows.length * step;
  const grid = [1 / 16, 1 / 4, 1, 4, 16].map(
    (ratio) =>
      `<path d="M${x(ratio)} ${top - 4}V${bottom}" stroke="${ratio === 1 ? '#555' : '#ddd'}"/>` +
      `<text x="${x(ratio)}" y="${top - 10}" text-anchor="middle">${ratio < 1 ? `1/${1 / ratio}` : ratio}×</text>`,
  );
  const bars = rows.map((row, index) => {
    const y = top + (index + 0.5) * step;
    const label = row.work.replaceAll('`', '').replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    return (
      `<text x="${left - 10}" y="${y + 4}" text-anchor="end">${label}</text>` +
      `<path d="M${x(1)} ${y}H${x(row.ratio)}" stroke="${isMet(row) ? '#2f7d4f' : '#c2562f'}" stroke-width="11"/>` +
      `<path d="M${x(row.target ?? 1)} ${y - 8}v16" stroke="#111" stroke-width="2"/>`
    );
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="890" height="${bottom + 12}" font-family="sans-serif" font-size="12">`,
    '<title>Conifer over its baselines</title><rect width="100%" height="100%" fill="#fff"/>',
    '<text x="12" y="20" font-weight="bold">Conifer over its baseline. Left is better; the black tick is the target; green meets it.</text>',
    ...grid,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
