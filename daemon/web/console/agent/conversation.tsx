import { Eraser, KeyRound, PlugZap, Sparkles, Workflow } from 'lucide';
import type { AgentStatus } from '../../../contract/agent.ts';
import type { SessionSummary } from '../../../contract/console.ts';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { href } from '../hooks/route.ts';
import { LearnSkill } from '../skills/author-dialogs.tsx';
import { Button } from '../ui/button.tsx';
import { confirmThen, openDialog } from '../ui/dialog.tsx';
import { Elapsed, useNow } from '../ui/elapsed.tsx';
import { Icon } from '../ui/icon.tsx';
import { Empty, Waiting } from '../ui/states.tsx';
import { Composer } from './composer.tsx';
import { useAgentFeed } from './feed.ts';
import { Transcript } from './transcript.tsx';

interface Props {
  computer: string;
  session: SessionSummary;
  handle: SessionHandle;
  /** Null when none is set, and undefined until that is known. */
  model: string | null | undefined;
}

export function Conversation({ computer, session, handle, model }: Props) {
  const { agent } = handle;
  const events = useAgentFeed(agent, session.turn !== null);
  const last = events.findLast(({ type }) => type === 'input' || type === 'status' || type === 'result');
  const turn = last?.turn_id ?? '';
  const result = last?.type === 'result' ? last.payload : undefined;
  const status = last?.type === 'status' ? last.payload : undefined;
  const asking = result?.terminal_reason === 'needs_input';
  const working = last && !result && status?.state !== 'canceled';

  const mode = working ? 'steer' : asking ? 'answer' : 'run';
  const send = {
    run: (goal: string) => agent.run({ goal }),
    steer: (text: string) => agent.steer(turn, text),
    answer: (text: string) => agent.answer(turn, text),
  }[mode];
  const forget = () =>
    confirmThen(
      'Start afresh?',
      "The agent forgets this session's turns. Files and tabs stay.",
      'Forget',
      () => agent.reset(),
    );

  return (
    <section class="panel conversation" aria-label="Agent">
      <header>
        <Icon of={Sparkles} size={15} />
        <h2>Agent</h2>
        <span class="soft clip">{model}</span>
        {last && !working && <Button label="Start afresh" icon={Eraser} square onPress={forget} />}
      </header>
      {last ? (
        <div class="scroll">
          <div class="transcript" role="log">
            <Transcript computer={computer} events={events} />
            {working && (
              <Progress
                computer={computer}
                session={session.name}
                status={status}
                since={events.at(-1)?.ts ?? ''}
              />
            )}
            <div class="row">
              {asking &&
                result.options?.map((option) => (
                  <Button key={option} label={option} onPress={() => send(option)} />
                ))}
              {result?.terminal_reason === 'completed' && session.kind === 'browser' && (
                <Button
                  label="Save as a skill"
                  icon={Workflow}
                  tone="quiet"
                  onPress={() => openDialog(<LearnSkill computer={computer} session={handle} />)}
                />
              )}
            </div>
          </div>
        </div>
      ) : model === undefined || session.turn ? (
        <Waiting />
      ) : (
        <Invitation model={model} />
      )}
      {model !== null && <Composer mode={mode} onSend={send} onCancel={() => agent.cancel(turn)} />}
    </section>
  );
}

function Invitation({ model }: Pick<Props, 'model'>) {
  if (model !== null) {
    const text = 'It works in this session, asks when it is unsure, and remembers your earlier turns.';
    return <Empty icon={Sparkles} title="What should it do?" text={text} />;
  }
  const text = (
    <>
      Start the daemon with <code>ANTHROPIC_API_KEY</code>, <code>OPENAI_API_KEY</code> or{' '}
      <code>GEMINI_API_KEY</code>, or set <code>agent.model</code> in its config. Skills, MCP and everything
      else here work without one.
    </>
  );
  return <Empty icon={PlugZap} tone="grey" title="No model is set" text={text} />;
}

function Progress({
  computer,
  session,
  status,
  since,
}: {
  computer: string;
  session: string;
  status?: AgentStatus;
  since: string;
}) {
  const isWaitOver = useNow() > Date.parse(status?.retry_at ?? '');
  const waitsFor = isWaitOver ? 'Asking the model again' : status?.state !== 'running' && status?.text;
  if (!status?.sign_in) {
    return (
      <p class="step running">
        <span class="pulse" /> {waitsFor || 'Working'}
        <Elapsed since={Date.parse(since)} />
      </p>
    );
  }
  return (
    <div class="result amber">
      <h3>
        <Icon of={KeyRound} size={15} /> It needs you to sign in
      </h3>
      <p>{status.text}</p>
      <a class="button person" href={href(computer, 'sessions', status.sign_in.session, 'open', session)}>
        Open the private window
      </a>
    </div>
  );
}
