import type { Plan, Step } from '../../contract/skill-steps.ts';
import type { SkillRun } from '../../contract/skills.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import type { Lookup } from '../format/template.ts';
import { Stop } from '../replay/stop.ts';
import type { Found } from '../replay/target-waiter.ts';
import { EnteredFields } from './entered-fields.ts';
import { askPage } from './outcome-script.ts';
import { type Fate, SiteAnswer } from './site-answer.ts';

const INPUT = /^(click|press|check|select|drag|upload|dialog)$/;

export const saysWhatCommits = (plan: Plan): boolean =>
  flatten(plan.steps).some((step) => isPageStep(step) && step.commit !== undefined);

/** One run's dealings with the site: the fields that wait to be sent, and what has been sent. */
export class RunOutcome {
  readonly fields = new EnteredFields();
  /** The step of the outermost skill that is being done. */
  step = 0;
  /** Whether that step has sent something that the site holds, or may hold. */
  private lastSentIn?: number;
  private commits = 0;
  private throughStep?: number;
  private unconfirmed = false;
  private unknown = false;

  constructor(
    private readonly dryRun: boolean,
    private readonly beforeCommit?: () => void,
  ) {}

  get sentInThisStep(): boolean {
    return this.lastSentIn === this.step;
  }

  describe(completed: boolean): Pick<SkillRun, 'sent' | 'confirmed'> {
    const { commits, throughStep: through_step, unknown } = this;
    const state = unknown ? 'unknown' : commits ? 'committed' : 'nothing';
    return {
      sent: { state, commits, through_step },
      confirmed: completed && commits > 0 && !this.unconfirmed,
    };
  }

  /** Checks what a step is about to send, and begins to watch for the answer. Undefined for a step that sends nothing. */
  async before(
    step: Step,
    { plan, tab, found, lookup }: { plan: Plan; tab: Tab; found?: Found; lookup: Lookup },
  ): Promise<SiteAnswer | undefined> {
    const commit = step.commit === true ? {} : step.commit || undefined;
    if (step.commit === false || (!commit && !INPUT.test(step.action))) return undefined;
    const isEnter = step.action === 'press' && /(^|\+)(Enter|Return)$/i.test(step.key);
    const purpose =
      step.action === 'click' && found ? await askPage(found.frame, 'purposeOf', found.ref) : undefined;
    const sends = purpose === 'sends' || isEnter;
    if ((commit || sends) && !tab.dialog) {
      // To leave a field before Enter, or in a dry run, could itself save it.
      await this.fields.check({ leave: purpose === 'sends' && !this.dryRun });
      const problem =
        found && (purpose === 'sends' || isEnter) && (await askPage(found.frame, 'formProblem', found.ref));
      if (problem && (commit || purpose === 'sends'))
        throw new Stop('value_changed', `The form was not sent, since the page refuses it. ${problem}`);
    }
    // Where a skill doesn't say what commits, anything might.
    const isHarmless =
      purpose === 'shows' ||
      step.action === 'select' ||
      (step.action === 'press' && /^(Tab|Escape|Arrow\w+)$/.test(step.key));
    const mayCommit = commit || (!saysWhatCommits(plan) && !isHarmless);
    if (this.dryRun && mayCommit)
      throw new Stop(
        'dry_run',
        `The dry run ends here, before the first step that ${commit ? 'commits' : 'may commit'}.`,
      );
    if (mayCommit) this.beforeCommit?.();
    const signsIn = Object.keys(plan.secrets).length > 0;
    return SiteAnswer.begin(tab, {
      commit,
      sends,
      entered: this.fields.texts,
      element: found,
      signsIn,
      lookup,
    });
  }

  after(step: Step, fate: Fate): void {
    if (fate === 'nothing' && step.action === 'click') this.fields.follow('click');
    if (fate === 'nothing' && (step.action === 'press' || step.action === 'type')) this.fields.follow('keys');
    if (fate === 'nothing' || fate === 'refused') return;
    this.lastSentIn = this.step;
    this.unknown = fate === 'unknown';
    if (this.unknown) return;
    this.commits++;
    this.throughStep = this.step;
    this.unconfirmed ||=
      fate === 'taken' && !(step.expect?.text || step.expect?.visible || step.expect?.gone);
    this.fields.clear();
  }
}
