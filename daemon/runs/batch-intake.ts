// From a request to stored rows.
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { ConiferError, messageOf } from '../contract/errors.ts';
import { wentWell } from '../contract/run-words.ts';
import type { BatchPreview, StartBatch } from '../contract/runs.ts';
import type { Plan } from '../contract/skill-steps.ts';
import type { StoredBatch } from './batch-store.ts';
import { acceptedPlan, chooseSkill } from './choose-skill.ts';
import type { RunParts } from './parts.ts';
import type { Queue } from './queue.ts';
import type { BatchRow } from './rows/batch-file.ts';
import { withContents } from './rows/contents.ts';
import { type ReadFile, readApart } from './rows/read-apart.ts';
import { openFiles, readSource } from './rows/sources.ts';
import { refuse } from './rows/table.ts';
import type { RunRequests } from './run-requests.ts';
import { digestOf, isOver, keyReused, now, type StoredRun } from './run-store.ts';

const FIRST_ROWS = 5;

type Origin = { key?: string; schedule?: string };
type Settings = Omit<StartBatch, 'content' | 'encoding' | 'secrets'>;
type Rows = AsyncIterable<Pick<BatchRow, 'line' | 'params' | 'problem'>[]>;

export class BatchIntake {
  /** One at a time, so that a repeated key finds the batch that it made. */
  readonly inTurn = pLimit(1);

  constructor(
    private readonly parts: RunParts,
    private readonly queue: Queue,
    private readonly requests: RunRequests,
  ) {}

  async preview(request: StartBatch): Promise<BatchPreview> {
    const { plan, version } = this.choose(request);
    const file = await this.read(request, plan);
    if (!file) throw refuse("Rows that come from a skill can't be shown before it has run. Start a dry run.");
    const first: BatchPreview['first'] = [];
    let done = 0;
    const row = { id: '', batch_id: '', skill: request.skill, version: version.version };
    for await (const page of file.pages()) {
      first.push(...page.slice(0, FIRST_ROWS - first.length).map(({ line, params }) => ({ line, params })));
      if (request.again || file.problems.length) break;
      done += page.filter(
        ({ identity }) => this.parts.doneRows.judge(row, identity, { preview: true }).state === 'skipped',
      ).length;
    }
    const { header, columns, unused, notes, problems, count } = file;
    return { header, columns, unused, rows: count, done, first, notes, problems };
  }

  /** Throws for what is wrong with a request or its rows. */
  async check(request: StartBatch) {
    const chosen = this.choose(request);
    const file = await this.read(request, chosen.plan);
    if (file?.problems.length) throw nothingRun(file);
    return { ...chosen, file };
  }

  start(request: StartBatch, { key, schedule }: Origin = {}): Promise<string> {
    const { content: _content, encoding: _encoding, secrets, ...settings } = request;
    const digest = digestOf(request);
    return this.once(key, digest, async () => {
      const { version, file } = await this.check(request);
      const { source, dry_run } = request;
      const hasSecrets = Object.keys(secrets ?? {}).length > 0;
      const batch: StoredBatch = {
        id: randomUUID(),
        ...settings,
        filename: settings.filename ?? file?.name,
        version: version.version,
        state: 'running',
        rows: 0,
        schedule,
        created_at: now(),
        file: { columns: [], delimiter: ',', outputs: version.outputs, digest, hasSecrets },
        intake: {},
      };
      if (hasSecrets) this.queue.secrets.set(batch.id, secrets);
      if (file) return this.accept(batch, key, file.pages(), factsOf(batch, file));
      const { skill = '', params } = source && 'skill' in source ? source : {};
      const run = this.requests.start({ skill, params, dry_run }, { schedule, givesRows: true });
      const waiting = {
        ...batch,
        intake: { run_id: run.id },
        reason: `It waits for its rows from ${skill}.`,
      };
      this.parts.store.db.durably(() => this.parts.batches.add(waiting, key));
      return batch.id;
    });
  }

  /** A dry run's rows and settings, as a batch that sends. */
  forReal(id: string, secrets: StartBatch['secrets']): Promise<string> {
    const { computer, store, batches } = this.parts;
    const key = `${id} for real`;
    return this.once(key, batches.get(id).file.digest, async () => {
      const dry = batches.get(id);
      if (!dry.dry_run || dry.state !== 'ended' || !dry.rows)
        throw new ConiferError('run-conflict', 'Only a dry run that has ended can be run for real.');
      acceptedPlan(computer, dry);
      const held = secrets ?? this.queue.secrets.get(id);
      if (dry.file.hasSecrets && !held)
        throw refuse("This batch's secrets are no longer held. Give them again.");
      const fresh = { dry_run: undefined, schedule: undefined, ended_at: undefined, dismissed: undefined };
      const batch: StoredBatch = {
        ...dry,
        ...fresh,
        id: randomUUID(),
        state: 'running',
        created_at: now(),
        intake: {},
      };
      if (held) this.queue.secrets.set(batch.id, held);
      async function* rows() {
        for await (const page of store.pagesOf(id))
          yield page.map(
            ({ row: line = 0, params = {}, internal: { cells, identity, problem, earlier } }) => ({
              line,
              params,
              cells,
              identity,
              problem,
              earlier,
            }),
          );
      }
      return this.accept(batch, key, rows(), {});
    });
  }

  /** Takes in the rows of batches whose source has run, and removes what a crash left half stored. */
  catchUp(): Promise<void> {
    const { store, batches } = this.parts;
    return this.inTurn(async () => {
      for (const batch of batches.where("record ->> 'intake' IS NOT NULL")) {
        const run = batch.intake?.run_id ? store.get(batch.intake.run_id) : undefined;
        if (run && !isOver(run)) continue;
        await this.removeRows(batch.id);
        if (run) await this.fillFrom(run, batch);
        else batches.remove(batch.id);
      }
    });
  }

  private once(key: string | undefined, digest: string, make: () => Promise<string>): Promise<string> {
    return this.inTurn(() => {
      const [earlier] = this.parts.batches.where('idempotency_key = ?', key ?? null);
      if (earlier && earlier.file.digest !== digest) throw keyReused();
      return earlier?.id ?? make();
    });
  }

  private async accept(
    batch: StoredBatch,
    key: string | undefined,
    rows: Rows,
    facts: Partial<StoredBatch>,
  ): Promise<string> {
    const { batches, store, computer } = this.parts;
    // The key is set last: until then, a repeated request must not find a batch that may yet be removed.
    batches.add(batch);
    try {
      await this.storeRows(batch, rows);
      store.db.durably(() => {
        store.db.run('UPDATE batches SET idempotency_key = ? WHERE id = ?', key ?? null, batch.id);
        batches.save(batch.id, { ...facts, intake: undefined });
      });
    } catch (error) {
      this.catchUp().catch((err) => computer.log.warn({ err }, 'a batch that was not accepted is left'));
      throw error;
    }
    this.queue.advance();
    return batch.id;
  }

  private async storeRows(
    { id: batch_id, skill, version, dry_run, trial, timeout_ms }: StoredBatch,
    rows: Rows,
  ) {
    const { store } = this.parts;
    for await (const page of rows)
      store.db.together(() => {
        for (const { line: row, params, ...more } of page) {
          const internal = { movable: true, trial, timeout_ms, ...more };
          store.add({
            kind: 'skill',
            state: 'queued',
            skill,
            version,
            params,
            dry_run,
            batch_id,
            row,
            internal,
          });
        }
      });
  }

  private async removeRows(id: string): Promise<void> {
    for await (const _ of this.parts.store.remove(id));
  }

  private async fillFrom(run: StoredRun, batch: StoredBatch): Promise<void> {
    const { computer, batches } = this.parts;
    try {
      if (!wentWell(run.state))
        throw refuse(`${run.skill} gave no rows. ${run.reason ?? `It was ${run.state}.`}`);
      const bytes = await this.rowsIn(run, batch);
      const file = bytes.length ? await this.parse(bytes, acceptedPlan(computer, batch), batch) : undefined;
      if (file?.problems.length) throw nothingRun(file);
      if (file) await this.storeRows(batch, file.pages());
      const { state, reason } = batches.get(batch.id);
      batches.save(batch.id, {
        ...(file && factsOf(batch, file)),
        intake: undefined,
        reason: state === 'paused' ? reason : undefined,
      });
    } catch (error) {
      await this.removeRows(batch.id);
      batches.halt(batch.id, {
        state: 'ended',
        ended_at: now(),
        intake: undefined,
        reason: messageOf(error),
      });
    }
    this.queue.advance();
  }

  /** A run's table as JSON lines, or the file that it downloaded. */
  private async rowsIn(
    { skill, outputs = {}, artifacts = [] }: StoredRun,
    { source }: StoredBatch,
  ): Promise<Uint8Array> {
    const { computer } = this.parts;
    const downloads = artifacts.map((id) => computer.artifacts.get(id));
    const downloadOf = (value: unknown) =>
      downloads.find(({ filename }) => value === `downloads/${filename}`);
    const isTable = (value: unknown) => Array.isArray(value) && value.every((row) => typeof row === 'object');
    const wanted = source && 'output' in source ? source.output : undefined;
    const fitting = Object.entries(outputs).filter(
      ([name, value]) => (wanted ?? name) === name && (isTable(value) || downloadOf(value)),
    );
    const [[, value] = [], other] = fitting;
    if (other)
      throw refuse(`${skill} gives ${fitting.map(([name]) => name).join(' and ')}. Name the output to use.`);
    if (Array.isArray(value)) return Buffer.from(value.map((row) => JSON.stringify(row)).join('\n'));
    const download = downloadOf(value) ?? (!wanted && downloads.length === 1 ? downloads[0] : undefined);
    if (!download) throw refuse(`${skill} gave no table or download${wanted ? ` named ${wanted}` : ''}.`);
    return (await readSource(computer, { artifact: download.id })).bytes;
  }

  private choose(request: StartBatch) {
    const { computer } = this.parts;
    const { plan, version } = chooseSkill(computer, request, true);
    const inVault = computer.vault.listIfUnlocked().map(({ name }) => name);
    const lacking = Object.entries(plan.secrets).find(
      ([name, { vault = name }]) => !request.secrets?.[name] && !inVault.includes(vault),
    );
    if (lacking && plan.format === 1)
      throw refuse(`The secret ${lacking[0]} is missing. Give it, or store it in the vault.`);
    return { plan, version };
  }

  /** Undefined for rows that a skill has yet to give. */
  private async read(request: StartBatch, plan: Plan): Promise<(ReadFile & { name?: string }) | undefined> {
    const { source, content = '', encoding } = request;
    if (source && 'skill' in source) {
      if (Object.keys(this.requests.check({ skill: source.skill, params: source.params }).secrets).length)
        throw refuse("A batch's source is stored, so it takes no secret. Put that in the vault.");
      return undefined;
    }
    const { name, bytes } = source
      ? await readSource(this.parts.computer, source)
      : { name: undefined, bytes: Buffer.from(content, encoding) };
    const file = await this.parse(bytes, plan, request);
    // A file that is read anew may have nothing new in it.
    if (!file.count && !source) file.problems.push('The file has no rows.');
    return { ...file, name };
  }

  private async parse(bytes: Uint8Array, plan: Plan, settings: Settings): Promise<ReadFile> {
    const { columns, ignore, key, sheet, allow_empty, date_order, skip_invalid } = settings;
    const place = settings.files;
    const open = place && (() => openFiles(this.parts.computer, place));
    const files = await open?.();
    files?.close();
    const options = {
      columns,
      ignore,
      key,
      sheet,
      allow_empty,
      date_order,
      skip_invalid,
      fileNames: files?.names,
      usual: this.parts.doneRows.usualFor(settings.skill, plan),
    };
    const file = await readApart(bytes, plan, options);
    if (!open || file.problems.length) return file;
    return { ...file, pages: () => withContents(file.pages(), plan, open) };
  }
}

const nothingRun = ({ problems }: ReadFile) => refuse(`Nothing was run. ${problems.join(' ')}`);

const factsOf = (batch: StoredBatch, { count, format, notes, header, delimiter, columns }: ReadFile) => ({
  rows: count,
  format,
  notes: notes.length ? notes : undefined,
  file: { ...batch.file, columns: header, delimiter, mapping: columns },
});
