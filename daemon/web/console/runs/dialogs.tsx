import { useState } from 'preact/hooks';
import type { Run, Schedule } from '../../../contract/runs.ts';
import type { SkillVersion } from '../../../contract/skills.ts';
import { conifer } from '../account.ts';
import { goWhenLoaded } from '../hooks/route.ts';
import { Dialog, type Fields, openDialog } from '../ui/dialog.tsx';
import { Checkbox, Copyable, Field, TextArea } from '../ui/fields.tsx';
import { BatchFields, batchFrom, Picker, useDraft } from './batch-form.tsx';

interface Props {
  computer: string;
  skills: SkillVersion[];
}

const optionsOf = (skills: SkillVersion[]) => skills.map(({ name }) => [name]);

export function NewBatch({ computer, skills }: Props) {
  const { draft, change } = useDraft({ skill: skills[0]?.name });
  const start = async (field: Fields) => {
    if (!draft.skill) throw new Error('There is no active skill yet. Teach one, and activate it.');
    if (draft.content === undefined && !draft.source) throw new Error('Say where the rows come from.');
    const { id } = await conifer.computer(computer).batches.start(batchFrom(draft, field));
    await goWhenLoaded(computer, 'runs', `batch-${id}`);
  };
  return (
    <Dialog
      title="New batch"
      intro="It runs a skill for each row. Every row is checked first."
      action="Start"
      onSubmit={start}
    >
      <Picker
        label="Skill"
        value={draft.skill}
        options={optionsOf(skills)}
        onPick={(skill) => change({ skill, columns: undefined })}
      />
      <BatchFields computer={computer} skills={skills} draft={draft} change={change} />
    </Dialog>
  );
}

function ValueFields({ skill, values = {} }: { skill?: SkillVersion; values?: Run['params'] }) {
  return (
    <>
      {Object.entries(skill?.params ?? {}).map(([name, { optional, default: usual, description }]) => {
        const value = `${values[name] ?? ''}`;
        const Input = value.includes('\n') ? TextArea : Field;
        const placeholder = usual === undefined ? optional && 'Optional' : `${usual}`;
        return (
          <Input
            key={`${skill?.name} ${name}`}
            label={name}
            name={`value-${name}`}
            defaultValue={value}
            hint={description}
            placeholder={placeholder || undefined}
          />
        );
      })}
    </>
  );
}

/** What was typed where it differs from `before`, so that a list that was left alone stays a list. */
const changedIn = (field: Fields, skill?: SkillVersion, before: Run['params'] = {}) =>
  Object.fromEntries(
    Object.keys(skill?.params ?? {}).flatMap((name) =>
      field(`value-${name}`) === `${before[name] ?? ''}` ? [] : [[name, field(`value-${name}`)]],
    ),
  );

export function CorrectRun({ computer, run, skill }: { computer: string; run: Run; skill: SkillVersion }) {
  const retry = (field: Fields) =>
    conifer
      .computer(computer)
      .runs.retry(run.id, { params: changedIn(field, skill, run.params), again: Boolean(field('again')) });
  return (
    <Dialog
      title={run.row ? `Correct line ${run.row}` : 'Correct and run again'}
      intro={run.reason}
      action="Run it"
      onSubmit={retry}
    >
      {run.sent?.state === 'committed' && (
        <p class="callout amber">
          The site has a part of it, with the values as they were. It goes on after that part.
        </p>
      )}
      <ValueFields skill={skill} values={run.params} />
      {run.done_by && <Checkbox name="again" label="Run it although an earlier run has sent it" />}
    </Dialog>
  );
}

const KINDS = [
  ['once', 'A skill, once'],
  ['batch', 'A skill, for each row of a file'],
  ['goal', 'A goal for the agent'],
];

export function ScheduleDialog({ computer, skills, schedule }: Props & { schedule?: Schedule }) {
  const { schedules } = conifer.computer(computer);
  const single = schedule?.run && 'skill' in schedule.run ? schedule.run : undefined;
  const goal = schedule?.run && 'goal' in schedule.run ? schedule.run : undefined;
  const [kind, setKind] = useState(schedule?.batch ? 'batch' : goal || !skills.length ? 'goal' : 'once');
  const { draft, change } = useDraft(schedule?.batch ?? { skill: single?.skill ?? skills[0]?.name });
  const skill = skills.find(({ name }) => name === draft.skill);
  const stored =
    schedule?.batch && !schedule.batch.source ? (schedule.batch.filename ?? 'a file') : undefined;
  const runOf = (field: Fields) => {
    if (kind === 'goal') return { ...goal, goal: field('goal') };
    const kept = single?.skill === draft.skill ? single : undefined;
    const values = Object.entries({ ...kept?.params, ...changedIn(field, skill, kept?.params) });
    return {
      ...kept,
      skill: draft.skill ?? '',
      params: Object.fromEntries(values.filter(([, value]) => value !== '')),
    };
  };
  const save = async (field: Fields) => {
    const timing = { cron: field('cron'), time_zone: field('zone') };
    if (kind === 'batch' && draft.content === undefined && !draft.source && !stored)
      throw new Error('Say where the rows come from.');
    const work = kind === 'batch' ? { batch: batchFrom(draft, field) } : { run: runOf(field) };
    const { key = null, files = null, sheet = null, columns = null } = draft;
    const changes = work.batch ? { batch: { ...work.batch, key, files, sheet, columns } } : work;
    if (schedule) return schedules.edit(schedule.name, { ...timing, ...changes });
    if ((await schedules.list()).some(({ name }) => name === field('name')))
      throw new Error('A schedule has that name. Choose another, or change that one.');
    return schedules.set(field('name'), { ...timing, ...work });
  };
  return (
    <Dialog
      title={schedule ? `Change ${schedule.name}` : 'New schedule'}
      intro={`It starts ${computer} if that is stopped.`}
      action="Save"
      onSubmit={save}
    >
      {!schedule && (
        <Field
          label="Name"
          name="name"
          pattern="[A-Za-z0-9_\-]{1,64}"
          placeholder="nightly"
          required
          autofocus
        />
      )}
      <Field
        label="When"
        name="cron"
        defaultValue={schedule ? (schedule.when ?? schedule.cron) : 'every day at 02:00'}
        hint="Such as “weekdays at 7:30”, “Monday at 6pm” or “every 15 minutes”. A cron line works too."
        required
      />
      <Field
        label="Time zone"
        name="zone"
        defaultValue={schedule?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}
        required
      />
      <Picker label="Run" value={kind} options={KINDS} onPick={setKind} />
      {kind === 'goal' ? (
        <TextArea label="Goal" name="goal" rows={3} defaultValue={goal?.goal} required />
      ) : (
        <Picker
          label="Skill"
          value={draft.skill}
          options={optionsOf(skills)}
          onPick={(name) => change({ skill: name, columns: undefined })}
        />
      )}
      {kind === 'once' && (
        <ValueFields skill={skill} values={single?.skill === draft.skill ? single?.params : undefined} />
      )}
      {kind === 'batch' && (
        <BatchFields computer={computer} skills={skills} draft={draft} change={change} stored={stored} />
      )}
    </Dialog>
  );
}

export function NewWebhook({ computer }: { computer: string }) {
  const add = async (field: Fields) => {
    const { secret } = await conifer.computer(computer).webhooks.add({ url: field('url') });
    openDialog(
      <Dialog
        title="Its secret"
        intro="Messages are signed with it, by the Standard Webhooks scheme. It is shown only now."
      >
        <Copyable text={secret} />
      </Dialog>,
    );
  };
  return (
    <Dialog
      title="New webhook"
      intro="It is told of ended runs, questions and needed sign-ins, and gets their sign-in links."
      action="Add"
      onSubmit={add}
    >
      <Field label="Address" name="url" placeholder="https://example.com/hook" required autofocus />
    </Dialog>
  );
}
