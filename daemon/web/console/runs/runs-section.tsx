import { Pause, Pencil, Play, Plus, Trash2, Webhook, Zap } from 'lucide';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Schedule } from '../../../contract/runs.ts';
import type { SkillVersion } from '../../../contract/skills.ts';
import { conifer } from '../account.ts';
import { plural } from '../format.ts';
import { useResource } from '../hooks/resource.ts';
import { href } from '../hooks/route.ts';
import { ListPanel, Row } from '../identity/list-panel.tsx';
import { Button } from '../ui/button.tsx';
import { confirmThen, openDialog } from '../ui/dialog.tsx';
import { Chip } from '../ui/states.tsx';
import { NeedsYou } from './attention.tsx';
import { BatchCard, BatchPage } from './batch-card.tsx';
import { NewBatch, NewWebhook, ScheduleDialog } from './dialogs.tsx';
import { RunRow } from './run-list.tsx';
import { RunPage } from './run-page.tsx';

const REFRESH_MS = 3000;
const PAGE = 20;

export function RunsSection({ computer, item }: { computer: string; item?: string }) {
  if (item?.startsWith('batch-')) return <BatchPage computer={computer} id={item.slice('batch-'.length)} />;
  if (item) return <RunPage key={item} computer={computer} id={item} />;
  return (
    <>
      <Needs computer={computer} />
      <BatchList computer={computer} />
      <LatestRuns computer={computer} />
      <ScheduleList computer={computer} />
      <WebhookList computer={computer} />
    </>
  );
}

function NewButton({
  computer,
  label,
  dialog,
}: {
  computer: string;
  label: string;
  dialog(skills: SkillVersion[]): VNode;
}) {
  const open = async () => openDialog(dialog(await runnableOf(computer)));
  return <Button label={label} icon={Plus} tone="quiet" onPress={open} />;
}

function Needs({ computer }: { computer: string }) {
  const { value = [] } = useResource(
    (signal) => conifer.computer(computer).runs.attention({ signal }),
    [computer],
    REFRESH_MS,
  );
  return <NeedsYou needs={value.map((need) => ({ ...need, computer }))} />;
}

function BatchList({ computer }: { computer: string }) {
  const [all, showAll] = useState(false);
  const batches = useResource(
    (signal) => conifer.computer(computer).batches.list({ signal }),
    [computer],
    REFRESH_MS,
  );
  const value = batches.value?.filter(({ ended_at }, index) => all || !ended_at || index < 4);
  const action = (
    <div class="row">
      {value?.length !== batches.value?.length && (
        <Button label="Show older batches" tone="quiet" onPress={() => showAll(true)} />
      )}
      <NewButton
        computer={computer}
        label="New batch"
        dialog={(skills) => <NewBatch computer={computer} skills={skills} />}
      />
    </div>
  );
  return (
    <ListPanel
      title="Batches"
      action={action}
      from={{ ...batches, value }}
      none="A batch runs a skill for each row of a spreadsheet."
    >
      {(batch) => (
        <li key={batch.id}>
          <BatchCard computer={computer} batch={batch} />
        </li>
      )}
    </ListPanel>
  );
}

function LatestRuns({ computer }: { computer: string }) {
  const [limit, setLimit] = useState(PAGE);
  const runs = useResource(
    (signal) => conifer.computer(computer).runs.list({ limit }, { signal }),
    [computer, limit],
    REFRESH_MS,
  );
  const more = runs.value?.length === limit && limit < 1000 && (
    <Button label="Show older runs" tone="quiet" onPress={() => setLimit(Math.min(1000, limit * 5))} />
  );
  return (
    <ListPanel
      title="Latest runs"
      action={more}
      from={runs}
      none="Runs of skills, agents' turns and MCP clients' work show here, each with its trace."
    >
      {(run) => <RunRow key={run.id} computer={computer} run={run} />}
    </ListPanel>
  );
}

const runnableOf = async (computer: string) =>
  (await conifer.computer(computer).skills.list()).filter(({ runnable }) => runnable);

function describeSchedule({ run, batch, in_words, next_at, time_zone }: Schedule): string {
  const rows = batch?.filename ?? Object.values(batch?.source ?? {})[0] ?? 'each row';
  const what = run ? ('goal' in run ? run.goal.slice(0, 200) : run.skill) : `${batch?.skill} for ${rows}`;
  const next =
    next_at &&
    `next ${new Date(next_at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}`;
  return [what, `${in_words} (${time_zone})`, next].filter(Boolean).join(' · ');
}

function ScheduleRow({ computer, schedule }: { computer: string; schedule: Schedule }) {
  const { schedules } = conifer.computer(computer);
  const { name, paused, result } = schedule;
  const edit = async () =>
    openDialog(
      <ScheduleDialog computer={computer} skills={await runnableOf(computer)} schedule={schedule} />,
    );
  const remove = () =>
    confirmThen(`Delete the schedule ${name}?`, 'What it has started goes on.', 'Delete', () =>
      schedules.delete(name),
    );
  return (
    <li class="need">
      <div>
        <b>{name}</b> {paused && <Chip tone="amber" text="Paused" />}
        <p class="soft">{describeSchedule(schedule)}</p>
        {result && (
          <a
            class={result.ok ? 'soft' : 'failed'}
            href={href(computer, 'runs', result.run_id ?? `batch-${result.batch_id}`)}
          >
            Last time: {result.text}
          </a>
        )}
      </div>
      <div class="row">
        <Button label={`Run ${name} now`} icon={Zap} square onPress={() => schedules.runNow(name)} />
        <Button
          label={`${paused ? 'Resume' : 'Pause'} ${name}`}
          icon={paused ? Play : Pause}
          square
          onPress={() => schedules.edit(name, { paused: !paused })}
        />
        <Button label={`Change ${name}`} icon={Pencil} square onPress={edit} />
        <Button label={`Delete ${name}`} icon={Trash2} square onPress={remove} />
      </div>
    </li>
  );
}

function ScheduleList({ computer }: { computer: string }) {
  const { schedules } = conifer.computer(computer);
  const all = useResource((signal) => schedules.list({ signal }), [computer], REFRESH_MS);
  const action = (
    <NewButton
      computer={computer}
      label="New schedule"
      dialog={(skills) => <ScheduleDialog computer={computer} skills={skills} />}
    />
  );
  return (
    <ListPanel
      title="Schedules"
      action={action}
      from={all}
      none="A schedule starts a skill, a batch or a goal at set times."
    >
      {(schedule) => <ScheduleRow key={schedule.name} computer={computer} schedule={schedule} />}
    </ListPanel>
  );
}

function WebhookList({ computer }: { computer: string }) {
  const { webhooks } = conifer.computer(computer);
  const all = useResource((signal) => webhooks.list({ signal }), [computer], REFRESH_MS);
  const remove = (id: string) =>
    confirmThen('Delete this webhook?', 'Its undelivered messages go too.', 'Delete', () =>
      webhooks.delete(id),
    );
  const action = (
    <Button
      label="New webhook"
      icon={Plus}
      tone="quiet"
      onPress={() => openDialog(<NewWebhook computer={computer} />)}
    />
  );
  return (
    <ListPanel
      title="Webhooks"
      action={action}
      from={all}
      none="A webhook tells you when a run ends, asks a question or needs a sign-in."
    >
      {({ id, url, pending, last_error, disabled }) => (
        <Row
          key={id}
          icon={Webhook}
          name={url}
          detail={
            disabled
              ? 'It answered that it is gone, and gets no more messages.'
              : last_error
                ? `${plural(pending, 'message')} undelivered. ${last_error}`
                : ''
          }
        >
          <Button label={`Delete the webhook for ${url}`} icon={Trash2} square onPress={() => remove(id)} />
        </Row>
      )}
    </ListPanel>
  );
}
