import { CornerDownRight, Pencil } from 'lucide';
import { useState } from 'preact/hooks';
import type { Skill } from '../../../contract/skills.ts';
import { conifer } from '../account.ts';
import { Button } from '../ui/button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Picture } from '../ui/picture.tsx';
import { Chip } from '../ui/states.tsx';
import { type Edit, ParamEdits, StepEdits, YamlEditor } from './step-editor.tsx';

export function Steps({ computer, skill, edit }: { computer: string; skill: Skill; edit: Edit }) {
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
    ...Object.entries(params).map(([name, { type, description, example, optional }]) => ({
      name,
      about: [type, optional && 'optional', description, example !== undefined && `such as “${example}”`],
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
              <dd class="row soft">
                {about.filter(Boolean).join(' · ')}
                {Object.hasOwn(params, name) && <ParamEdits skill={skill} param={name} edit={edit} />}
              </dd>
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
        {steps.map(({ summary, check, commit, inner, picture }, index) => (
          <li key={index}>
            <div class="row">
              <Marked text={summary} />
              {commit && <Chip tone="plum" text="Commits" />}
              <StepEdits skill={skill} step={index + 1} edit={edit} />
            </div>
            {inner?.map((line, at) => (
              <div key={at} class="inner">
                <Marked text={line} />
              </div>
            ))}
            {check && (
              <small class="soft">
                <Icon of={CornerDownRight} size={12} /> <Marked text={check} />
              </small>
            )}
            {picture && <StepPicture computer={computer} skill={skill} step={index + 1} />}
          </li>
        ))}
      </ol>
    </div>
  );
}

function StepPicture({
  computer,
  skill: { name, version },
  step,
}: {
  computer: string;
  skill: Skill;
  step: number;
}) {
  const [large, setLarge] = useState(false);
  const load = (signal: AbortSignal) =>
    conifer.computer(computer).skills.picture(name, version, step, { signal });
  return (
    <button type="button" aria-expanded={large} onClick={() => setLarge(!large)}>
      <Picture label={`The example at step ${step}`} load={load} inputs={[name, version, step]} />
    </button>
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

export function Source({ skill, edit }: { skill: Skill; edit: Edit }) {
  const { body, steps_yaml, files } = skill;
  const others = files.filter((path) => path !== 'SKILL.md' && path !== 'steps.yaml');
  return (
    <div class="contents">
      <h3>SKILL.md</h3>
      <pre>{body}</pre>
      {steps_yaml && (
        <div class="row">
          <h3>steps.yaml</h3>
          <Button
            label="Edit"
            icon={Pencil}
            onPress={() => openDialog(<YamlEditor skill={skill} edit={edit} />)}
          />
        </div>
      )}
      {steps_yaml && <pre>{steps_yaml}</pre>}
      {others.length > 0 && <p class="soft">It also holds {others.join(', ')}.</p>}
    </div>
  );
}
