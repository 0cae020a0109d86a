import {
  CircleDashed,
  ListChecks,
  Pencil,
  Plus,
  Repeat,
  Send,
  Settings2,
  Split,
  Trash2,
  Ungroup,
  Variable,
} from 'lucide';
import type { ComponentChildren } from 'preact';
import type { AnyStep, Step } from '../../../contract/skill-steps.ts';
import type { EditSkill, Skill, SkillEdit } from '../../../contract/skills.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, type Fields, openDialog } from '../ui/dialog.tsx';
import { Field, Select, TextArea } from '../ui/fields.tsx';
import { checkForm, KindForm, NAME, Options, stepForm } from './step-forms.tsx';

/** Stores the changes as a new draft, and shows it. */
export type Edit = (changes: EditSkill) => Promise<void>;

const NEW_STEPS = {
  set: 'Return a total or a count',
  read: 'Return a labelled value',
  extract: "Return the rows of the page's largest table",
  pick: 'Take one row of a list',
  wait: 'Wait until the page shows something',
  open: 'Open an address',
  call: 'Run another skill',
};
const BLOCKS = { if: 'Only if…', for_each: 'For each item of a list', repeat: 'Again and again' };
export const PARAM_TYPES = {
  string: 'text',
  number: 'number',
  boolean: 'yes or no',
  date: 'date',
  time: 'time',
  list: 'list',
  file: 'file',
};

function ask(
  edit: Edit,
  title: string,
  intro: string,
  fields: ComponentChildren,
  change: (field: Fields) => SkillEdit,
): void {
  openDialog(
    <Dialog
      title={title}
      intro={intro}
      action="Save as a draft"
      onSubmit={async (field) => edit({ edits: [change(field)] })}
    >
      <div class="fields step-form">{fields}</div>
    </Dialog>,
  );
}

export function StepEdits({ skill, index, edit }: { skill: Skill; index: number; edit: Edit }) {
  const { step = '', summary = '', keys = {} } = skill.outline[index] ?? {};
  const own = keys as AnyStep;
  const { optional, commit } = own as Step;
  const isBlock = Object.hasOwn(BLOCKS, own.action);
  const isOnPage = !isBlock && !/^(extract|set|pick|call)$/.test(own.action);
  const entersFixedValue =
    /^(fill|type|select)$/.test(own.action) && !JSON.stringify(keys.value).includes('{{');
  const parentOf = (number: string) => number.replace(/\d+$/, '');
  const siblings = skill.outline.filter((other) => parentOf(other.step) === parentOf(step));
  const at = siblings.findIndex((other) => other.step === step);
  const once = (change: SkillEdit) => () => edit({ edits: [change] });
  const chosenKind = (field: Fields) => ({
    action: field('action'),
    ...stepForm(skill, { action: field('action') } as AnyStep).read(field),
  });

  const change = (title: string, { fields, read }: ReturnType<typeof stepForm>) =>
    ask(edit, title, summary, fields, (field) => ({ op: 'change_step', step, set: read(field) }));
  const nameValue = () =>
    ask(
      edit,
      `Make the value of step ${step} a parameter`,
      summary,
      <Field label="Its name" name="name" {...NAME} required autofocus />,
      (field) => ({
        op: 'name_value',
        step,
        name: field('name'),
      }),
    );
  const add = () =>
    ask(
      edit,
      `Add a step after step ${step}`,
      '',
      <KindForm skill={skill} kinds={NEW_STEPS} label="What should it do?" />,
      (field) => ({
        op: 'add_step',
        step,
        set: chosenKind(field),
      }),
    );
  const wrap = () =>
    ask(
      edit,
      'Repeat steps, or do them only sometimes',
      '',
      <>
        <Select label={`From step ${step} through`} name="through">
          <Options
            of={Object.fromEntries(
              siblings.slice(at).map((other) => [other.step, `${other.step}. ${other.summary}`]),
            )}
          />
        </Select>
        <KindForm skill={skill} kinds={BLOCKS} label="Do them" />
      </>,
      (field) => ({ op: 'wrap_steps', step, through: field('through'), set: chosenKind(field) }),
    );
  return (
    <div class="row edits">
      <Button
        label="Change this step"
        icon={Pencil}
        square
        onPress={() => change(`Change step ${step}`, stepForm(skill, own))}
      />
      {entersFixedValue && (
        <Button label="Make its value a parameter" icon={Variable} square onPress={nameValue} />
      )}
      {isOnPage && (
        <>
          <Button
            label={commit ? 'Mark as changing nothing' : 'Mark as a commit'}
            icon={Send}
            square
            onPress={once({ op: 'commit', step, on: !commit })}
          />
          <Button
            label={optional ? 'Make it required' : 'Make it optional'}
            icon={CircleDashed}
            square
            onPress={once({ op: 'optional_step', step, on: !optional })}
          />
        </>
      )}
      <Button
        label={own.expect ? 'Change its checks' : 'Add a check'}
        icon={ListChecks}
        square
        onPress={() => change(`Check step ${step}`, checkForm('expect', 'Afterwards', own.expect))}
      />
      {isBlock ? (
        <Button
          label="Do its steps just once"
          icon={Ungroup}
          square
          onPress={once({ op: 'unwrap_step', step })}
        />
      ) : (
        <Button label="Repeat it, or do it only sometimes" icon={Repeat} square onPress={wrap} />
      )}
      {siblings[at - 1]?.keys.action === 'if' && (
        <Button label="Do it only otherwise" icon={Split} square onPress={once({ op: 'otherwise', step })} />
      )}
      <Button label="Add a step after it" icon={Plus} square onPress={add} />
      <Button label="Drop this step" icon={Trash2} square onPress={once({ op: 'drop_step', step })} />
    </div>
  );
}

/** For a parameter, or for an output, which can only be renamed. */
export function ParamEdits({ skill, param, edit }: { skill: Skill; param: string; edit: Edit }) {
  const declared = Object.hasOwn(skill.params, param) ? skill.params[param] : undefined;
  const rename = () =>
    ask(
      edit,
      `Rename ${param}`,
      '',
      <Field label="New name" name="name" defaultValue={param} {...NAME} required autofocus />,
      (field) => ({
        op: 'rename_param',
        param,
        name: field('name'),
      }),
    );
  const change = () =>
    ask(
      edit,
      `Change ${param}`,
      '',
      <>
        <Select label="It is" name="type">
          <Options of={PARAM_TYPES} chosen={declared?.type} />
        </Select>
        <Field label="What it is for" name="description" defaultValue={declared?.description} />
        <Field label="Usual value" name="default" defaultValue={declared?.default?.toString()} />
        <TextArea
          label="The only values allowed"
          name="choices"
          rows={3}
          defaultValue={declared?.choices?.join('\n')}
          hint="One on each line. Leave it empty to allow any."
        />
      </>,
      (field) => {
        const choices = field('choices').split('\n').filter(Boolean);
        const [type, description, usual] = ['type', 'description', 'default'].map(
          (key) => field(key) || null,
        );
        return {
          op: 'change_param',
          param,
          set: { type, description, default: usual, choices: choices.length ? choices : null },
        };
      },
    );
  return (
    <span class="row edits">
      <Button label={`Rename ${param}`} icon={Pencil} square onPress={rename} />
      {declared && (
        <>
          <Button label={`Change ${param}`} icon={Settings2} square onPress={change} />
          <Button
            label={`Make ${param} ${declared.optional ? 'required' : 'optional'}`}
            icon={CircleDashed}
            square
            onPress={() => edit({ edits: [{ op: 'optional_param', param, on: !declared.optional }] })}
          />
        </>
      )}
    </span>
  );
}

/** An error names its line, and the text stays with that line selected. */
export function YamlEditor({ skill, edit }: { skill: Skill; edit: Edit }) {
  const save = (steps_yaml: string) =>
    edit({ steps_yaml }).catch((error: Error) => {
      const line = Number(/steps\.yaml:(\d+)/.exec(error.message)?.[1]);
      const area = document.querySelector<HTMLTextAreaElement>('#field-steps');
      const through = (count: number) => steps_yaml.split('\n', count).join('\n').length;
      area?.focus();
      if (line) area?.setSelectionRange(through(line - 1) + Number(line > 1), through(line));
      throw error;
    });
  return (
    <Dialog
      title={`Edit the steps of ${skill.name}`}
      action="Save as a draft"
      onSubmit={(read) => save(read('steps'))}
    >
      <div class="yaml">
        <TextArea label="steps.yaml" name="steps" defaultValue={skill.steps_yaml} required autofocus />
      </div>
    </Dialog>
  );
}
