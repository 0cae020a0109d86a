import type { Computers } from '../computer/computers.ts';
import type { LoadMeter } from '../computer/load-meter.ts';
import type { Services } from '../computer/services.ts';
import type { Runs } from '../runs/runs.ts';

/** What routes act on. */
export interface Daemon extends Services {
  readonly version: string;
  /** The TCP address. */
  readonly url: string;
  readonly computers: Computers;
  readonly runs: Runs;
  readonly load: LoadMeter;
}
