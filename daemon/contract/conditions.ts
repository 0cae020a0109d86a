// The conditions that a person can make without writing an expression. The console and the daemon share their words.

export const TESTS = {
  has_word: 'has the word',
  contains: 'contains',
  lacks: 'does not contain',
  is: 'is',
  is_not: 'is not',
  above: 'is above',
  at_least: 'is at least',
  below: 'is below',
  at_most: 'is at most',
} as const;
export type Test = keyof typeof TESTS;

const FOR_DATES: Partial<Record<Test, string>> = {
  above: 'is after',
  at_least: 'is on or after',
  below: 'is before',
  at_most: 'is on or before',
};

export const isDateType = (type = ''): boolean => /^date|YYYY/.test(type);

export const testInWords = (test: Test, type?: string): string =>
  (isDateType(type) && FOR_DATES[test]) || TESTS[test];

const SIGNS = { is: '==', is_not: '!=', above: '>', at_least: '>=', below: '<', at_most: '<=' } as const;
export const SIMPLE_TESTS = ['contains', 'lacks', ...Object.keys(SIGNS)] as Test[];

/** A step's condition on one value. `name` may be a column, as in `item.Total`, and `value` a `{{parameter}}`. */
export interface Comparison {
  name: string;
  test: Test;
  value: string;
}

const NAME = String.raw`\w+(?:\["[^"\\]+"\])?`;
const OPERAND = String.raw`"(?:[^"\\]|\\["\\])*"|-?[\d.]+|${NAME}`;
const BY_SIGN = new RegExp(String.raw`^(?:double\((${NAME})\)|(${NAME}|size\(\w+\))) (\S\S?) (${OPERAND})$`);
const BY_PART = new RegExp(String.raw`^(!?)(${NAME})\.contains\((${OPERAND})\)$`);

const variable = (name: string) => name.replace(/\.(.+)/, (_, column) => `[${JSON.stringify(column)}]`);
const nameOf = (written: string) => written.replace(/\["(.+)"\]/, '.$1');

/** `type` is that of the value that is tested. A text that is compared with a number is read as one. */
export function asExpression({ name, test, value }: Comparison, type = 'string'): string {
  const [, other] = /^\{\{(.+)\}\}$/.exec(value) ?? [];
  const isOrder = /^(above|below|at_)/.test(test);
  const isNumber = /^-?\d+(\.\d+)?$/.test(value) && (isOrder || type.startsWith('number'));
  const isPlain = isNumber || (type === 'boolean' && /^(true|false)$/.test(value));
  const operand = other ? variable(other) : isPlain ? value : JSON.stringify(value);
  if (!Object.hasOwn(SIGNS, test))
    return `${test === 'lacks' ? '!' : ''}${variable(name)}.contains(${operand})`;
  // As texts, 9 would be above 10.
  const asNumber = isOrder && !type.startsWith('number') && !isDateType(type) && !/^\d{4}-/.test(value);
  return `${asNumber ? `double(${variable(name)})` : variable(name)} ${SIGNS[test as keyof typeof SIGNS]} ${operand}`;
}

/** Undefined for an expression that says more. */
export function asComparison(expression: string): Comparison | undefined {
  const [, converted, plain, sign, compared] = BY_SIGN.exec(expression) ?? [];
  const [, not, whole, part] = BY_PART.exec(expression) ?? [];
  const bySign = Object.entries(SIGNS).find(([, each]) => each === sign)?.[0] as Test | undefined;
  const [name, operand, test] = [
    converted ?? plain ?? whole,
    compared ?? part,
    part ? (not ? 'lacks' : 'contains') : bySign,
  ] as const;
  if (!name || !operand || !test) return undefined;
  const isPlain = /^(-?[\d.]+|true|false)$/.test(operand);
  const value = operand.startsWith('"') ? JSON.parse(operand) : isPlain ? operand : `{{${nameOf(operand)}}}`;
  return { name: nameOf(name), test, value };
}

export function expressionInWords(expression: string): string {
  const { name, test, value } = asComparison(expression) ?? {};
  if (!name || !test) return expression;
  const [, list] = /^size\((\w+)\)$/.exec(name) ?? [];
  return `${list ? `the number of {{${list}}}` : `{{${name}}}`} ${TESTS[test]} ${value === '' ? 'blank' : `"${value}"`}`;
}
