import { CornerDownRight } from 'lucide';
import type { Skill } from '../../../contract/skills.ts';
import { Icon } from '../ui/icon.tsx';

export function Steps({ skill }: { skill: Skill }) {
  const { runnable, params, secrets, outputs, start, steps, body } = skill;
  if (!runnable) {
    return (
      <div class="contents">
        <p class="soft">It has no steps to replay. An agent reads these instructions:</p>
        <pre>{body}</pre>
      </div>
    );
  }
  const variables = [
    ...Object.entries(params).map(([name, { type, description, example }]) => ({
      name,
      about: [type, description, example !== undefined && `such as “${example}”`],
    })),
    ...Object.entries(secrets).map(([name, { description, origins }]) => ({
      name,
      about: ['secret', description, origins && `only for ${origins.join(', ')}`],
    })),
    ...outputs.map((name) => ({ name, about: ['output'] })),
  ];
  return (
    <div class="contents">
      {variables.length > 0 && (
        <dl class="variables">
          {variables.map(({ name, about }) => (
            <div key={name}>
              <dt>
                <var>{name}</var>
              </dt>
              <dd class="soft">{about.filter(Boolean).join(' · ')}</dd>
            </div>
          ))}
        </dl>
      )}
      {start && (
        <p>
          <span class="soft">Begins at</span> <Marked text={start} />
        </p>
      )}
      <ol class="steps">
        {steps.map(({ summary, check }, index) => (
          <li key={index}>
            <Marked text={summary} />
            {check && (
              <small class="soft">
                <Icon of={CornerDownRight} size={12} /> <Marked text={check} />
              </small>
            )}
          </li>
        ))}
      </ol>
    </div>
  );
}

/** Sets off the places where a value goes in. */
function Marked({ text }: { text: string }) {
  return (
    <span>
      {text.split(/\{\{(.+?)\}\}/).map((part, index) => (index % 2 ? <var key={index}>{part}</var> : part))}
    </span>
  );
}

export function Source({ skill: { body, steps_yaml, files } }: { skill: Skill }) {
  const others = files.filter((path) => path !== 'SKILL.md' && path !== 'steps.yaml');
  return (
    <div class="contents">
      <h3>SKILL.md</h3>
      <pre>{body}</pre>
      {steps_yaml && <h3>steps.yaml</h3>}
      {steps_yaml && <pre>{steps_yaml}</pre>}
      {others.length > 0 && <p class="soft">It also holds {others.join(', ')}.</p>}
    </div>
  );
}
