import { posix } from 'node:path';
import { messageOf } from '../../contract/errors.ts';
import type { ParamValue, Plan } from '../../contract/skill-steps.ts';
import { partsOf } from '../../files/paths.ts';
import { itemsOf } from '../../skills/format/param-values.ts';
import { flatten } from '../../skills/format/step-tree.ts';
import { render, usesIn } from '../../skills/format/template.ts';
import { RunValues } from '../../skills/replay/run-values.ts';

/** Gives the paths that a row's run will upload, other than what it downloads by itself. */
export function uploadsOf(plan: Plan): (values: Record<string, ParamValue>) => string[] {
  const templates = flatten(plan.steps)
    .flatMap((step) => (step.action === 'upload' ? step.files : []))
    .filter((path) => !path.startsWith('downloads/'))
    .filter((path) => usesIn(path).every(({ name }) => Object.hasOwn(plan.params, name)));
  return (given) =>
    templates.flatMap((template) => {
      const values = new RunValues(plan, given);
      const uses = usesIn(template);
      if (uses.some((use) => !values.text(use))) return [];
      const list = uses.find(({ name }) => plan.params[name]?.type === 'list')?.name;
      if (!list) return render(template, values.text);
      return itemsOf(given[list] ?? values.listOf(list)).map((item) =>
        render(template, (use) => (use.name === list ? item : values.text(use))),
      );
    });
}

/** Finds a row's file among those of its batch: by its path, or else by the end of it if that fits just one. */
export function finderAmong(names: string[]): (path: string) => { name?: string; problem?: string } {
  const plain = (path: string) => path.normalize().replaceAll('\\', '/');
  const baseOf = (path: string) => posix.basename(plain(path)).toLowerCase();
  const byBase = new Map<string, string[]>();
  for (const name of names) if (!byBase.get(baseOf(name))?.push(name)) byBase.set(baseOf(name), [name]);
  return (path) => {
    let wanted: string;
    try {
      wanted = partsOf(plain(path)).join('/');
    } catch (error) {
      return { problem: messageOf(error) };
    }
    const alike = byBase.get(baseOf(path)) ?? [];
    const endsIn = (whole: string, end: string) =>
      `/${whole}`.toLowerCase().endsWith(`/${end}`.toLowerCase());
    const exact = alike.filter((name) => plain(name) === wanted);
    const [name, other] = exact.length
      ? exact
      : alike.filter(
          (each) => endsIn(plain(each), wanted.replace(/^attachments\//, '')) || endsIn(wanted, plain(each)),
        );
    if (other) return { problem: `The file ${path} could be ${name} or ${other}. Write its folder too.` };
    return name ? { name } : { problem: `The file ${path} is not among the batch's files.` };
  };
}
