import type { ComputerSummary } from '../../../contract/console.ts';
import { describeSent } from '../../../contract/run-words.ts';
import type { Param } from '../../../contract/skill-steps.ts';
import type { SkillRun, SkillVersion } from '../../../contract/skills.ts';
import { conifer } from '../account.ts';
import { duration, plural } from '../format.ts';
import { goWhenLoaded } from '../hooks/route.ts';
import { act } from '../ui/button.tsx';
import { Dialog, type Fields, openDialog } from '../ui/dialog.tsx';
import { Checkbox, Field, Select, TextArea } from '../ui/fields.tsx';

// A wrong value is refused at once, and belongs in the form. After that the person watches the run.
const REFUSAL_MS = 400;

export function RunSkill({ computer, skill }: { computer: ComputerSummary; skill: SkillVersion }) {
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
    const session = field('session')
      ? handle.session(field('session'))
      : await handle.sessions.create({ label: `Runs ${name}` });
    const [dry_run, repair] = [Boolean(field('dry')), Boolean(field('repair'))];
    const options = { secrets: given('secret', secrets), version, trial, dry_run, repair };
    const running = session.skills.run(name, given('param', params), options);
    try {
      await Promise.race([running, new Promise((resolve) => setTimeout(resolve, REFUSAL_MS))]);
    } catch (error) {
      if (!field('session')) await session.destroy({ clean: true });
      throw error;
    }
    const finish = async (outcome: SkillRun) => {
      openDialog(<Outcome run={outcome} />);
      // A session stays if there is a stop to look at, or a file to take.
      if (
        field('session') ||
        outcome.stopped ||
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
        trial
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
      <Checkbox name="dry" label="Dry run: stop before anything is sent" />
      <Checkbox name="repair" label="If it stops, let the agent go on" />
    </Dialog>
  );
}

function ParamField({ name, param }: { name: string; param: Param }) {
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
    hint: param.description ?? (param.type === 'date' ? 'YYYY-MM-DD' : undefined),
    placeholder: param.example?.toString(),
    defaultValue: usual,
    required: usual === undefined && !param.optional,
  };
  return /\n/.test(`${input.placeholder}${usual}`) ? <TextArea {...input} rows={4} /> : <Field {...input} />;
}

function Outcome({ run }: { run: SkillRun }) {
  const { name, stopped, outputs, steps_done, steps_total, duration_ms, repair_turn_id } = run;
  const ending = stopped?.reason === 'dry_run' ? `The dry run of ${name} ended` : `${name} stopped`;
  const title = stopped ? `${ending} at step ${stopped.step} of ${steps_total}` : `${name} is done`;
  return (
    <Dialog
      title={title}
      intro={stopped?.summary ?? `${plural(steps_done, 'step')} in ${duration(duration_ms)}, with no model.`}
    >
      {stopped && <p class="callout amber">{stopped.message}</p>}
      <p class={run.sent.state === 'unknown' ? 'callout red' : undefined}>{describeSent(run)}</p>
      {stopped?.screenshot && (
        <img src={`data:image/png;base64,${stopped.screenshot}`} alt="The page when the run stopped" />
      )}
      {repair_turn_id && <p>The agent is going on from there, and will offer its repair as a draft.</p>}
      <dl class="variables">
        {Object.entries(outputs).map(([key, value]) => (
          <div key={key}>
            <dt>
              <var>{key}</var>
            </dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
