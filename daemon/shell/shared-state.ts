import { MIB } from '../contract/config/limits.ts';
import { WORKDIR } from '../contract/files.ts';
import { quote, type Report } from './framing.ts';

/** Each bash sets these for itself, so they are not shared. */
const UNSHARED = /^(PWD|OLDPWD|SHLVL|_|PROMPT_COMMAND|__conifer.*)$/;
const MAX_SIZE = 8 * MIB;

/** What the session's commands have changed. It outlives every shell, and the sandbox. */
export class SharedState {
  /** Latin1, like all text of a report. */
  directory = WORKDIR;
  /** Each variable's declaration, or '' for one that was unset. */
  readonly variables = new Map<string, string>();
  private size = 0;

  constructor(readonly onChange?: () => void) {}

  get cwd(): string {
    return Buffer.from(this.directory, 'latin1').toString();
  }

  set(name: string, declaration: string): void {
    const size = this.size + declaration.length - (this.variables.get(name)?.length ?? -name.length);
    if (size > MAX_SIZE) return;
    this.size = size;
    // A copy, since a slice would keep its whole report alive.
    this.variables.set(structuredClone(name), structuredClone(declaration));
  }
}

/**
 * One shell's copy of the shared state. Only differences travel, in both directions, so two shells
 * at work together don't undo each other's changes.
 */
export class StateCopy {
  private directory: string;
  private variables: Map<string, string>;

  constructor(
    private readonly shared: SharedState,
    first: Report,
  ) {
    this.directory = first.cwd;
    this.variables = declarationsOf(first);
  }

  record(report: Report): void {
    if (report.cwd.startsWith('/') && report.cwd !== this.directory) {
      this.directory = report.cwd;
      this.shared.directory = report.cwd;
    }
    this.shared.onChange?.();
    if (!report.exports) return;
    const [before, now] = [this.variables, declarationsOf(report)];
    for (const [name, declaration] of now)
      if (before.get(name) !== declaration) this.shared.set(name, declaration);
    for (const name of before.keys()) if (!now.has(name)) this.shared.set(name, '');
    this.variables = now;
  }

  /** One line of bash that brings the shell up to date. */
  catchUp(): string {
    const word = (text: string) => quote(Buffer.from(text, 'latin1'));
    const steps: string[] = [];
    if (this.directory !== this.shared.directory) {
      this.directory = this.shared.directory;
      steps.push(`builtin cd -- ${word(this.directory)}`);
    }
    for (const [name, declaration] of this.shared.variables) {
      if ((this.variables.get(name) ?? '') === declaration) continue;
      steps.push(`builtin unset -v ${name}`);
      if (declaration) {
        this.variables.set(name, declaration);
        steps.push(`builtin eval ${word(declaration.replace('declare', 'builtin declare -g'))}`);
      } else this.variables.delete(name);
    }
    return steps.map((step) => `${step} || :; `).join('');
  }
}

function declarationsOf({ exports }: Report): Map<string, string> {
  const declarations = new Map<string, string>();
  for (const declaration of exports.trimEnd().split(/\n(?=declare -[a-z]*x[a-z]* \w+(?:=|$))/im)) {
    const name = /^declare -\w+ (\w+)/.exec(declaration)?.[1];
    if (name && !UNSHARED.test(name)) declarations.set(name, declaration);
  }
  return declarations;
}
