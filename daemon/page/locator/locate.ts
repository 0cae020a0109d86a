// From the way a caller names an element to the element, once it can take the action.
import { ConiferError } from '../../contract/errors.ts';
import { Target } from '../../contract/page.ts';
import type { Purpose } from '../../contract/target.ts';
import type { Located } from '../hooks.ts';
import type { Operation } from '../operation.ts';
import type { Inspection } from '../script-api.ts';
import { isObstacle, type Line, type Obstacle } from '../script-types.ts';
import { outlineOf } from '../snapshot/outline.ts';
import { elementOf, mention, render } from '../snapshot/render.ts';
import type { Frame } from '../tabs/frame.ts';
import { ignoreGone, isGone } from '../tabs/isolated-world.ts';
import { readFrames } from '../tabs/read-frames.ts';

const LISTED = 8;
const WEIGHED = 40;
const RETRY_DELAYS_MS = [0, 16, 50, 100];
const LOAD_POLL_MS = 25;
const TRANSIENT = new Set(['target-not-ready', 'target-covered', 'element-not-found']);

const NEXT_STEPS = {
  'stale-ref': ' Take a new snapshot, or use a ref from the latest changes.',
  'target-covered': ' Close or answer what covers it first.',
  'target-not-ready': ' Take a snapshot to see what the page needs first.',
  'element-not-found': ' Use find to see what there is.',
  'ambiguous-target': '',
  'invalid-field': '',
};

export type Found = Located & Omit<Inspection, 'line'>;

/** The target among the fields of a tool's input. */
function targetIn(input: Target): Target {
  return Object.fromEntries(
    Target.keyof().options.flatMap((key) => (input[key] === undefined ? [] : [[key, input[key]]])),
  );
}

export function hasTarget(input: Target): boolean {
  return Object.keys(targetIn(input)).length > 0;
}

export function obstacleError(
  operation: Operation,
  subject: string,
  { obstacle, reason, other }: Obstacle,
): ConiferError {
  const culprit = other ? ` ${render(other, { ...operation.style, brief: true })}` : '';
  return new ConiferError(obstacle, `${subject} ${reason}${culprit}.${NEXT_STEPS[obstacle]}`);
}

/** The value of an in-page step, or the error for what stood in its way. */
export function unwrap<Value>(operation: Operation, element: Located, result: Value | Obstacle): Value {
  if (isObstacle(result)) throw obstacleError(operation, `The ${mention(element)}`, result);
  return result;
}

export function located({ style }: Operation, frame: Frame, line: Line): Located {
  return { ...elementOf(line, style), frame, password: line.state?.split(', ').includes('password') };
}

const stale = (operation: Operation, ref: string, reason: string) =>
  obstacleError(operation, `Ref ${ref}`, { obstacle: 'stale-ref', reason });

async function byRef(operation: Operation, given: string): Promise<Found> {
  const [, ref, prefix] = /^\[?(?:ref=|@)?(([a-z]+)\d+)\]?$/.exec(given.trim()) ?? [];
  if (!ref)
    throw new ConiferError('invalid-field', `${JSON.stringify(given)} is not a ref. Refs look like e12.`);
  const frame = operation.tab.frames().find((frame) => frame.prefix === prefix);
  if (!frame) throw stale(operation, ref, 'is not of the page that this tab now shows');
  const inspection = await frame.ask('inspect', ref).catch((error) => {
    throw isGone(error) ? stale(operation, ref, 'is of a page that has gone') : error;
  });
  if (isObstacle(inspection)) throw obstacleError(operation, `The element of ref ${ref}`, inspection);
  return { ...inspection, ...located(operation, frame, inspection.line), ref };
}

/** What a target matches in any frame. Hidden elements count only if none is shown. */
export async function search(operation: Operation, input: Target, limit: number, purpose: Purpose = 'read') {
  const target = targetIn(input);
  const results = (await readFrames(operation, (frame) => frame.ask('search', target, limit, purpose))).map(
    ([frame, result]) => {
      if (result !== 'bad-selector') return { frame, ...result };
      throw new ConiferError(
        'invalid-field',
        `${JSON.stringify(target.selector)} is not a CSS selector. To go by text, give name.`,
      );
    },
  );
  const shown = results.some((result) => result.shown);
  const best = results.filter((result) => result.shown === shown);
  return {
    shown,
    count: best.reduce((sum, { count }) => sum + count, 0),
    matches: best.flatMap(({ frame, lines }) => lines.map((line): [Frame, Line] => [frame, line])),
  };
}

export function checkTarget({ ref, name, label, selector, role, row, column, within }: Target): void {
  const given = (...fields: unknown[]) => fields.filter((field) => field !== undefined).length;
  const refuse = (message: string) => {
    throw new ConiferError('invalid-field', message);
  };
  if (given(ref, name, label, selector) > 1 || !given(ref, name, label, selector, role, row, column))
    refuse('Name the element in exactly one way: ref, name, label or selector; or give its row and column.');
  if (given(ref) && given(row, column, within))
    refuse('A ref names one element already. Leave out row, column and within.');
}

/** A target, for a sentence. */
function wordsFor({ role, name, label, selector, row, column, within }: Target): string {
  const quoted = (lead: string, text?: string) => text !== undefined && lead + JSON.stringify(text);
  const kind = role ?? ((name ?? label ?? selector) ? '' : 'a place');
  const words = [kind, quoted('', name ?? selector), quoted('the label ', label), quoted('in the row ', row)];
  return [...words, quoted('in the column ', column), quoted('within ', within)].filter(Boolean).join(' ');
}

class NoMatch extends ConiferError {
  constructor(message: string) {
    super('element-not-found', message);
  }
}

/** What to try in place of a name that nothing has: the controls that have it as a part of theirs. */
async function nearMisses(operation: Operation, name = ''): Promise<string> {
  const wanted = name.trim().toLowerCase();
  const { lines = [] } = wanted ? await outlineOf(operation, { lazy: true }) : {};
  const near = lines.filter((line) => line.ref && operation.redact(line.name).toLowerCase().includes(wanted));
  if (!near.length) return NEXT_STEPS['element-not-found'];
  const listed = near.slice(0, LISTED).map((line) => render(line, { ...operation.style, brief: true }));
  return ` If you mean one of these, give its ref:\n${listed.join('\n')}`;
}

async function locate(
  operation: Operation,
  target: Target,
  purpose: Purpose,
  unfitRoles: string[],
): Promise<Found> {
  if (target.ref !== undefined) return byRef(operation, target.ref);
  const { count, matches, shown } = await search(
    operation,
    target,
    unfitRoles.length ? WEIGHED : LISTED,
    purpose,
  );
  const wanted = wordsFor(target);
  const [first] = matches;
  if (!first) throw new NoMatch(`Nothing matches ${wanted}.`);
  if (count === 1) return byRef(operation, first[1].ref ?? '');
  const [fit, rival] = matches.filter(([, { role }]) => !unfitRoles.includes(role));
  if (fit && !rival && count === matches.length) return byRef(operation, fit[1].ref ?? '');
  if (!shown)
    throw obstacleError(operation, `None of the ${count} matches`, {
      obstacle: 'target-not-ready',
      reason: 'is visible',
    });
  const listed = matches
    .slice(0, LISTED)
    .map(([, line]) => render(line, { ...operation.style, brief: true, urls: true }));
  throw new ConiferError(
    'ambiguous-target',
    `${count} elements match ${wanted}. Give the ref of one:\n${listed.join('\n')}`,
  );
}

/**
 * Finds the target and tries `attempt` on it, again and again while what stands in the way may pass.
 * Among several matches, those of `unfitRoles` could never take the action, and make none ambiguous.
 */
export async function withTarget<Result>(
  operation: Operation,
  target: Target,
  attempt: (element: Found, tries: number) => Promise<Result>,
  { purpose = 'act', unfitRoles = [] }: { purpose?: Purpose; unfitRoles?: string[] } = {},
): Promise<Result> {
  checkTarget(target);
  const isTransient = (error: unknown) => {
    const slug = error instanceof ConiferError ? error.slug : '';
    // A name or selector may match the element's replacement; a ref never does.
    return TRANSIENT.has(slug) || isGone(error) || (slug === 'stale-ref' && target.ref === undefined);
  };
  const locateAndTry = async (tries: number) => {
    operation.waitingFor('the element');
    let element = await locate(operation, target, purpose, unfitRoles);
    while (element.starting && purpose !== 'read' && operation.remainingMs) {
      await operation.sleep(LOAD_POLL_MS);
      element = await locate(operation, target, purpose, unfitRoles);
    }
    operation.signal.throwIfAborted();
    operation.waitingFor(`the ${mention(element)}`);
    return attempt(element, tries);
  };
  try {
    return await operation.retry(locateAndTry, isTransient, (tries) => RETRY_DELAYS_MS[tries] ?? 100);
  } catch (error) {
    if (!(error instanceof NoMatch)) throw error;
    throw new NoMatch(error.message + (await nearMisses(operation, target.name ?? target.label)));
  }
}

/** Finds an element to look at. Unlike one to act on, it need not be a control. */
export function element(operation: Operation, target: Target): Promise<Found> {
  return withTarget(operation, target, async (found) => found, { purpose: 'read' });
}

/** The element that keys go to, in whichever frame; undefined if that is just a page's body. */
export async function focused(
  operation: Operation,
  frame = operation.tab.main,
): Promise<{ frame: Frame; element?: Located }> {
  const line = await frame.ask('focused');
  if (line?.role !== 'iframe') return { frame, element: line && located(operation, frame, line) };
  const child = await frameOf(frame, line.ref);
  return child ? focused(operation, child) : { frame };
}

/** The frame that an `<iframe>` shows. */
export async function frameOf(parent: Frame, ref: string | undefined): Promise<Frame | undefined> {
  for (const child of parent.children) if ((await child.owner().catch(ignoreGone)) === ref) return child;
  return undefined;
}
