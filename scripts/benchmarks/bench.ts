import { cpus } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';

export interface Spread {
  median: number;
  p95: number;
  samples: number;
}

export interface Row {
  work: string;
  baseline: string;
  unit: string;
  conifer: Spread;
  other: Spread;
  /** Conifer's median over the baseline's: lower is better. */
  ratio: number;
  /** The highest ratio that meets the target, if the row has one. */
  target?: number;
}

export interface Heading {
  work: string;
  baseline: string;
  target?: number;
  unit?: string;
}

type Sample = () => Promise<number>;

export function spread(values: number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = (share: number) => sorted[Math.ceil(share * sorted.length) - 1] ?? Number.NaN;
  return { median: rank(0.5), p95: rank(0.95), samples: values.length };
}

/** How many milliseconds `work` takes. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Waits until the host has all but stopped working, so that one sample's aftermath is not charged to the next. */
export async function quiet(): Promise<void> {
  const busyMs = () => cpus().reduce((total, { times }) => total + times.user + times.sys + times.nice, 0);
  for (let tries = 0; tries < 25; tries++) {
    const before = busyMs();
    await delay(200);
    if (busyMs() - before <= 30) return;
  }
}

/** Collects the rows of one run. */
export class Bench {
  readonly rows: Row[] = [];

  /** `scale` multiplies every count of rounds. */
  constructor(private readonly scale: number) {}

  rounds(full: number): number {
    return Math.max(2, Math.round(full * this.scale));
  }

  /** Samples each side in turn, swapping who goes first. A first round warms both and is not counted. */
  async interleave<Side extends string>(
    rounds: number,
    sides: Record<Side, Sample>,
  ): Promise<Record<Side, number[]>> {
    const entries = Object.entries<Sample>(sides).map(([name, sample]) => ({
      name,
      sample,
      values: [] as number[],
    }));
    for (let round = 0; round <= this.rounds(rounds); round++) {
      for (const { sample, values } of round % 2 ? entries : entries.toReversed()) {
        const value = await sample();
        if (round) values.push(value);
      }
    }
    return Object.fromEntries(entries.map(({ name, values }) => [name, values])) as Record<Side, number[]>;
  }

  async compare(heading: Heading, rounds: number, sides: { conifer: Sample; other: Sample }): Promise<void> {
    const { conifer, other } = await this.interleave(rounds, sides);
    this.add(heading, conifer, other);
  }

  add({ unit = 'ms', ...heading }: Heading, ours: number[], theirs: number[]): void {
    const [conifer, other] = [spread(ours), spread(theirs)];
    const ratio = conifer.median / other.median;
    this.rows.push({ ...heading, unit, conifer, other, ratio });
    process.stderr.write(`  ${heading.work}: ${conifer.median.toFixed(2)} ${unit}, ${ratio.toFixed(2)}×\n`);
  }
}
