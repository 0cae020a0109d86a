import { CornerDownRight, Pencil } from 'lucide';
import { useState } from 'preact/hooks';
import type { Skill } from '../../../contract/skills.ts';
import { conifer } from '../account.ts';
import { Button } from '../ui/button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Picture } from '../ui/picture.tsx';
import { Chip } from '../ui/states.tsx';
import { type Edit, PARAM_TYPES, ParamEdits, StepEdits, YamlEditor } from './step-editor.tsx';

export function Steps({ computer, skill, edit }: { computer: string; skill: Skill; edit: Edit }) {
  const { runnable, params, secrets, outputs, start, steps, outline, reads, body } = skill;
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
      about: [
        PARAM_TYPES[type],
        optional && 'optional',
        description,
        example !== undefined && `such as “${example}”`,
      ],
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
                {!Object.hasOwn(secrets, name) && <ParamEdits skill={skill} param={name} edit={edit} />}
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
        {outline.map(({ step, summary, check, keys, holds }, index) => (
          <li
            key={step}
            data-step={step.replace('.else', '')}
            data-depth={Math.min(3, step.split(/\.(?:else\.)?/).length - 1)}
          >
            <div class="row">
              <Marked text={/else\.\d+$/.test(step) ? `Otherwise: ${summary}` : summary} />
              {Boolean(keys.commit) && <Chip tone="plum" text="Commits" />}
              <StepEdits skill={skill} index={index} edit={edit} />
            </div>
            {check && (
              <small class="soft">
                <Icon of={CornerDownRight} size={12} /> <Marked text={check} />
              </small>
            )}
            {holds.length > 0 && (
              <small class="pinned">It still holds the example's “{holds.join('”, “')}”.</small>
            )}
            {/^\d+$/.test(step) && steps[Number(step) - 1]?.picture && (
              <StepPicture computer={computer} skill={skill} step={Number(step)} />
            )}
          </li>
        ))}
      </ol>
      {reads.length > 0 && (
        <div>
          <p class="soft">
            These requests are taken to change nothing, so a dry run may send them too. If one of them saves,
            mark its step as a commit, and take it out of “requests” under Source.
          </p>
          <pre>{reads.join('\n')}</pre>
        </div>
      )}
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
