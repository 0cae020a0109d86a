import { ScanSearch } from 'lucide';
import type { ComputerSummary } from '../../../contract/console.ts';
import { describeSent } from '../../../contract/run-words.ts';
import type { Param } from '../../../contract/skill-steps.ts';
import type { Skill, SkillRun, SkillVersion } from '../../../contract/skills.ts';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { conifer } from '../account.ts';
import { duration, plural } from '../format.ts';
import { goWhenLoaded } from '../hooks/route.ts';
import { takeControl } from '../session/control.tsx';
import { act, Button } from '../ui/button.tsx';
import { Dialog, type Fields, openDialog } from '../ui/dialog.tsx';
import { Checkbox, Field, Select, TextArea } from '../ui/fields.tsx';
import { mending } from './mending.ts';

// A wrong value is refused at once, and belongs in the form. After that the person watches the run.
const REFUSAL_MS = 400;
const MOST_ROWS = 200;

export function RunSkill({
  computer,
  skill,
  dry,
}: {
  computer: ComputerSummary;
  skill: SkillVersion;
  dry?: boolean;
}) {
  const { name, version, status, params, secrets } = skill;
  const trial = status !== 'active';
  const handle = conifer.computer(computer.id);

  const run = async (field: Fields) => {
    const given = (kind: string, declared: object) =>
      Object.fromEntries(
        Object.keys(declared)
          .map((key) => [key, field(`${kind}-${key}`)])
          .filter(([, value]) => value || kind === 'param'),
      );
    const values = given('param', params);
    const files = Object.keys(params).flatMap((key) => {
      const file = document.querySelector<HTMLInputElement>(`dialog input[type=file][name=param-${key}]`)
        ?.files?.[0];
      return file ? { key, file } : [];
    });
    for (const [key, { type, optional }] of Object.entries(params)) {
      if (type === 'boolean' && !optional) values[key] = Boolean(values[key]);
      if (type === 'list' && values[key])
        values[key] = values[key].split('\n').filter((item: string) => item.trim());
      if (type === 'file') values[key] = params[key]?.default ?? '';
    }
    const session = field('session')
      ? handle.session(field('session'))
      : await handle.sessions.create({ label: `Runs ${name}` });
    const [dry_run, repair] = [Boolean(field('dry')), Boolean(field('repair'))];
    const options = { secrets: given('secret', secrets), version, trial, dry_run, repair };
    const start = async () => {
      for (const { key, file } of files) {
        await session.files.write(file.name, new Uint8Array(await file.arrayBuffer()));
        values[key] = file.name;
      }
      return session.skills.run(name, values, options);
    };
    const running = start();
    try {
      await Promise.race([running, new Promise((resolve) => setTimeout(resolve, REFUSAL_MS))]);
    } catch (error) {
      if (!field('session')) await session.destroy({ clean: true });
      throw error;
    }
    const finish = async (outcome: SkillRun) => {
      const { outline } = await handle.skills.get(name, version);
      openDialog(
        <Outcome
          run={outcome}
          outline={outline}
          isDry={dry_run}
          computer={computer.name}
          session={session}
          isOwnSession={!field('session')}
        />,
      );
      // A session stays if there is a stop to look at, or a file to take.
      if (
        field('session') ||
        (outcome.stopped && outcome.stopped.reason !== 'dry_run') ||
        (await session.files.list({ path: 'downloads' }).catch(() => undefined))?.entries.length
      )
        return;
      await session.destroy({ clean: true });
      await goWhenLoaded(computer.name, 'skills', name);
    };
    void act(running.then(finish));
    await goWhenLoaded(computer.name, 'sessions', session.name);
  };

  return (
    <Dialog
      title={`Run ${name}`}
      intro={
        dry
          ? 'Give other values than the example had. Nothing is sent to the site.'
          : trial
            ? `Version ${version} is not active. A trial run acts on the real site all the same.`
            : skill.description
      }
      action="Run"
      onSubmit={run}
    >
      {Object.entries(params).map(([key, param]) => (
        <ParamField key={key} name={key} param={param} />
      ))}
      {Object.entries(secrets).map(([key, { description, vault }]) => (
        <Field
          key={key}
          label={key}
          name={`secret-${key}`}
          hint={description}
          placeholder={vault && `From the vault's ${vault}`}
          secret
        />
      ))}
      <Select label="In session" name="session">
        <option value="">A new session</option>
        {computer.sessions
          .filter(({ kind }) => kind === 'browser')
          .map((session) => (
            <option key={session.name}>{session.name}</option>
          ))}
      </Select>
      <Checkbox name="dry" label="Dry run: stop before anything is sent" checked={dry} />
      <Checkbox name="repair" label="If it stops, let the agent go on" />
    </Dialog>
  );
}

const lines = (value: Param['default']) => [value ?? []].flat().join('\n');

function ParamField({ name, param }: { name: string; param: Param }) {
  if (param.type === 'boolean' && !param.optional)
    return <Checkbox label={name} name={`param-${name}`} checked={String(param.default) === 'true'} />;
  const choices = param.type === 'boolean' ? ['true', 'false'] : param.choices;
  const usual = param.default?.toString();
  if (choices) {
    return (
      <Select label={name} name={`param-${name}`}>
        {param.optional && <option value="">Leave it out</option>}
        {choices.map((choice) => (
          <option key={choice} selected={choice === usual || undefined}>
            {choice}
          </option>
        ))}
      </Select>
    );
  }
  const input = {
    label: param.optional ? `${name} (optional)` : name,
    name: `param-${name}`,
    hint: param.description ?? (param.type === 'list' ? 'One on each line.' : undefined),
    placeholder: param.example?.toString(),
    defaultValue: usual,
    // A text may be left blank, which empties its field.
    required: usual === undefined && !param.optional && param.type !== 'string',
  };
  if (param.type === 'list')
    return (
      <TextArea {...input} rows={3} placeholder={lines(param.example)} defaultValue={lines(param.default)} />
    );
  // A date's own control shows no usual value that is written in the site's way.
  if (param.type === 'file' || (/^(date|time)$/.test(param.type) && /^[\d:]*$|^\d{4}-/.test(usual ?? '')))
    return (
      <Field
        {...input}
        type={param.type as 'date'}
        defaultValue={param.type === 'file' ? undefined : usual}
      />
    );
  return /\n/.test(`${input.placeholder}${usual}`) ? (
    <TextArea {...input} rows={4} />
  ) : (
    <Field {...input} options={param.options} />
  );
}

interface OutcomeProps {
  run: SkillRun;
  isDry: boolean;
  outline: Skill['outline'];
  computer: string;
  session: SessionHandle;
  /** It was made for this run. */
  isOwnSession: boolean;
}

/** A person can show a step whose element has changed. The site's own refusals are not mended so. */
const MENDABLE = /^(not_found|ambiguous|covered|not_ready|check_failed|dialog_open)$/;

function Value({ value }: { value: unknown }) {
  const rows: Record<string, unknown>[] = Array.isArray(value) ? value : [value];
  if (!rows.length) return <>None</>;
  if (typeof rows[0] !== 'object' || !rows[0]) return <>{rows.join(', ')}</>;
  const columns = Object.keys(rows[0]);
  return (
    <div class="result">
      <table>
        <tr>
          {columns.map((column) => (
            <th key={column}>{column}</th>
          ))}
        </tr>
        {rows.slice(0, MOST_ROWS).map((row, at) => (
          <tr key={at}>
            {columns.map((column) => (
              <td key={column}>{String(row[column] ?? '')}</td>
            ))}
          </tr>
        ))}
      </table>
      <small class="soft">
        {plural(rows.length, 'row')}
        {rows.length > MOST_ROWS && `, of which ${MOST_ROWS} are shown`}
      </small>
    </div>
  );
}

function Outcome({ run, outline, isDry, computer, session, isOwnSession }: OutcomeProps) {
  const { name, stopped, data, steps_done, steps_total, duration_ms, repair_turn_id } = run;
  const ending = stopped?.reason === 'dry_run' ? `The dry run of ${name} ended` : `${name} stopped`;
  const title = stopped ? `${ending} at step ${stopped.step} of ${steps_total}` : `${name} is done`;
  const canMend =
    stopped &&
    stopped.step > 0 &&
    MENDABLE.test(stopped.reason) &&
    !outline.some(({ step }) => step.startsWith(`${stopped.step}.`)) &&
    !repair_turn_id;
  const propose = async () => {
    await session.skills.proposeMend();
    document.querySelector('dialog')?.close();
    await goWhenLoaded(computer, 'skills', name);
    if (isOwnSession) await session.destroy({ clean: true });
  };
  const mend = async () => {
    mending.set(session.name, run);
    await takeControl(session);
    await goWhenLoaded(computer, 'sessions', session.name);
  };
  return (
    <Dialog
      action={canMend ? 'Show it this step' : undefined}
      onSubmit={mend}
      title={title}
      intro={stopped?.summary ?? `${plural(steps_done, 'step')} in ${duration(duration_ms)}, with no model.`}
    >
      {stopped && <p class={stopped.reason === 'dry_run' ? undefined : 'callout amber'}>{stopped.message}</p>}
      <p class={run.sent.state === 'unknown' ? 'callout red' : undefined}>{describeSent(run)}</p>
      {outline
        .filter(({ holds }) => isDry && holds.length)
        .map(({ step, holds }) => (
          <p key={step} class="callout amber">
            Step {step} still holds the example's “{holds.join('”, “')}”.
          </p>
        ))}
      {canMend &&
        stopped.reason === 'not_found' &&
        outline.some(({ step, keys }) => step === `${stopped.step}` && keys.action === 'click') && (
          <Button label="Look for the button that took its place" icon={ScanSearch} onPress={propose} />
        )}
      {stopped?.screenshot && (
        <img src={`data:image/png;base64,${stopped.screenshot}`} alt="The page when the run stopped" />
      )}
      {repair_turn_id && <p>The agent is going on from there, and will offer its repair as a draft.</p>}
      <dl class="variables">
        {Object.entries(data).map(([key, value]) => (
          <div key={key}>
            <dt>
              <var>{key}</var>
            </dt>
            <dd>
              <Value value={value} />
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
