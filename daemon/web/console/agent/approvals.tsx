import { Check, CheckCheck, ShieldQuestion, X } from 'lucide';
import type { Approval, Decision } from '../../../contract/changes.ts';
import { conifer } from '../account.ts';
import { href } from '../hooks/route.ts';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';
import { Picture } from '../ui/picture.tsx';

const WORDS: Record<Approval['kind'], { title: string; allow: string }> = {
  request: { title: 'Allow this change?', allow: 'Allow once' },
  activation: { title: 'Activate this skill?', allow: 'Activate' },
  skill: { title: 'Start this batch?', allow: 'Start' },
};

/** The oldest of what a session has asked a person to allow. */
export function Approvals({ computer, waiting }: { computer: string; waiting: Approval[] }) {
  const [first, ...later] = waiting;
  if (!first) return null;
  const { id, kind, summary, request, page, fields, skill, picture } = first;
  const { approvals } = conifer.computer(computer);
  const decide = (decision: Decision) => () => approvals.decide(id, decision);
  return (
    <section key={id} class="approval result amber" aria-label={WORDS[kind].title}>
      <h3>
        <Icon of={ShieldQuestion} size={15} /> {WORDS[kind].title}
      </h3>
      <p>{summary}</p>
      <div class="evidence">
        <div>
          {page && <small>On the page “{page.title}”</small>}
          {request && <small>To {request.url}</small>}
          <dl>
            {fields.map(({ name, value }, index) => (
              <div key={index}>
                <dt>{name}</dt>
                <dd>{value || '(empty)'}</dd>
              </div>
            ))}
          </dl>
          {skill && (
            <ol>
              {skill.steps.map((step, index) => (
                <li key={index}>{step}</li>
              ))}
            </ol>
          )}
          {skill?.warnings.map((warning) => (
            <small key={warning}>{warning}</small>
          ))}
        </div>
        {picture && (
          <Picture
            label="The page when it was held"
            inputs={[id]}
            load={(signal) => approvals.picture(id, { signal })}
          />
        )}
      </div>
      <div class="row">
        <Button label={WORDS[kind].allow} icon={Check} tone="person" onPress={decide('allow')} />
        {kind === 'request' && (
          <Button label="Allow all like it" icon={CheckCheck} onPress={decide('allow_kind')} />
        )}
        <Button label="Refuse" icon={X} onPress={decide('refuse')} />
        {skill && (
          <a class="button quiet" href={href(computer, 'skills', skill.name)}>
            Open the skill
          </a>
        )}
        <small>
          Nothing happens until you decide.{later.length > 0 && ` ${later.length} more will follow.`}
        </small>
      </div>
    </section>
  );
}
