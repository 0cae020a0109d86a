// The part of a dialog that says where a batch's rows are, and shows how they will be read.
import { useEffect, useState } from 'preact/hooks';
import type { BatchPreview, StartBatch } from '../../../contract/runs.ts';
import type { SkillVersion } from '../../../contract/skills.ts';
import { rowsContent } from '../../../sdk/browser.ts';
import { inPlainWords } from '../../plain-words.ts';
import { conifer } from '../account.ts';
import { plural } from '../format.ts';
import type { Fields } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';

export type BatchDraft = Partial<StartBatch>;

const PLACES = {
  file: 'A file that I choose',
  artifact: "A file among the Computer's artifacts",
  path: "A file on the daemon's host",
  skill: "Another skill's table or download",
};
type Place = keyof typeof PLACES;

interface Props {
  computer: string;
  skills: SkillVersion[];
  draft: BatchDraft;
  change(changes: BatchDraft): void;
  /** The name of the file whose rows a schedule has stored. */
  stored?: string;
}

export function useDraft(first: BatchDraft) {
  const [draft, setDraft] = useState(first);
  return { draft, change: (changes: BatchDraft) => setDraft((before) => ({ ...before, ...changes })) };
}

export function Picker(props: {
  label: string;
  value?: string;
  options: string[][];
  onPick(value: string): void;
}) {
  return (
    <label class="field">
      <span>{props.label}</span>
      <select
        aria-label={props.label}
        value={props.value ?? ''}
        onChange={(event) => props.onPick(event.currentTarget.value)}
      >
        {props.options.map(([value, text = value]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

function Tick({ label, on, onTick }: { label: string; on?: boolean; onTick(on: boolean): void }) {
  return (
    <label class="row checkbox">
      <input type="checkbox" checked={on} onChange={(event) => onTick(event.currentTarget.checked)} /> {label}
    </label>
  );
}

function Text({
  label,
  value,
  hint,
  onText,
}: {
  label: string;
  value?: string;
  hint?: string;
  onText(text: string): void;
}) {
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="text"
        aria-label={label}
        spellcheck={false}
        defaultValue={value}
        onChange={(event) => onText(event.currentTarget.value.trim())}
      />
      {hint && <small>{hint}</small>}
    </label>
  );
}

/** The file is read when it is chosen, so what is shown of it is what runs. */
function FileField(props: {
  label: string;
  accept: string;
  hint: string;
  onFile(file: File): Promise<unknown>;
}) {
  const [problem, setProblem] = useState('');
  const take = (file?: File) => {
    setProblem('');
    if (file)
      props
        .onFile(file)
        .catch((error) =>
          setProblem(
            error instanceof DOMException
              ? `${file.name} has changed or gone. Choose it again.`
              : inPlainWords(error),
          ),
        );
  };
  return (
    <label class="field">
      <span>{props.label}</span>
      <input
        type="file"
        aria-label={props.label}
        accept={props.accept}
        onClick={(event) => (event.currentTarget.value = '')}
        onChange={(event) => take(event.currentTarget.files?.[0])}
      />
      <small class={problem ? 'failed' : undefined}>{problem || props.hint}</small>
    </label>
  );
}

function RowsPlace({ skills, draft, change, stored }: Props) {
  const { source } = draft;
  const [place, setPlace] = useState<Place>(
    (Object.keys(PLACES) as Place[]).find((each) => source && each in source) ?? 'file',
  );
  const from = (rows: BatchDraft) =>
    change({
      content: undefined,
      encoding: undefined,
      filename: undefined,
      source: undefined,
      columns: undefined,
      ...rows,
    });
  const named = (key: string) => (source && key in source ? String(Reflect.get(source, key)) : undefined);
  const pickPlace = (value: string) => {
    setPlace(value as Place);
    from({});
  };
  return (
    <>
      <Picker label="The rows come from" value={place} options={Object.entries(PLACES)} onPick={pickPlace} />
      {place === 'file' && (
        <FileField
          label="Rows"
          accept=".csv,.tsv,.txt,.jsonl,.xlsx"
          hint={
            stored && !draft.content
              ? `It has the rows of ${stored}, unless you choose another file.`
              : 'A workbook (.xlsx), CSV or JSON lines, as it is when you choose it.'
          }
          onFile={async (file) =>
            from({ ...rowsContent(new Uint8Array(await file.arrayBuffer())), filename: file.name })
          }
        />
      )}
      {place === 'artifact' && (
        <Text
          label="Its name"
          value={named('artifact')}
          hint="The newest artifact of that name is read each time."
          onText={(artifact) => from({ source: { artifact } })}
        />
      )}
      {place === 'path' && (
        <Text
          label="Its path"
          value={named('path')}
          hint="It is read anew each time. The config must allow its folder, in runs.folders."
          onText={(path) => from({ source: { path } })}
        />
      )}
      {place === 'skill' && (
        <Picker
          label="The skill that gives them"
          value={named('skill')}
          options={[
            ['', 'Choose one'],
            ...skills.filter(({ outputs }) => outputs.length).map(({ name }) => [name]),
          ]}
          onPick={(skill) => from({ source: skill ? { skill } : undefined })}
        />
      )}
    </>
  );
}

function Preview({ preview, draft, change }: { preview: BatchPreview } & Omit<Props, 'computer' | 'skills'>) {
  const { header, columns, unused, first, rows, done, notes, problems } = preview;
  const names = Object.keys(columns);
  const says = (pattern: RegExp) => problems.some((problem) => pattern.test(problem));
  const empty = [
    ...new Set([
      ...(draft.allow_empty ?? []),
      ...names.filter((name) => says(new RegExp(`\\b${name} is empty. Fill`))),
    ]),
  ];
  const options = header.filter(Boolean).map((column) => [column]);
  return (
    <>
      <div class="rows-preview">
        <table aria-label="The first rows">
          <thead>
            <tr>
              <th>Line</th>
              {names.map((name) => (
                <th key={name}>
                  <Picker
                    label={name}
                    value={columns[name] ?? ''}
                    options={[['', 'No column'], ...options]}
                    onPick={(column) => change({ columns: { ...draft.columns, [name]: column || null } })}
                  />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {first.map(({ line, params }) => (
              <tr key={line}>
                <td class="soft">{line}</td>
                {names.map((name) => (
                  <td key={name}>{`${params[name] ?? ''}`.slice(0, 80)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="soft">
        {plural(rows, 'row')}.{' '}
        {done > 0 && `${done} of them ${done === 1 ? 'was' : 'were'} done before, and will be skipped. `}
        {notes.join(' ')}
      </p>
      {problems.length > 0 && (
        <ul class="callout amber problems">
          {problems.map((problem) => (
            <li key={problem}>{problem}</li>
          ))}
        </ul>
      )}
      {(draft.ignore || says(/ignore/)) && (
        <Tick
          label={`Ignore the columns that are not used: ${unused.join(', ')}`}
          on={Boolean(draft.ignore)}
          onTick={(on) => change({ ignore: on ? unused : undefined })}
        />
      )}
      {empty.map((name) => (
        <Tick
          key={name}
          label={`Allow ${name} to be empty`}
          on={draft.allow_empty?.includes(name)}
          onTick={(on) =>
            change({
              allow_empty: [
                ...(draft.allow_empty ?? []).filter((each) => each !== name),
                ...(on ? [name] : []),
              ],
            })
          }
        />
      ))}
      {(draft.date_order || says(/date order/)) && (
        <Picker
          label="Date order"
          value={draft.date_order}
          options={[
            ['', 'Choose one'],
            ['dmy', 'Day first (dmy)'],
            ['mdy', 'Month first (mdy)'],
          ]}
          onPick={(order) => change({ date_order: (order || undefined) as BatchDraft['date_order'] })}
        />
      )}
      {(draft.skip_invalid || says(/^Line /)) && (
        <Tick
          label="Run the other rows, and leave these to be corrected"
          on={draft.skip_invalid}
          onTick={(skip_invalid) => change({ skip_invalid })}
        />
      )}
      <Picker
        label="The column that says which record a row is"
        value={draft.key}
        options={[['', 'None: a row is known by all its values'], ...options]}
        onPick={(key) => change({ key: key || undefined })}
      />
    </>
  );
}

export function BatchFields(props: Props) {
  const { computer, draft, change } = props;
  const { batches } = conifer.computer(computer);
  const [shown, show] = useState<{ preview?: BatchPreview; problem?: string }>({});
  useEffect(() => {
    const { skill = '', content, source } = draft;
    if (content === undefined && (!source || 'skill' in source)) return show({});
    const end = new AbortController();
    batches.preview({ ...draft, skill }, { signal: end.signal }).then(
      (preview) => show({ preview }),
      (error) => end.signal.aborted || show({ problem: inPlainWords(error) }),
    );
    return () => end.abort();
  }, [draft]);
  const { preview, problem } = shown;
  const files = draft.files && ('path' in draft.files ? draft.files.path : undefined);
  const needsFiles =
    draft.files ||
    (draft.source && 'skill' in draft.source) ||
    preview?.problems.some((each) => /uploads files/.test(each));
  return (
    <>
      <RowsPlace {...props} />
      {problem && <p class="callout amber">{problem}</p>}
      {(draft.sheet || /sheet/.test(problem ?? '')) && (
        <Text label="Sheet" value={draft.sheet} onText={(sheet) => change({ sheet: sheet || undefined })} />
      )}
      {preview && <Preview preview={preview} draft={draft} change={change} />}
      {needsFiles && (
        <div class="pair">
          <FileField
            label="Files to upload"
            accept=".zip"
            hint="A zip file with the files that the rows name."
            onFile={async (file) =>
              change({ files: { artifact: (await batches.upload(file.name, file)).id } })
            }
          />
          <Text
            label="Or their folder on the daemon's host"
            value={files}
            onText={(path) => change({ files: path ? { path } : undefined })}
          />
        </div>
      )}
      <div class="pair">
        <Field label="Rows at once" name="sessions" defaultValue={`${draft.sessions ?? 1}`} />
        <Field
          label="Seconds between rows"
          name="interval"
          defaultValue={`${(draft.interval_ms ?? 0) / 1000}`}
        />
      </div>
      <Tick
        label="Also run the rows that were done before"
        on={draft.again}
        onTick={(again) => change({ again })}
      />
      <Tick
        label="Dry run: go as far as the save, and refuse it"
        on={draft.dry_run}
        onTick={(dry_run) => change({ dry_run })}
      />
    </>
  );
}

/** The draft, with what the dialog's plain fields say. */
export function batchFrom(draft: BatchDraft, field: Fields) {
  const [sessions, seconds] = [field('sessions') || '1', field('interval') || '0'].map((text) =>
    Number(text.replace(',', '.')),
  );
  if (!sessions || !Number.isInteger(sessions) || sessions < 1 || sessions > 16)
    throw new Error('From 1 to 16 rows can run at once.');
  if (seconds === undefined || !(seconds >= 0 && seconds <= 86_400))
    throw new Error('Give the time between rows in seconds, from 0 to 86400.');
  return { ...draft, skill: draft.skill ?? '', sessions, interval_ms: Math.round(seconds * 1000) };
}
