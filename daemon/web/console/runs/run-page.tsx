import { ChevronLeft, ChevronRight, Download, X } from 'lucide';
import { useState } from 'preact/hooks';
import { describeSent, isLive } from '../../../contract/run-words.ts';
import type { Run, TraceStep } from '../../../contract/runs.ts';
import { conifer } from '../account.ts';
import { ChangeList } from '../agent/change-list.tsx';
import { ago, duration } from '../format.ts';
import { useResource } from '../hooks/resource.ts';
import { href } from '../hooks/route.ts';
import { save } from '../save.ts';
import { Button } from '../ui/button.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Picture } from '../ui/picture.tsx';
import { Loaded } from '../ui/states.tsx';
import { CorrectButton, RunChip, TONES, titleOf } from './run-list.tsx';

const REFRESH_MS = 2000;

export function RunPage({ computer, id }: { computer: string; id: string }) {
  const { runs } = conifer.computer(computer);
  const loaded = useResource(
    (signal) => Promise.all([runs.get(id, { signal }), runs.trace(id, { signal })]),
    [id],
    REFRESH_MS,
  );
  return (
    <article class="panel skill">
      <Loaded from={loaded}>
        {([run, steps]) => (
          <>
            <Summary computer={computer} run={run} />
            {steps.length ? (
              <Player computer={computer} id={id} steps={steps} />
            ) : (
              <p class="soft none">It has no trace.</p>
            )}
          </>
        )}
      </Loaded>
    </article>
  );
}

function Summary({ computer, run }: { computer: string; run: Run }) {
  const { runs } = conifer.computer(computer);
  const { id, state, reason, sent, confirmed = false, started_at, ended_at, session, batch_id } = run;
  const took = started_at && ended_at && duration(Date.parse(ended_at) - Date.parse(started_at));
  const values = Object.entries({ ...run.params, ...run.outputs });
  return (
    <header>
      <div class="row">
        <h2 class="clip">{titleOf(run)}</h2>
        <RunChip state={state} />
        <div class="row actions">
          {isLive(state) && run.kind !== 'mcp' && (
            <Button label="Cancel" icon={X} onPress={() => runs.cancel(id)} />
          )}
          <CorrectButton computer={computer} run={run} />
          {state === 'needs_input' && session && (
            <a class="button primary" href={href(computer, 'sessions', session)}>
              Answer
            </a>
          )}
          <Button
            label="Export the trace"
            icon={Download}
            square
            onPress={async () => save(`trace-${id}.zip`, await runs.export(id))}
          />
        </div>
      </div>
      <p class="soft">
        {[run.version && `Version ${run.version}`, run.schedule, ago(run.created_at), took]
          .filter(Boolean)
          .join(' · ')}
        {batch_id && (
          <>
            {' '}
            · <a href={href(computer, 'runs', `batch-${batch_id}`)}>Its batch</a>
          </>
        )}
      </p>
      {reason && (
        <div class={`callout ${TONES[state]}`}>
          {run.kind === 'agent' ? <Markdown text={reason} /> : reason}
        </div>
      )}
      {sent && state !== 'skipped' && (
        <p>{describeSent({ sent, confirmed, stopped: state !== 'completed' })}</p>
      )}
      <Links computer={computer} run={run} />
      {state === 'unknown' && (
        <div class="row">
          <Button label="The site has it" onPress={() => runs.resolve(id, 'completed')} />
          <Button label="The site doesn't have it" onPress={() => runs.resolve(id, 'not_sent')} />
        </div>
      )}
      {state === 'stopped' && sent?.state === 'committed' && (
        <div class="row">
          <Button label="I have finished it on the site" onPress={() => runs.resolve(id, 'completed')} />
        </div>
      )}
      <dl class="variables">
        {values.map(([name, value]) => (
          <div key={name}>
            <dt>
              <var>{name}</var>
            </dt>
            <dd>{typeof value === 'string' ? value : JSON.stringify(value).slice(0, 2000)}</dd>
          </div>
        ))}
      </dl>
    </header>
  );
}

function Links({ computer, run: { url = '', done_by, artifacts = [] } }: { computer: string; run: Run }) {
  const kept = conifer.computer(computer).artifacts;
  const { value: files = [] } = useResource(
    async (signal) =>
      artifacts.length ? (await kept.list({ signal })).filter(({ id }) => artifacts.includes(id)) : [],
    [artifacts.join()],
  );
  return (
    <div class="row links">
      {/^https?:/.test(url) && (
        <a class="button" href={url} target="_blank" rel="noreferrer">
          Its page on the site
        </a>
      )}
      {done_by && (
        <a class="button" href={href(computer, 'runs', done_by)}>
          The earlier run
        </a>
      )}
      {files.map(({ id, filename }) => (
        <Button
          key={id}
          label={filename}
          icon={Download}
          onPress={async () => save(filename, await kept.stream(id))}
        />
      ))}
    </div>
  );
}

/** It opens on the last step, where a run that went wrong shows why. */
function Player({ computer, id, steps }: { computer: string; id: string; steps: TraceStep[] }) {
  const [picked, pick] = useState<number>();
  const at = Math.min(picked ?? steps.length - 1, steps.length - 1);
  const step = steps[at];
  const pictured = steps.slice(0, at + 1).findLast(({ picture }) => picture);
  const move = (by: number) => pick(Math.max(0, Math.min(steps.length - 1, at + by)));
  return (
    <div class="player">
      <ol aria-label="Steps">
        {steps.map(({ number, summary, target, failed, duration_ms }, index) => (
          <li key={number}>
            <button
              type="button"
              class={failed ? 'failed' : undefined}
              aria-current={index === at}
              onClick={() => pick(index)}
            >
              <span class="soft">{number}</span>
              <span>
                {summary} {target && <span class="soft">{target.slice(0, 120)}</span>}
              </span>
              <small class="soft">{duration(duration_ms)}</small>
            </button>
          </li>
        ))}
      </ol>
      <figure>
        <div class="row">
          <Button
            label="Previous step"
            icon={ChevronLeft}
            square
            disabled={at === 0}
            onPress={() => move(-1)}
          />
          <Button
            label="Next step"
            icon={ChevronRight}
            square
            disabled={at === steps.length - 1}
            onPress={() => move(1)}
          />
          <span class="soft clip">{step?.url}</span>
        </div>
        {pictured && (
          <Picture
            label={`The page after step ${pictured.number}`}
            inputs={[id, pictured.number]}
            load={(signal) => conifer.computer(computer).runs.picture(id, pictured.number, { signal })}
          />
        )}
        <ChangeList changes={step?.changes} />
        {step?.problems.map((problem) => (
          <p key={problem} class="callout amber">
            {problem}
          </p>
        ))}
        {step?.result && <pre>{step.result}</pre>}
      </figure>
    </div>
  );
}
