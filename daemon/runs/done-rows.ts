import type { ParamValue, Plan } from '../contract/skill-steps.ts';
import type { CommitRecord } from '../skills/replay/run-observer.ts';
import type { RunsDatabase } from './database.ts';
import { defaultsOf, identifier, type RowIdentity, type Usual } from './rows/identity.ts';
import { now, type StoredRun, sentBy } from './run-store.ts';

interface Done {
  run_id: string;
  batch_id?: string;
  version?: number;
  digest: string;
  written?: string;
  writtenKey?: string;
  contents?: string;
  subject: string;
  at: string;
  /** Where its run ended. Two rows that ended on different pages have made different records. */
  url: string;
  completed: boolean;
  shared?: boolean;
  /** It put or patched, and so made no new record. */
  replaced: boolean;
  /** What its last commit was seen to do. */
  effect?: CommitRecord['effect'];
  /** Of one that has not completed. */
  commits?: CommitRecord[];
}

export type Verdict =
  | { state: 'skipped' | 'stopped'; reason: string; done_by: string; url?: string }
  | { state?: undefined; commits?: CommitRecord[] };

type Row = Pick<StoredRun, 'id' | 'skill' | 'version' | 'batch_id'>;

const dayOf = ({ at }: Done) => at.slice(0, 10);
/** A write on the way, such as an upload or a search by POST, does not make a row done. */
const decisive = (commits: CommitRecord[]) =>
  commits.filter(({ state, repeatable }) => state !== 'refused' && !repeatable);
const keyOf = ({ key }: RowIdentity) => [key?.column ?? '', key?.value ?? ''];

/** Which rows each skill has sent. It outlives the runs. */
export class DoneRows {
  constructor(private readonly db: RunsDatabase) {}

  /** The defaults by which the skill's rows are known. A version that changes one must change no row that was sent. */
  usualFor(skill: string, plan: Plan): Usual {
    const name = `defaults of ${skill}`;
    const stored = String(this.db.fact(name) ?? '{}');
    const usual = { ...defaultsOf(plan), ...(this.latest('1', skill) && JSON.parse(stored)) };
    const text = JSON.stringify(usual);
    if (text !== stored) this.db.run('INSERT OR REPLACE INTO facts VALUES (?, ?)', name, text);
    return usual;
  }

  identifier(skill = '', plan: Plan): ReturnType<typeof identifier> {
    return identifier(plan, this.usualFor(skill, plan));
  }

  /** The values of the skill's last rows, but for one run's. */
  latestValues(skill: string, but = ''): Record<string, ParamValue>[] {
    const sql = `SELECT coalesce(runs.record -> 'params', '{}') AS record FROM done_rows JOIN runs ON id = run_id
                 WHERE skill = ? AND run_id != ? ORDER BY done_rows.place DESC LIMIT 100`;
    return this.db.records(sql, skill, but);
  }

  /** Call it before a commit leaves, and at the run's end. */
  note(run: StoredRun): void {
    const { identity, commits } = run.internal;
    if (!identity) return;
    const sent = run.sent ?? sentBy(run);
    const own = commits && decisive(commits);
    if (sent.state === 'nothing' || own?.length === 0)
      return void this.db.run('DELETE FROM done_rows WHERE run_id = ?', run.id);
    // Another run has taken over its commits.
    if (run.done_by) return;
    const { id: run_id, skill, batch_id, version, url = '' } = run;
    const { digest, written, writtenKey, contents, nth, subject, shared } = identity;
    const completed = run.state === 'completed';
    const replaced = Boolean(own?.every(({ request }) => /^(PUT|PATCH) /.test(request)));
    const at = run.ended_at ?? now();
    const done: Done = {
      run_id,
      batch_id,
      version,
      digest,
      written,
      writtenKey,
      contents,
      subject,
      at,
      url,
      completed,
      shared,
      replaced,
      effect: own?.at(-1)?.effect,
    };
    const same = [skill, digest, nth, ...keyOf(identity)];
    if (completed)
      this.db.run(
        'DELETE FROM done_rows WHERE skill = ? AND digest = ? AND nth = ? AND key_column = ? AND key = ?',
        ...same,
      );
    this.db.run(
      'INSERT OR REPLACE INTO done_rows VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[run_id, ...same, subject, url, JSON.stringify(completed ? done : { ...done, commits })],
    );
  }

  /** Whether a row is to run, given what was sent before. `earlier` is the run that its line in a file of results names. */
  judge(row: Row, identity: RowIdentity, { preview = false, earlier = '' } = {}): Verdict {
    const { key, digest, contents, shared, followed } = identity;
    const same = this.sameAs(row, identity, preview);
    if (same?.run_id === row.id) return {};
    if (same && !same.completed) return this.begun(row, same);
    // That run may itself have stopped for the one that began the row.
    const ofEarlier = "run_id IN (?, (SELECT record ->> 'done_by' FROM runs WHERE id = ?))";
    const corrected = !same && earlier && this.latest(ofEarlier, row.skill, earlier, earlier);
    if (corrected && !corrected.completed) {
      const reason = `The run ${corrected.run_id} began to send this row with other values, and the site may have a part of it. Correct that run, so that it goes on from there.`;
      return { state: 'stopped', reason, done_by: corrected.run_id };
    }
    // Like rows are told apart by their keys, where both have one.
    const asWritten = "record ->> 'written' = ? AND coalesce(record ->> 'writtenKey' = ?, 1)";
    const retried =
      !same && this.latest(asWritten, row.skill, `${digest} ${identity.nth}`, key?.value ?? null);
    if (retried && retried.run_id !== row.id) {
      const reason = `It was corrected and sent on ${dayOf(retried)}, by the run ${retried.run_id}.`;
      return { state: retried.completed ? 'skipped' : 'stopped', reason, done_by: retried.run_id };
    }
    const latest = key
      ? this.latest('key_column = ? AND key = ?', row.skill, ...keyOf(identity))
      : same && this.latest('subject = ? AND url = ?', row.skill, same.subject, same.url);
    const isChange = Boolean(key?.finds || latest?.replaced);

    if (!same) {
      if (!latest || isChange || latest.batch_id === row.batch_id) return {};
      const reason = `A row with the key ${key?.value} was sent on ${dayOf(latest)}, with other values. This one was not, since it could make a second record. Change the record on the site, or run the row again on purpose.`;
      return { state: 'stopped', reason, done_by: latest.run_id, url: latest.url || undefined };
    }
    if (contents && same.contents && contents !== same.contents) {
      if (isChange) return {};
      const reason = `It was done on ${dayOf(same)}, and its file has changed since. It was not sent again, since that could make a second record. Change the record on the site, or run the row again on purpose.`;
      return { state: 'stopped', reason, done_by: same.run_id, url: same.url || undefined };
    }
    const skip = (more = '', state: 'skipped' | 'stopped' = 'skipped'): Verdict => ({
      state,
      reason: `It was done on ${dayOf(same)}.${more}`,
      done_by: same.run_id,
      url: same.url || undefined,
    });
    if (!latest || latest.digest === digest || followed || latest.effect === 'added') return skip();
    // Other values have gone to its record since, and it is the file's last word on that record.
    if (key) return isChange ? {} : skip();
    // A file with several rows for one record may add each of them to it, and then none has undone another.
    const isShared = shared || same.shared || latest.shared;
    if (isChange || (latest.effect === 'replaced' && !isShared)) return {};
    const since =
      ' Other values have been sent to the same place since. If they replaced these, name a key column.';
    return skip(since, isShared ? 'skipped' : 'stopped');
  }

  /** Once, for the runs of a release that kept no such memory. */
  catchUp(planOf: (run: StoredRun) => Plan | undefined): void {
    if (!this.db.fact('done_rows_lacking')) return;
    const identifiers = new Map<string, ReturnType<typeof identifier> | undefined>();
    const like = new Map<string, number>();
    const sql = `SELECT place, record FROM runs WHERE place > ? AND record ->> 'kind' = 'skill'
                 AND coalesce(record ->> '$.sent.state', iif(state = 'completed', '', 'nothing')) != 'nothing'
                 ORDER BY place LIMIT 1000`;
    const noteOld = (run: StoredRun) => {
      const version = `${run.skill} ${run.version}`;
      const plan = identifiers.has(version) ? undefined : planOf(run);
      if (!identifiers.has(version)) identifiers.set(version, plan && this.identifier(run.skill, plan));
      const identity = identifiers.get(version)?.(run.params ?? {});
      if (!identity) return;
      const values = `${run.batch_id ?? run.id} ${identity.digest}`;
      identity.nth = (like.get(values) ?? 0) + 1;
      like.set(values, identity.nth);
      identity.shared = run.batch_id !== undefined;
      // So that to resolve it corrects this memory too.
      if (run.state !== 'completed')
        this.db.run(
          "UPDATE runs SET record = json_set(record, '$.internal.identity', json(?)) WHERE id = ?",
          JSON.stringify(identity),
          run.id,
        );
      this.note({ ...run, sent: run.sent ?? { state: 'committed', commits: 1 }, internal: { identity } });
    };
    this.db.durably(() => {
      for (let after: number | undefined = 0; after !== undefined; ) {
        const page: { place: number; record: string }[] = this.db.rows(sql, after);
        for (const { record } of page) noteOld(JSON.parse(record));
        after = page.at(-1)?.place;
      }
      this.db.run("DELETE FROM facts WHERE name = 'done_rows_lacking'");
    });
  }

  private begun(row: Row, earlier: Done): Verdict {
    const { commits = [], run_id, version } = earlier;
    const own = decisive(commits);
    const isKnown = own.length > 0 && own.every(({ state }) => state === 'taken');
    if (isKnown && version === row.version) return { commits };
    const reason = `The run ${run_id} began to send this row on ${dayOf(earlier)}, and the site may have it. Resolve or retry that run, or run this row again on purpose.`;
    return { state: 'stopped', reason, done_by: run_id };
  }

  /** A row that was done with no key, or under another, becomes this one's. */
  private sameAs({ skill }: Row, identity: RowIdentity, preview: boolean): Done | undefined {
    const { digest, nth } = identity;
    const [column, key] = keyOf(identity);
    const same = this.latest(
      'digest = ? AND key_column = ? AND key = ? AND nth = ?',
      skill,
      digest,
      column,
      key,
      nth,
    );
    if (same) return same;
    const other = this.latest(
      'digest = ? AND (key_column < ? OR key_column > ?)',
      skill,
      digest,
      column,
      column,
    );
    if (other && !preview)
      this.db.run(
        'UPDATE done_rows SET key_column = ?, key = ?, nth = ? WHERE run_id = ?',
        column,
        key,
        nth,
        other.run_id,
      );
    return other;
  }

  private latest(condition: string, ...values: unknown[]): Done | undefined {
    const sql = `SELECT record FROM done_rows WHERE skill = ? AND ${condition} ORDER BY place DESC LIMIT 1`;
    return this.db.records<Done>(sql, ...values)[0];
  }
}
