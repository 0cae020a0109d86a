import type { Drawn, DrawnRow } from '../extract-types.ts';

type Cells = DrawnRow['cells'];

/** Cells that are drawn in both agree. */
function isSameRow(a: Cells, b: Cells): boolean {
  const shared = Object.keys(a).filter((key) => key in b);
  return shared.length > 0 && shared.every((key) => a[key] === b[key]);
}

/** The rows of one page, put together from the stretches that are drawn as it scrolls down. */
export class DrawnRows {
  private readonly byPosition = new Map<number, Cells>();
  /** A list that guesses its rows' heights moves them as it learns better. */
  private shift = 0;
  private lowest = Number.NEGATIVE_INFINITY;

  get size(): number {
    return this.byPosition.size;
  }

  get all(): Cells[] {
    return [...this.byPosition].sort(([a], [b]) => a - b).map(([, cells]) => cells);
  }

  /** Whether no row can lie between those that were read and these. */
  adjoins({ rows, numbered }: Drawn): boolean {
    const [first] = rows;
    if (!first || !this.size) return true;
    if (numbered) return first.position <= this.lowest + 1;
    return this.placeOf(rows) !== undefined || first.position + this.shift <= this.lowest;
  }

  add({ rows, numbered, width }: Drawn): void {
    const [first] = rows;
    if (!first) return;
    if (!numbered) this.shift = (this.placeOf(rows) ?? first.position + this.shift) - first.position;
    const placed = new Map(rows.map(({ position, cells }) => [this.shifted(position), cells]));
    const [top, bottom] = [this.shifted(first.position), this.shifted(rows.at(-1)?.position ?? 0)];
    // What is drawn now replaces what was read in its stretch.
    for (const position of numbered ? [] : this.byPosition.keys())
      if (position >= top && position <= bottom && !placed.has(position)) this.byPosition.delete(position);
    for (const [position, cells] of placed)
      this.byPosition.set(position, { ...(width && this.byPosition.get(position)), ...cells });
    this.lowest = Math.max(this.lowest, bottom);
  }

  /** Positions have a fraction for cards that stand side by side, and must stay equal as keys. */
  private shifted(position: number): number {
    return Math.round((position + this.shift) * 100_000) / 100_000;
  }

  /** Where the first of these rows was read before. Of equal rows it is the nearest, and a far one is another row. */
  private placeOf(rows: DrawnRow[]): number | undefined {
    const [first, last] = [rows[0], rows.at(-1)];
    if (!first || !last) return undefined;
    const distance = (position: number) => Math.abs(position - this.shifted(first.position));
    const near = [...this.byPosition].filter(
      ([position, cells]) =>
        distance(position) <= last.position - first.position && isSameRow(cells, first.cells),
    );
    return near.map(([position]) => position).sort((a, b) => distance(a) - distance(b))[0];
  }
}
