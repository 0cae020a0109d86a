import { Plus } from 'lucide';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { HandoffDetail, RecordedAction } from '../../../contract/handoffs.ts';
import type { Skill } from '../../../contract/skills.ts';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { ago, plural } from '../format.ts';
import { goWhenLoaded } from '../hooks/route.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, type Fields } from '../ui/dialog.tsx';
import { Checkbox, Field, Select, TextArea } from '../ui/fields.tsx';
import { mending } from './mending.ts';

interface Props {
  computer: string;
  session: SessionHandle;
}

interface Example {
  name: string;
  value: string;
}

export function TeachSkill({ computer, session, handoff }: Props & { handoff: HandoffDetail }) {
  const { handoff_id, action_count, ended_at } = handoff;
  const stopped = mending.get(session.name);
  const teach: Draft = (field, signal) => {
    const [merge, mend] = [field('kind') === 'merge', field('kind') === 'mend'];
    mending.delete(session.name);
    return session.skills.teach(
      { goal: field('goal'), handoff_id, merge, mend, ...exampleIn(field) },
      { signal },
    );
  };
  return (
    <DraftDialog
      title="Teach a skill"
      source={`From what was last done by hand here: ${plural(action_count, 'action')}, ${ago(ended_at)}.`}
      computer={computer}
      draft={teach}
    >
      <Field
        label="What does it do?"
        name="goal"
        placeholder="Open an issue in a repository"
        defaultValue={stopped && `Mend step ${stopped.stopped?.step} of ${stopped.name}`}
        required
        autofocus
      />
      <Select label="It is" name="kind">
        <option value="">A whole skill</option>
        <option value="merge">A second example of the skill named below</option>
        <option value="mend" selected={stopped && true}>
          The step at which the last run here stopped
        </option>
      </Select>
      <Naming entered={stopped ? [] : valuesEntered(handoff)} />
    </DraftDialog>
  );
}

export function LearnSkill({ computer, session }: Props) {
  const learn: Draft = (field, signal) => session.skills.learn(exampleIn(field), { signal });
  return (
    <DraftDialog
      title="Save as a skill"
      source="From the agent's last turn."
      computer={computer}
      draft={learn}
    >
      <Naming entered={[]} />
    </DraftDialog>
  );
}

type Draft = (field: Fields, signal: AbortSignal) => Promise<Skill>;

interface DraftProps {
  title: string;
  source: string;
  computer: string;
  draft: Draft;
  children: ComponentChildren;
}

/** Makes a draft and goes to its review. If the model has questions, they are answered here. */
function DraftDialog({ title, source, computer, draft, children }: DraftProps) {
  const [asked, setAsked] = useState(false);
  const submit = async (field: Fields, signal: AbortSignal) => {
    const { name } = await draft(field, signal).catch((error) => {
      const questions = error.extensions?.result?.author?.questions;
      if (!questions?.length) throw error;
      setAsked(true);
      throw new Error(`The model asks: ${questions.join(' ')}`);
    });
    if (!signal.aborted) await goWhenLoaded(computer, 'skills', name);
  };
  return (
    <Dialog
      title={title}
      intro={`${source} You review the draft before anything uses it.`}
      action="Make a draft"
      onSubmit={submit}
    >
      {children}
      {asked && <TextArea label="Your answer" name="answers" rows={3} />}
    </Dialog>
  );
}

function Naming({ entered }: { entered: Example[] }) {
  const blank = { name: '', value: '' };
  const [rows, setRows] = useState(entered.length ? entered : [blank]);
  return (
    <>
      <Field
        label="Skill name"
        name="name"
        pattern="[a-z0-9]+(-[a-z0-9]+)*"
        placeholder="Optional"
        hint="Lower-case words joined by hyphens. An existing name gets a new version."
      />
      <fieldset class="field examples">
        <legend>Values that change from run to run</legend>
        {rows.map(({ name, value }, index) => (
          <div key={index} class="row">
            <textarea
              rows={Math.min(3, value.split('\n').length)}
              name={`value-${index}`}
              aria-label={`Value ${index + 1}`}
              placeholder="As typed or picked"
              defaultValue={value}
            />
            <input
              name={`name-${index}`}
              aria-label={`Name of value ${index + 1}`}
              placeholder="Its name"
              defaultValue={name}
              pattern="[A-Za-z_]\w*"
              title="Letters, digits and _"
            />
            <Checkbox name={`blank-${index}`} label="May be blank" />
          </div>
        ))}
        <small>A named value becomes a parameter. One without a name stays as it is.</small>
        <Button label="Add a value" icon={Plus} tone="quiet" onPress={() => setRows([...rows, blank])} />
        <input type="hidden" name="rows" value={rows.length} />
      </fieldset>
    </>
  );
}

function exampleIn(field: Fields) {
  const rows = Array.from({ length: Number(field('rows')) }, (_, at) => [
    field(`name-${at}`),
    field(`value-${at}`),
    field(`blank-${at}`),
  ]);
  const named = rows.filter(([name, value]) => name && value);
  const params: Record<string, string> = Object.fromEntries(named);
  if (Object.keys(params).length < named.length)
    throw new Error('Two values have the same name. Rename one.');
  return {
    name: field('name') || undefined,
    params,
    optional: named.flatMap(([name = '', , blank]) => (blank ? name : [])),
    clarifications: field('answers') || undefined,
  };
}

function enteredBy(action: RecordedAction): string | undefined {
  if (action.type === 'fill') return 'value' in action ? action.value : undefined;
  if (action.type === 'select') return action.values[0];
  // An item of a list or a menu.
  if (action.type === 'click')
    return action.element.repeated && action.element.target.role !== 'button'
      ? action.element.around.own[0]?.text
      : undefined;
  if (action.type === 'upload') return action.files[0];
  if (action.type === 'press') return action.key === 'Enter' ? action.element?.highlighted : undefined;
  const isFlag =
    action.type === 'check' && action.element.target.role !== 'radio' && !action.element.target.row;
  return isFlag ? String(action.checked) : undefined;
}

/** The last value that each field was given, named after the field. */
function valuesEntered({ actions }: HandoffDetail): Example[] {
  const byField = new Map<string, Example>();
  // These have their names already, or come from the page.
  const known = actions.flatMap((action) => {
    if (action.type === 'rows') return action.where?.flatMap(({ name, value }) => (name ? value : [])) ?? [];
    if (action.type === 'read') return [action.value, action.value.replace(/[^\d.]/g, '')];
    const lists = ('element' in action && action.element?.lists) || [];
    const worked = lists.filter(({ rows }) =>
      actions.some((each) => each.type === 'rows' && each.work && each.rows === rows),
    );
    return worked.flatMap(({ cells }) => Object.values(cells));
  });
  for (const action of actions) {
    if (!('element' in action) || !action.element) continue;
    const value = enteredBy(action);
    if (!value || known.some((each) => each === value || Number(each || Number.NaN) === Number(value)))
      continue;
    const { role, label, name, row, hints } = action.element.target;
    const key = JSON.stringify([
      action.page_url,
      role,
      label,
      name,
      row,
      hints?.field,
      action.type === 'click' && value,
    ]);
    // A colour picker is often labelled with its own value.
    const wording = [label, name, hints?.field, hints?.type].find(
      (text) => text && !/^#[\da-f]{3,8}$/i.test(text) && /[a-z]/i.test(text),
    );
    const base = (wording?.toLowerCase().match(/[a-z][a-z\d]*/g) ?? ['value']).slice(0, 3).join('_');
    const isTaken = [...byField.values()].some((other) => other.name === base);
    byField.set(key, {
      // What was only clicked stays as it is, unless the person names it.
      name:
        action.type === 'click'
          ? ''
          : (byField.get(key)?.name ?? (isTaken ? `${base}_${byField.size + 1}` : base)),
      value,
    });
  }
  return [...byField.values()];
}
