import { ConiferError } from '../contract/errors.ts';
import type { Param, ParamValue, Plan, Target } from '../contract/skill-steps.ts';
import { ISO_DATE, readDate, readTime, writeDate } from './dates.ts';
import { filters, mapStrings, render, type Use } from './template.ts';

/** The value as text (a date as YYYY-MM-DD), or what is wrong with it. */
export function checkValue(param: Param, given: ParamValue): { value?: string; problem?: string } {
  const value = String(given);
  if (param.choices && !param.choices.includes(value))
    return { problem: `must be one of ${param.choices.join(', ')}` };
  switch (param.type) {
    case 'string':
      return { value };
    case 'number':
      return /^-?\d+(\.\d+)?$/.test(value) ? { value } : { problem: 'must be a number, like 12 or 0.5' };
    case 'boolean':
      return /^(true|false)$/i.test(value)
        ? { value: value.toLowerCase() }
        : { problem: 'must be true or false' };
    case 'time':
      return readTime(value) ? { value } : { problem: 'must be a time, like 21:37 or 9:37 PM' };
    case 'date': {
      const formats = [...new Set([param.format ?? ISO_DATE, ISO_DATE])];
      const iso = formats.map((format) => readDate(value, format)).find(Boolean);
      return iso ? { value: iso } : { problem: `must be a date written ${formats.join(' or ')}` };
    }
  }
}

/** The values of one run: its checked parameters, and what it has read from the page so far. */
export class Arguments {
  readonly outputs = new Map<string, string>();
  private readonly values = new Map<string, string>();

  constructor(
    private readonly plan: Plan,
    given: Record<string, ParamValue>,
  ) {
    const problems: string[] = [];
    for (const [name, param] of Object.entries(plan.params)) {
      const raw = Object.hasOwn(given, name) ? given[name] : param.default;
      const { value, problem } = raw === undefined ? { problem: 'is missing' } : checkValue(param, raw);
      if (value === undefined) problems.push(`"${name}" ${problem}.`);
      else this.values.set(name, value);
    }
    for (const [name, value] of Object.entries(given)) {
      if (Object.hasOwn(plan.params, name) || Object.hasOwn(plan.secrets, name)) continue;
      // A run that begins part-way is given what the earlier steps read.
      if (plan.steps.some((step) => step.action === 'read' && step.as === name))
        this.outputs.set(name, `${value}`);
      else problems.push(`"${name}" is not a parameter.`);
    }
    if (!problems.length) return;
    const names = Object.keys(plan.params).join(', ') || 'no parameters';
    throw new ConiferError('invalid-field', `${problems.join(' ')} The skill takes ${names}.`);
  }

  readonly text = ({ name, filter }: Use): string => {
    const value = this.values.get(name) ?? this.outputs.get(name);
    if (value === undefined)
      throw new ConiferError('invalid-field', `"${name}" was not read in this run. Pass it in "params".`);
    const format = this.plan.params[name]?.type === 'date' && this.plan.params[name].format;
    if (format && filter !== 'iso') return writeDate(value, format);
    return filters[filter ?? '']?.(value) ?? value;
  };

  /** In a selector too, a value stays text. */
  target(target: Target): Target {
    const escaped = (use: Use) =>
      this.text(use).replace(/[^A-Za-z]/gu, (each) => `\\${each.codePointAt(0)?.toString(16)} `);
    return mapStrings(target, (template, [key]) => render(template, key === 'css' ? escaped : this.text));
  }

  /** A value cannot add a segment, a query or a fragment that the skill did not allow for. */
  readonly inUrl = (use: Use): string => {
    const value = this.text(use);
    if (use.filter === 'raw') return value;
    const parts = use.filter === 'path' ? value.split('/') : [value];
    if (parts.some((part) => /^\.\.?$/.test(part)))
      throw new ConiferError('invalid-field', `"${use.name}" goes into a URL, so it cannot be . or ..`);
    return parts.map((part) => encodeURIComponent(part)).join('/');
  };
}
