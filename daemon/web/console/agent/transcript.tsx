import {
  Ban,
  CircleAlert,
  CircleCheck,
  FileBox,
  FileText,
  MessageCircleQuestion,
  MousePointer2,
  SquareTerminal,
  Workflow,
  Wrench,
} from 'lucide';
import type { Activity, AgentEvent, TerminalReason, TurnResult } from '../../../contract/agent.ts';
import { conifer } from '../account.ts';
import { duration, plural } from '../format.ts';
import { href } from '../hooks/route.ts';
import { save } from '../save.ts';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { ChangeList } from './change-list.tsx';

const ACTIVITY_ICONS = {
  browser: MousePointer2,
  command: SquareTerminal,
  file: FileText,
  skill: Workflow,
  tool: Wrench,
};

const ENDINGS: Record<TerminalReason, string> = {
  completed: 'Done',
  needs_input: 'A question for you',
  canceled: 'Canceled',
  budget: 'Its budget ran out',
  timeout: 'Its time ran out',
  incomplete: 'Not finished',
  unconfirmed: 'Not every change went through',
  failed: 'Failed',
  error: 'Failed',
  storage_exhausted: 'The disk is full',
  coordinator_restarted: 'The daemon restarted',
};

export function Transcript({ computer, events }: { computer: string; events: AgentEvent[] }) {
  // An activity is told when it starts and again when it ends, and keeps its first place.
  const entries = new Map<string, AgentEvent>();
  for (const event of events) {
    const key = event.type === 'activity' ? event.payload.activity_id : event.event_id;
    entries.set(`${event.turn_id} ${key}`, event);
  }
  return (
    <>
      {events[0]?.type !== 'input' && <p class="aside">Earlier events are left out.</p>}
      {[...entries].map(([key, event]) => (
        <Entry key={key} computer={computer} event={event} />
      ))}
    </>
  );
}

function Entry({ computer, event }: { computer: string; event: AgentEvent }) {
  switch (event.type) {
    case 'input':
      return <p class="said">{event.payload.text}</p>;
    case 'progress':
      return <p class="thought">{event.payload.text}</p>;
    case 'activity':
      return <Step {...event.payload} />;
    case 'controller_changed':
      return (
        <p class="aside">
          {event.controller === 'human' ? 'A person took control' : 'Control was handed back'}
        </p>
      );
    case 'status':
      return event.payload.state === 'canceled' ? <p class="aside">The question was withdrawn</p> : null;
    case 'result':
      return <Result computer={computer} result={event.payload} />;
    default:
      return null;
  }
}

const REASONS: Record<string, string> = {
  'stale-ref': 'the page had changed',
  'element-not-found': 'not found on the page',
  'ambiguous-target': 'several things fit',
  'target-covered': 'something lay over it',
  'target-not-ready': 'it was not ready',
  'change-not-made': 'a change was not sent',
  'page-timeout': 'the page took too long',
};

function Step({ kind, state, title, error, reason, facts = {} }: Activity) {
  const subject =
    facts.target?.name ||
    facts.skill?.name ||
    facts.files?.[0]?.path ||
    facts.steps?.join(', ') ||
    facts.page?.title;
  return (
    <>
      <p class={`step ${state}`}>
        {state === 'running' ? <span class="spinner" /> : <Icon of={ACTIVITY_ICONS[kind]} size={14} />}
        <span class="clip" title={subject}>
          {title} {subject && <b>{subject}</b>}
        </span>
        {state !== 'running' && state !== 'completed' && (
          <small>
            {state}
            {error && `: ${REASONS[error] ?? error.replaceAll('-', ' ')}`}
          </small>
        )}
      </p>
      {reason && <small class="why">{reason}</small>}
    </>
  );
}

const LOOKS: Partial<Record<TerminalReason, { tone: string; icon: typeof Ban }>> = {
  completed: { tone: 'green', icon: CircleCheck },
  needs_input: { tone: 'amber', icon: MessageCircleQuestion },
  unconfirmed: { tone: 'amber', icon: CircleAlert },
  canceled: { tone: 'grey', icon: Ban },
};

function Result({ computer, result }: { computer: string; result: TurnResult }) {
  const { terminal_reason, summary, usage, artifacts, repairs = [], changes } = result;
  const { tone, icon } = LOOKS[terminal_reason] ?? { tone: 'red', icon: CircleAlert };
  const cost = usage.cost.total === null ? [] : [`$${usage.cost.total.toFixed(3)}`];
  const spent = [
    plural(usage.steps, 'step'),
    plural(usage.llm.total_tokens, 'token'),
    duration(usage.duration.total_ms),
  ];
  return (
    <div class={`result ${tone}`}>
      <h3>
        <Icon of={icon} size={15} /> {ENDINGS[terminal_reason]}
      </h3>
      {summary && <Markdown text={summary} />}
      <ChangeList changes={changes} />
      {artifacts.map(({ id, relative_path }) => {
        const name = relative_path.split('/').at(-1) ?? id;
        const download = async () => save(name, await conifer.computer(computer).artifacts.stream(id));
        return <Button key={id} label={name} icon={FileBox} onPress={download} />;
      })}
      {repairs.map(({ name, version }) => (
        <a key={name} class="button" href={href(computer, 'skills', name)}>
          Review {name} v{version}
        </a>
      ))}
      <small>{[...spent, ...cost].join(' · ')}</small>
    </div>
  );
}
