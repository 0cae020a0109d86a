import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { ConiferError, hasSlug } from '../../contract/errors.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import type { EditSkill, Skill, SkillDiff, SkillVersion } from '../../contract/skills.ts';
import type { DamageReporter } from '../../store/damage.ts';
import { applyEdits, editedProse } from '../format/edits.ts';
import { type File, type Files, readFolder, SKILL_FILE, textOf, withTexts } from '../format/skill-folder.ts';
import { innerSummaries, outcomeSummary, stepSummary } from '../format/step-summary.ts';
import { isBlock, isPageStep, startOf } from '../format/step-tree.ts';
import { readPlan, STEPS_FILE, writePlan } from '../format/steps-file.ts';
import { uncounted } from '../outcome/request-kinds.ts';
import { SiteTurns } from '../replay/site-turns.ts';
import { describeVersion, type NewDraft } from './describe-version.ts';
import { outlineOf } from './outline.ts';
import { type HoldsSecret, refuseSecrets } from './secret-scan.ts';
import { SkillStore } from './skill-store.ts';
import { StepPictures } from './step-pictures.ts';

const MAX_DRAFTS = 200;

/** A Computer's skills: drafts, their review, and the one active version of each. No version ever changes. */
export class SkillLibrary {
  readonly pictures: StepPictures;
  readonly turns = new SiteTurns();
  private readonly store: SkillStore;
  private readonly reads = new Map<string, string[]>();
  private readonly lastParsed = new Map<string, { text: string; plan: Plan }>();
  private readonly holdsSecret: HoldsSecret;

  constructor(options: {
    dir: string;
    picturesDir: string;
    damage: DamageReporter;
    holdsSecret?: HoldsSecret;
  }) {
    this.pictures = new StepPictures(options.picturesDir);
    this.store = new SkillStore(options.dir, options.damage);
    this.holdsSecret = options.holdsSecret ?? (() => false);
  }

  /** What shells mount, read-only. */
  get activeDir(): string {
    return this.store.activeDir;
  }

  /** Call it before a shell starts. */
  prepare(): void {
    this.store.publish();
  }

  versions(name?: string): SkillVersion[] {
    const kept = this.store.readIndex().filter(({ status }) => status !== 'deleted');
    if (name === undefined) return kept;
    const versions = kept.filter((version) => version.name === name);
    if (versions.length) return versions;
    throw new ConiferError(
      'skill-not-found',
      `There is no skill ${name}. See what there is: conifer skill list.`,
    );
  }

  active(): SkillVersion[] {
    return this.versions().filter(({ status }) => status === 'active');
  }

  drafts(): Skill[] {
    return this.versions().flatMap((version) => {
      try {
        return version.status === 'pending' ? [this.open(version)] : [];
      } catch (error) {
        // It has been reported, and must not hide the other drafts.
        if (hasSlug(error, 'file-damaged')) return [];
        throw error;
      }
    });
  }

  /** That version; by default the active one, or else the newest. */
  find(name: string, number?: number): SkillVersion {
    const versions = this.versions(name);
    const found = number
      ? versions.find(({ version }) => version === number)
      : (versions.find(({ status }) => status === 'active') ?? versions.at(-1));
    if (found) return found;
    const known = versions.map(({ version }) => version).join(', ');
    throw new ConiferError('skill-not-found', `${name} has no version ${number}. It has ${known}.`);
  }

  findActive(name: string, number?: number): SkillVersion {
    const found = this.find(name, number);
    if (found.status === 'active') return found;
    const advice = 'An operator can review and activate it, or give it a trial run.';
    throw new ConiferError(
      'skill-not-active',
      `Version ${found.version} of ${name} is not active. ${advice}`,
    );
  }

  files(version: SkillVersion): Files {
    return this.store.read(version);
  }

  plan(version: SkillVersion): Plan {
    const text = textOf(this.files(version), STEPS_FILE);
    if (text !== undefined) return this.parsed(version.name, text);
    const message = `${version.name} has no ${STEPS_FILE}, so only an agent can follow it. Give it to an agent run.`;
    throw new ConiferError('invalid-skill', message);
  }

  /** The kinds of request that the active skills of a site know to be reads. */
  readsOf(origin: string): string[] {
    return this.active().flatMap((version) => {
      const key = `${version.name} ${version.version}`;
      if (!this.reads.has(key)) {
        const plan = version.runnable ? this.planIfWhole(version) : undefined;
        const [start = '', requests] = [plan && startOf(plan), plan?.requests];
        this.reads.set(
          key,
          (requests?.reads ?? []).map((kind) => kind.replace(/ \//, ` ${URL.parse(start)?.origin}/`)),
        );
      }
      return (this.reads.get(key) ?? []).filter((kind) => kind.includes(` ${origin}/`));
    });
  }

  open(version: SkillVersion): Skill {
    const files = this.files(version);
    const steps_yaml = textOf(files, STEPS_FILE);
    const plan = steps_yaml === undefined ? undefined : readPlan(steps_yaml);
    const steps = (plan?.steps ?? []).map((step) => ({
      action: step.action,
      summary: stepSummary(step),
      check: outcomeSummary(step),
      ...(isPageStep(step) && step.commit && { commit: true }),
      ...(isPageStep(step) && step.optional && { optional: true }),
      ...(this.pictures.find(version.name, stepSummary(step)) && { picture: true }),
      ...(isBlock(step) && { inner: innerSummaries(step) }),
    }));
    const body = textOf(files, SKILL_FILE) ?? '';
    return {
      ...version,
      body,
      steps_yaml,
      start: plan?.start,
      steps,
      outline: plan ? outlineOf(plan) : [],
      reads: uncounted(plan?.requests),
      files: [...files.keys()],
    };
  }

  /** Checks a folder and keeps it as the next version of its skill, for review. */
  add(draft: NewDraft): Skill {
    const { files } = draft;
    const folder = readFolder(files, draft.name);
    refuseSecrets(files, folder.plan, this.holdsSecret);
    const index = this.store.readIndex();
    if (index.filter(({ status }) => status === 'pending').length >= MAX_DRAFTS)
      throw new ConiferError(
        'storage-exhausted',
        `${MAX_DRAFTS} drafts wait for review. Activate or delete some.`,
      );
    const { name, ...described } = describeVersion(draft, folder);
    const version: SkillVersion = {
      name,
      version: this.store.nextNumber(name),
      status: 'pending',
      ...described,
    };
    this.store.add(version, files);
    return this.open(version);
  }

  /** A new draft, which is that version with these changes. */
  edit(name: string, number: number, { steps_yaml, edits = [] }: EditSkill): Skill {
    const old = this.find(name, number);
    const files = this.files(old);
    const plan = () => (steps_yaml === undefined ? this.plan(old) : readPlan(steps_yaml));
    const edited = edits.length ? applyEdits(plan(), edits) : undefined;
    const steps = edited ? writePlan(edited) : steps_yaml;
    if (!steps) throw new ConiferError('invalid-field', 'Give steps_yaml or edits.');
    const changed = withTexts(
      files,
      editedProse(textOf(files, SKILL_FILE) ?? '', edits, edited ?? plan()),
      steps,
    );
    const summariesOf = (each: Plan) => outlineOf(each).map(({ summary }) => summary);
    const kept = summariesOf(edited ?? plan());
    const gone = old.runnable ? summariesOf(this.plan(old)).filter((summary) => !kept.includes(summary)) : [];
    return this.add({
      files: changed,
      name,
      origin: 'edit',
      reason: `Version ${number}, edited.`,
      tainted: old.tainted,
      // Those that quote a step go when it does.
      warnings: old.warnings.filter((warning) => !gone.some((summary) => warning.includes(summary))),
    });
  }

  activate(name: string, number: number): void {
    // This refuses a version whose files are damaged.
    this.files(this.find(name, number));
    this.update(name, (version) => {
      if (version.version !== number) return retired(version);
      if (version.status === 'active') return version;
      return { ...version, status: 'active', activated_at: new Date().toISOString() };
    });
  }

  deactivate(name: string): void {
    this.find(name);
    this.update(name, retired);
  }

  /** Its files go. Its record stays, so that its number is never used again. */
  delete(name: string, number: number): SkillVersion {
    const deleted: SkillVersion = { ...this.find(name, number), status: 'deleted' };
    const emptied = { ...deleted, description: '', reason: undefined, params: {}, secrets: {}, warnings: [] };
    this.update(name, (version) => (version.version === number ? emptied : version));
    this.store.remove(deleted);
    if (!this.versions().some((version) => version.name === name)) this.pictures.remove(name);
    return deleted;
  }

  /** By default, from the active version (or else the previous one) to the newest. */
  diff(name: string, numbers: { from?: number; to?: number }): SkillDiff {
    const versions = this.versions(name);
    const to = this.find(name, numbers.to ?? versions.at(-1)?.version);
    const from = numbers.from
      ? this.find(name, numbers.from)
      : (versions.find(({ status, version }) => status === 'active' && version !== to.version) ??
        versions.findLast(({ version }) => version < to.version));
    const before: Files = from ? this.files(from) : new Map();
    const after = this.files(to);
    const patches = [...new Set([...before.keys(), ...after.keys()])].sort().map((path) => {
      const [old, current] = [comparable(before.get(path)), comparable(after.get(path))];
      if (old === current) return '';
      const names = [from ? `v${from.version}/${path}` : '/dev/null', `v${to.version}/${path}`] as const;
      const options = { headerOptions: FILE_HEADERS_ONLY, stripTrailingCr: true, maxEditLength: 2000 };
      const patch = createTwoFilesPatch(...names, old, current, undefined, undefined, options);
      return patch ?? `${names.join(' and ')} differ in more than 2000 lines\n`;
    });
    return { name, from: from?.version ?? null, to: to.version, diff: patches.join('') };
  }

  /** Each row of a batch asks for the same plan. */
  private parsed(name: string, text: string): Plan {
    const last = this.lastParsed.get(name);
    const plan = last?.text === text ? last.plan : readPlan(text);
    this.lastParsed.set(name, { text, plan });
    return structuredClone(plan);
  }

  /** Damage has been reported, and must not hide what the other skills know. */
  private planIfWhole(version: SkillVersion): Plan | undefined {
    try {
      return this.plan(version);
    } catch {
      return undefined;
    }
  }

  private update(name: string, change: (version: SkillVersion) => SkillVersion): void {
    const index = this.store.readIndex();
    this.store.writeIndex(index.map((version) => (version.name === name ? change(version) : version)));
    this.store.publish(name);
  }
}

const retired = (version: SkillVersion): SkillVersion =>
  version.status === 'active' ? { ...version, status: 'inactive' } : version;

function comparable(file?: File): string {
  if (!file) return '';
  const hash = () => createHash('sha256').update(file.bytes).digest('hex');
  return (
    (file.executable ? '(executable)\n' : '') +
    (isUtf8(file.bytes) ? file.bytes : `(binary, SHA-256 ${hash()})\n`)
  );
}
