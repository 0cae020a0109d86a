import { CircleDashed, ListChecks, Pencil, Send, Trash2, Variable } from 'lucide';
import type { EditSkill, Skill, SkillEdit } from '../../../contract/skills.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, openDialog } from '../ui/dialog.tsx';
import { Field, TextArea } from '../ui/fields.tsx';

/** Stores the changes as a new draft, and shows it. */
export type Edit = (changes: EditSkill) => Promise<void>;

const NAME = { pattern: '[A-Za-z_]\\w*', hint: 'Letters, digits and _.' };

function askThenEdit(
  edit: Edit,
  title: string,
  field: Omit<Parameters<typeof Field>[0], 'name'>,
  change: (answer: string) => SkillEdit,
): void {
  openDialog(
    <Dialog
      title={title}
      action="Save as a draft"
      onSubmit={(read) => edit({ edits: [change(read('answer'))] })}
    >
      <Field {...field} name="answer" required autofocus />
    </Dialog>,
  );
}

export function StepEdits({ skill, step, edit }: { skill: Skill; step: number; edit: Edit }) {
  const { action = '', summary = '', optional, commit, inner } = skill.steps[step - 1] ?? {};
  const isOnPage = !inner && !/^(extract|set|pick|call)$/.test(action);
  const entersFixedValue = /^(fill|type|select)$/.test(action) && !summary.includes('{{');
  const toggle = (op: 'optional_step' | 'commit', on: boolean) => edit({ edits: [{ op, step, on }] });
  const addCheck = () =>
    askThenEdit(edit, `Check step ${step}`, { label: 'Text that the page must then show' }, (text) => ({
      op: 'expect_text',
      step,
      text,
    }));
  const nameValue = () =>
    askThenEdit(
      edit,
      `Make the value of step ${step} a parameter`,
      { label: 'Its name', ...NAME },
      (name) => ({
        op: 'name_value',
        step,
        name,
      }),
    );
  return (
    <div class="row edits">
      {entersFixedValue && (
        <Button label="Make its value a parameter" icon={Variable} square onPress={nameValue} />
      )}
      {isOnPage && (
        <>
          <Button
            label={commit ? 'Mark as changing nothing' : 'Mark as a commit'}
            icon={Send}
            square
            onPress={() => toggle('commit', !commit)}
          />
          <Button
            label={optional ? 'Make it required' : 'Make it optional'}
            icon={CircleDashed}
            square
            onPress={() => toggle('optional_step', !optional)}
          />
        </>
      )}
      <Button label="Add a check" icon={ListChecks} square onPress={addCheck} />
      <Button
        label="Drop this step"
        icon={Trash2}
        square
        onPress={() => edit({ edits: [{ op: 'drop_step', step }] })}
      />
    </div>
  );
}

export function ParamEdits({ skill, param, edit }: { skill: Skill; param: string; edit: Edit }) {
  const optional = skill.params[param]?.optional;
  const rename = () =>
    askThenEdit(edit, `Rename ${param}`, { label: 'New name', defaultValue: param, ...NAME }, (name) => ({
      op: 'rename_param',
      param,
      name,
    }));
  return (
    <span class="row edits">
      <Button label={`Rename ${param}`} icon={Pencil} square onPress={rename} />
      <Button
        label={`Make ${param} ${optional ? 'required' : 'optional'}`}
        icon={CircleDashed}
        square
        onPress={() => edit({ edits: [{ op: 'optional_param', param, on: !optional }] })}
      />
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
