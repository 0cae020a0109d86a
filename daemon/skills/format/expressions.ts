// Conditions and arithmetic are CEL, which can't loop for ever, call out or change anything.
import { setFlagsFromString } from 'node:v8';
import { createContext, Script } from 'node:vm';
import { type ASTNode, Environment, serialize } from '@marcbachmann/cel-js';

export type Value = string | number | boolean | null | Value[] | { [name: string]: Value };

const LONGEST_MS = 1000;
const MACROS = /^(all|exists|exists_one|map|filter|bind)$/;

// A pattern that backtracks too much is then matched in linear time, as CEL means it to be.
setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');

function decimalsOf(number: number): number {
  const [digits = '', exponent] = number.toExponential().split('e');
  return Math.max(0, (digits.split('.')[1]?.length ?? 0) - Number(exponent));
}

const rounded = (number: number) => (Number.isInteger(number) ? number : Number(number.toPrecision(15)));

/** A sum has no more decimals than its terms, so 100.10 - 100 is 0.1. */
const add = (a: number, b: number) =>
  Number((a + b).toFixed(Math.min(100, Math.max(decimalsOf(a), decimalsOf(b)) || 0)));

/** What these do to numbers, as they would on paper. People write 1 where CEL wants 1.0. */
const ON_PAPER: Record<string, (a: number, b: number) => number | boolean> = {
  '+': add,
  '-': (a, b) => add(a, -b),
  '*': (a, b) => rounded(a * b),
  '/': (a, b) => rounded(a / b),
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
};

const isNumeric = (value: unknown) => typeof value === 'number' || typeof value === 'bigint';

const environment = new Environment({ unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false });
environment.registerFunction('sum(list): dyn', (list: unknown[]) => {
  if (list.every(isNumeric)) return list.map(Number).reduce(add, 0);
  throw new Error('The list holds something other than numbers. Give its column the type number.');
});
environment.registerFunction('on_paper(string, dyn, dyn): dyn', (sign, a, b) =>
  isNumeric(a) && isNumeric(b) && (typeof a === 'number' || typeof b === 'number')
    ? ON_PAPER[sign]?.(Number(a), Number(b))
    : environment.evaluate(`a ${sign} b`, { a, b }),
);

const isNode = (part: unknown): part is ASTNode => typeof part === 'object' && part !== null && 'op' in part;

/** CEL's own operators can't be replaced, so each use of one becomes a call. */
function withPaperArithmetic(part: unknown): unknown {
  if (Array.isArray(part)) return part.map(withPaperArithmetic);
  if (!isNode(part)) return part;
  // The serializer would cut a number's decimals.
  if (part.op === 'value' && typeof part.args === 'number' && !Number.isInteger(part.args))
    return { op: 'id', args: String(part.args) };
  if (part.op === 'value' && typeof part.args === 'string')
    return { op: 'id', args: JSON.stringify(part.args) };
  const args = withPaperArithmetic(part.args);
  if (!Object.hasOwn(ON_PAPER, part.op)) return { op: part.op, args };
  return { op: 'call', args: ['on_paper', [{ op: 'value', args: part.op }, ...(args as unknown[])]] };
}

const summaryOf = (error: unknown) => (error as { summary?: string }).summary ?? (error as Error).message;

/** What is wrong with the way that it is written, if anything. */
export function syntaxProblem(expression: string): string | undefined {
  try {
    environment.parse(expression);
    return undefined;
  } catch (error) {
    return summaryOf(error);
  }
}

/** Where the expression names a parameter or an output. A macro's own variable, as in `map(row, …)`, is neither. */
export function variablesIn(expression: string): { name: string; start: number }[] {
  const visit = (part: unknown, bound: unknown[]): { name: string; start: number }[] => {
    if (Array.isArray(part)) return part.flatMap((each) => visit(each, bound));
    if (!isNode(part)) return [];
    if (part.op === 'id') return bound.includes(part.args) ? [] : [{ name: part.args, start: part.start }];
    if (part.op !== 'rcall' || !MACROS.test(part.args[0])) return visit(part.args, bound);
    const [, list, rest] = part.args;
    return [...visit(list, bound), ...visit(rest, [...bound, rest[0]?.args])];
  };
  return syntaxProblem(expression) ? [] : visit(environment.parse(expression).ast, []);
}

// Only a script can be given a deadline, and the daemon's other sessions wait while it runs.
const [timed, holder] = [new Script('work()'), createContext({})];

export function evaluate(expression: string, variables: Record<string, Value>): Value {
  const plain = (_key: string, value: unknown) => {
    if (typeof value === 'number' && !Number.isFinite(value)) throw new Error('The result is no number.');
    return typeof value === 'bigint' ? Number(value) : value;
  };
  try {
    const exact = serialize(withPaperArithmetic(environment.parse(expression).ast) as ASTNode);
    holder.work = () => JSON.stringify(environment.evaluate(exact, variables), plain);
    return JSON.parse(timed.runInContext(holder, { timeout: LONGEST_MS }));
  } catch (error) {
    const isLate = (error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    const why = isLate ? `It takes more than ${LONGEST_MS / 1000} s.` : summaryOf(error);
    throw new Error(`The expression ${expression} failed: ${why}`);
  } finally {
    holder.work = undefined;
  }
}
