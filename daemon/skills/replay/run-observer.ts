import type { TraceStep } from '../../contract/runs.ts';
import type { ParamValue } from '../../contract/skill-steps.ts';

/** It holds no secret. */
export type DoneStep = Omit<TraceStep, 'number' | 'picture'>;

/** A record that differs from the run's in these ids, which may yet turn out to be the run's. */
export interface Undecided {
  ids: { name: string; wanted: string; held?: string }[];
  isNamesake: boolean;
  isRestSame: boolean;
}

/** How many records had a run's values, and how many its first, before it sent anything. */
export interface Count {
  undecided?: Undecided[];
  matches: number;
  namesakes: number;
  /** The highest id in their list. */
  newest?: number;
  /** A short hash for each of its records. */
  marks?: string[];
}

/** What another attempt needs to look for a commit on the site. */
export interface SendingContext {
  url: string;
  outputs: Record<string, unknown>;
  ids: Record<string, string[]>;
  changed: string[];
  differed: string[];
  replaced: Record<string, string>;
  counts: Record<string, Count>;
  /** Until then, in ms since 1970, a record that is missing may yet come. Null if the site said that it took it. */
  awaitedUntil: number | null;
  /** Its answer or its page said no, as by asking for a sign-in. */
  wasDenied?: boolean;
}

/** One request of a run that may change the site. It holds no secret. */
export interface CommitRecord {
  /** From 1, through all the attempts of one run. */
  number: number;
  step: number;
  item?: number;
  /** Its method and path. */
  request: string;
  /** It stays `sending` for as long as it is not known what the site made of it. */
  state: 'sending' | 'taken' | 'refused';
  /** It is a write on the way, such as an upload or a draft, which another attempt may make again. */
  repeatable?: boolean;
  context?: SendingContext;
  /** What the read-back showed that it did to its record's older values. */
  effect?: 'added' | 'replaced';
  /** Where the run stood once that step was done. */
  resume?: { url: string; outputs: Record<string, unknown>; hasUnverified?: boolean };
}

/** Whoever keeps the record of a run. */
export interface RunObserver {
  /** The request is in order, and the page is about to be touched. */
  began(run: { version: number; params: Record<string, ParamValue> }): void;
  /** Called just before the request leaves, which it doesn't if this throws, and again whenever more is known. */
  commit(record: CommitRecord): void;
  /** The values of the skill's other runs that have lately sent something. */
  others(): Record<string, ParamValue>[];
  /** `picture` is absent for a window that nobody may see. It must be called at once, if at all. */
  stepped(step: DoneStep, picture?: () => Promise<Buffer | undefined>): void;
}
