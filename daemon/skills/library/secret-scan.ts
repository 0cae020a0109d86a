import { ConiferError } from '../../contract/errors.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import type { Files } from '../format/skill-folder.ts';
import { walk } from '../format/step-tree.ts';
import { STEPS_FILE } from '../format/steps-file.ts';
import { usesIn } from '../format/template.ts';
import { YamlSource } from '../format/yaml-source.ts';

/** Tells whether a text holds one of the secrets that a session was given or saw typed. */
export type HoldsSecret = (text: string) => boolean;

const SHAPES: [what: string, pattern: RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/],
  ['a Conifer token', /\b(pk|ct|ps|dt)_[\w-]{32}/],
  ['an API key', /\b(sk-[\w-]{24}|[sr]k_live_\w{16}|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35})/],
  ['an access token', /\b(gh[pousr]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}|xox[abprs]-[\w-]{16})/],
  ['an access token', /\beyJ[\w-]{8,500}\.eyJ[\w-]{8}|\bBearer (?=[\w.~+/-]{0,200}\d)[\w.~+/-]{24}/],
  ['a password in a URL', /:\/\/[^\s/:@]{1,200}:[^\s/@{$<]{1,200}@/],
  // A value with a digit: "password: the one in the vault" is prose.
  [
    'a password',
    /\b(password|passwd|api[_-]?key|secret|token)["']? ?[:=] ?["']?(?=[^\s"'&]{0,64}\d)[^\s"'&{$<[(]{8}/i,
  ],
];

function refusal(file: string, line: number, what: string): ConiferError {
  const advice =
    'Declare it under "secrets" in steps.yaml, write {{its_name}} in its place, and pass it to each run.';
  return new ConiferError('secret-in-skill', `${file}:${line}: This holds ${what}. ${advice}`, {
    file,
    line,
  });
}

/** Every session of a Computer can read its skills, so none may hold a secret. The refusal never quotes it. */
export function refuseSecrets(files: Files, plan: Plan | undefined, holds: HoldsSecret): void {
  for (const [path, { bytes }] of files) {
    const text = bytes.toString();
    const shapes = SHAPES.filter(([, pattern]) => pattern.test(text));
    if (!shapes.length && !holds(text)) continue;
    for (const [index, line] of text.split('\n').entries()) {
      const what = holds(line) ? "a session's secret" : shapes.find(([, pattern]) => pattern.test(line))?.[0];
      if (what) throw refusal(path, index + 1, what);
    }
  }
  for (const [step, at] of walk(plan?.steps ?? [])) {
    if ((step.action !== 'fill' && step.action !== 'type') || !step.value) continue;
    const { hints, name, label } = step.target ?? {};
    if (hints?.type !== 'password' && !/\bpass(word|phrase|code)\W*$/i.test(name ?? label ?? '')) continue;
    const uses = usesIn(step.value).map((use) => plan?.params[use.name]);
    if (uses.length && uses.every((param) => param?.default === undefined && param?.example === undefined))
      continue;
    const source = new YamlSource(STEPS_FILE, String(files.get(STEPS_FILE)?.bytes));
    throw refusal(STEPS_FILE, source.mistake([...at, 'value'], '').line, 'the value of a password field');
  }
}
