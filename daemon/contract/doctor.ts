/** One line of `conifer doctor`. */
export interface Finding {
  check: string;
  /** `warn`: Conifer runs, with something less. `fail`: no Computer can start. */
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  remedy?: string;
}

/** Work that needs no daemon, but more than a client may load. The CLI gives it to `dist/offline.js`. */
export type OfflineJob = { home: string; config?: string } & (
  | { job: 'doctor'; runtime?: 'bubblewrap' | 'docker'; repair?: boolean; dismiss?: boolean; model?: boolean }
  | { job: 'image'; base?: string; fresh?: boolean; ifMissing?: boolean }
);

export interface OfflineResults {
  doctor: { runtime: string; ok: boolean; findings: Finding[] };
  image: { image: string; built: boolean };
}

export type OfflineAnswer<T> = { result: T } | { error: string };
