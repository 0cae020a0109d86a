// Conditions and arithmetic are CEL, which can't loop for ever, call out or change anything.
import { Environment } from '@marcbachmann/cel-js';

export type Value = string | number | boolean | null | Value[] | { [name: string]: Value };

const OPERATORS: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

/** Sums of money must not end in 0000004. */
const rounded = (number: number) => Number(number.toPrecision(15));

function numbersIn(list: unknown[]): number[] {
  if (list.every((item) => typeof item === 'number' || typeof item === 'bigint')) return list.map(Number);
  throw new Error('The list holds something other than numbers. Give its column the type number.');
}

const environment = new Environment({ unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false });
environment.registerFunction('sum(list): double', (list) =>
  rounded(numbersIn(list).reduce((sum, item) => sum + item, 0)),
);
// A page's numbers are doubles, and people write 1 where CEL wants 1.0.
for (const [sign, apply] of Object.entries(OPERATORS))
  for (const signature of [`double ${sign} int`, `int ${sign} double`])
    environment.registerOperator(`${signature}: double`, (a, b) => apply(Number(a), Number(b)));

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

export function evaluate(expression: string, variables: Record<string, Value>): Value {
  const plain = (_key: string, value: unknown) => {
    if (typeof value === 'number' && !Number.isFinite(value)) throw new Error('The result is no number.');
    return typeof value === 'bigint'
      ? Number(value)
      : typeof value === 'number' && !Number.isInteger(value)
        ? rounded(value)
        : value;
  };
  try {
    return JSON.parse(JSON.stringify(environment.evaluate(expression, variables), plain));
  } catch (error) {
    throw new Error(`The expression ${expression} failed: ${summaryOf(error)}`);
  }
}
