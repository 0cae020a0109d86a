import { CalendarClock, Plus, Trash2, Webhook } from 'lucide';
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
import { BatchCard, BatchPage } from './batch-card.tsx';
import { NewBatch, NewSchedule, NewWebhook } from './dialogs.tsx';
import { RunRow } from './run-list.tsx';
import { RunPage } from './run-page.tsx';

const REFRESH_MS = 3000;
const PAGE = 20;

export function RunsSection({ computer, item }: { computer: string; item?: string }) {
  if (item?.startsWith('batch-')) return <BatchPage computer={computer} id={item.slice('batch-'.length)} />;
  if (item) return <RunPage key={item} computer={computer} id={item} />;
  return (
    <>
      <NeedsYou computer={computer} />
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
  const open = async () =>
    openDialog(dialog((await conifer.computer(computer).skills.list()).filter(({ runnable }) => runnable)));
  return <Button label={label} icon={Plus} tone="quiet" onPress={open} />;
}

function NeedsYou({ computer }: { computer: string }) {
  const { runs } = conifer.computer(computer);
  const states = ['waiting_for_sign_in', 'needs_input', 'unknown'] as const;
  const { value: [waiting = [], ...others] = [] } = useResource(
    (signal) => Promise.all(states.map((state) => runs.list({ state }, { signal }))),
    [computer],
    REFRESH_MS,
  );
  const signIns = [...new Set(waiting.flatMap(({ sign_in }) => sign_in ?? []))];
  return (
    <>
      {signIns.map((name) => (
        <div key={name} class="callout amber request" role="status">
          <span>
            A site has signed this Computer out. Waiting:{' '}
            {plural(waiting.filter(({ sign_in }) => sign_in === name).length, 'run')}.
          </span>
          <a class="button primary" href={href(computer, 'sessions', name, 'open')}>
            Sign in
          </a>
        </div>
      ))}
      {others.flat().length > 0 && (
        <ListPanel title="Needs you" from={{ value: others.flat() }} none="">
          {(run) => <RunRow key={run.id} computer={computer} run={run} />}
        </ListPanel>
      )}
    </>
  );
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

function describeSchedule({ run, batch, cron, next_at, time_zone }: Schedule): string {
  const what = run
    ? 'goal' in run
      ? run.goal
      : run.skill
    : `${batch?.skill} for ${batch?.filename ?? 'each row'}`;
  const next =
    next_at &&
    `next ${new Date(next_at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}`;
  return [what, `${cron} ${time_zone}`, next].filter(Boolean).join(' · ');
}

function ScheduleList({ computer }: { computer: string }) {
  const { schedules } = conifer.computer(computer);
  const all = useResource((signal) => schedules.list({ signal }), [computer], REFRESH_MS);
  const remove = (name: string) =>
    confirmThen(`Delete the schedule ${name}?`, 'What it has started goes on.', 'Delete', () =>
      schedules.delete(name),
    );
  const action = (
    <NewButton
      computer={computer}
      label="New schedule"
      dialog={(skills) => <NewSchedule computer={computer} skills={skills} />}
    />
  );
  return (
    <ListPanel
      title="Schedules"
      action={action}
      from={all}
      none="A schedule starts a skill, a batch or a goal at set times."
    >
      {(schedule) => (
        <Row
          key={schedule.name}
          icon={CalendarClock}
          name={schedule.name}
          detail={describeSchedule(schedule)}
        >
          <Button
            label={`Delete ${schedule.name}`}
            icon={Trash2}
            square
            onPress={() => remove(schedule.name)}
          />
        </Row>
      )}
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
      {({ id, url, pending, last_error }) => (
        <Row
          key={id}
          icon={Webhook}
          name={url}
          detail={last_error ? `${plural(pending, 'message')} undelivered. ${last_error}` : ''}
        >
          <Button label={`Delete the webhook for ${url}`} icon={Trash2} square onPress={() => remove(id)} />
        </Row>
      )}
    </ListPanel>
  );
}
