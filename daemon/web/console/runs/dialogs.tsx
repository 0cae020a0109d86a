import type { SkillVersion } from '../../../contract/skills.ts';
import { conifer } from '../account.ts';
import { goWhenLoaded } from '../hooks/route.ts';
import { Dialog, type Fields, openDialog } from '../ui/dialog.tsx';
import { Checkbox, Copyable, Field, Select, TextArea } from '../ui/fields.tsx';

interface Props {
  computer: string;
  skills: SkillVersion[];
}

function RowsField({ required, hint }: { required?: boolean; hint: string }) {
  return (
    <div class="field">
      <label for="field-rows">Rows</label>
      <input id="field-rows" type="file" accept=".csv,.tsv,.txt,.jsonl" required={required} />
      <small>{hint}</small>
    </div>
  );
}

async function batchIn(field: Fields) {
  const file = document.querySelector<HTMLInputElement>('#field-rows')?.files?.[0];
  if (!file) return undefined;
  const content = await file
    .arrayBuffer()
    .then((bytes) => new TextDecoder('utf-8', { fatal: true }).decode(bytes))
    .catch(() =>
      Promise.reject(new Error(`${file.name} is not UTF-8 text. In the spreadsheet, save it as CSV UTF-8.`)),
    );
  return { skill: field('skill'), content, filename: file.name, sessions: Number(field('sessions') || 1) };
}

const options = (skills: SkillVersion[]) => skills.map(({ name }) => <option key={name}>{name}</option>);

export function NewBatch({ computer, skills }: Props) {
  const start = async (field: Fields) => {
    const batch = await batchIn(field);
    if (!batch) throw new Error('Choose a file.');
    const settings = { dry_run: Boolean(field('dry')), interval_ms: Number(field('interval')) * 1000 };
    const { id } = await conifer.computer(computer).batches.start({ ...batch, ...settings });
    await goWhenLoaded(computer, 'runs', `batch-${id}`);
  };
  return (
    <Dialog
      title="New batch"
      intro="It runs a skill for each row. Every row is checked first."
      action="Start"
      onSubmit={start}
    >
      <Select label="Skill" name="skill">
        {options(skills)}
      </Select>
      <RowsField required hint="CSV whose header names the skill's parameters, or JSON lines." />
      <Field label="Rows at once" name="sessions" defaultValue="1" pattern="\d+" />
      <Field label="Seconds between rows" name="interval" defaultValue="0" pattern="\d+" />
      <Checkbox name="dry" label="Dry run: stop each row before anything is sent" />
    </Dialog>
  );
}

export function NewSchedule({ computer, skills }: Props) {
  const set = async (field: Fields) => {
    const [skill, text] = [field('skill'), field('what').trim()];
    const pairs = text
      .split('\n')
      .filter((line) => skill && line.trim())
      .map((line) => /^\s*(\w+)\s*=(.*)$/.exec(line)?.slice(1) ?? [line, '']);
    const batch = skill ? await batchIn(field) : undefined;
    const run = skill ? { skill, params: Object.fromEntries(pairs) } : { goal: text };
    await conifer.computer(computer).schedules.set(field('name'), {
      cron: field('cron'),
      time_zone: field('zone'),
      ...(batch ? { batch } : { run }),
    });
  };
  return (
    <Dialog
      title="New schedule"
      intro={`It starts ${computer} if that is stopped. One of the same name is replaced.`}
      action="Save"
      onSubmit={set}
    >
      <Field
        label="Name"
        name="name"
        pattern="[A-Za-z0-9_\-]{1,64}"
        placeholder="nightly"
        required
        autofocus
      />
      <Field
        label="When"
        name="cron"
        defaultValue="0 2 * * *"
        hint="Minute, hour, day, month and weekday. This is 02:00 each night."
        required
      />
      <Field
        label="Time zone"
        name="zone"
        defaultValue={Intl.DateTimeFormat().resolvedOptions().timeZone}
        required
      />
      <Select label="Run" name="skill">
        {options(skills)}
        <option value="">A goal for the agent</option>
      </Select>
      <TextArea label="Values, or the goal" name="what" rows={2} placeholder="title=Weekly report" />
      <RowsField hint="Optional, in place of values: the skill then runs for each row." />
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
