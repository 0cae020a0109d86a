// Puts each of an example's requests where the plan will have it: with its step, or in the plan's lists.
import type { RecordedAction, RecordedRequest } from '../../contract/handoffs.ts';
import type { Requests } from '../../contract/skill-checks.ts';
import { hasAddress, hasOperation } from '../outcome/request-kinds.ts';
import { mayLackWork } from '../recording/unheard-work.ts';
import { classify, kindOf, type Role, seemsReport } from './classify-writes.ts';
import { NoDraft } from './draft-jobs.ts';
import type { ExampleValues } from './example-values.ts';
import type { Actions } from './rules/rule.ts';

const recordedIn = (actions: Actions) => actions.filter((action) => action.type !== 'replayed');
const requestsOf = (action: RecordedAction) => action.effects?.requests ?? [];
const pageOf = (action: RecordedAction) => (action.type === 'navigate' ? action.url : action.page_url);
const distinct = (kinds: string[]) => (kinds.length ? [...new Set(kinds)] : undefined);

/** A method that reads one model reads the others too, and which are read varies with the record. */
export const anyModel = (kind: string): string => kind.replace(/(?<= method=)\S+\.\S+(?=\.\w+$)/, '*');

export function mergeRequests(all: (Requests | undefined)[]): Requests | undefined {
  if (all.includes(undefined)) return undefined;
  const merged = (key: Exclude<keyof Requests, 'partial'>) =>
    distinct(all.flatMap((each) => each?.[key] ?? []));
  return {
    reads: merged('reads') ?? [],
    statistics: merged('statistics'),
    extras: merged('extras'),
    autosaves: merged('autosaves'),
    fails: merged('fails'),
    partial: all.some((each) => each?.partial) || undefined,
  };
}

export class RequestLists {
  private readonly roles: Map<RecordedRequest, Role>;

  constructor(
    private readonly actions: Actions,
    private readonly example: ExampleValues,
    knownReads: (origin: string) => string[],
  ) {
    const isKnownRead = (request: RecordedRequest) =>
      knownReads(URL.parse(request.url)?.origin ?? '').some(
        (kind) => hasAddress(kind, request) && hasOperation(kind, request.operation),
      );
    this.roles = classify(actions, isKnownRead);
    for (const [{ names = [] }, role] of this.roles)
      if (role === 'commit') for (const name of names) example.siteNames.add(name);
    const work = recordedIn(actions).flatMap((action) =>
      requestsOf(action).map((request) => ({ action, request, role: this.roles.get(request) })),
    );
    const commits = work.some(({ request, role }) => role === 'commit' && !seemsReport(request));
    if (mayLackWork(recordedIn(actions), commits))
      throw new NoDraft(
        'not_reusable',
        'No request was seen to end the job, and the site has a shared worker, which may have sent it. Record the job with page tools, and load its page after the recording has begun.',
      );
    const last = work.findLast(
      ({ role, action }) =>
        role === 'commit' || (role === 'refused' && !/^(fill|type|navigate)$/.test(action.type)),
    );
    if (
      last?.role === 'refused' &&
      !work.some(({ role, action }) => role === 'commit' && action === last.action)
    )
      throw refusedExample(
        `${last.request.method} ${URL.parse(last.request.url)?.pathname} was answered with ${(last.request.status ?? 0) >= 400 ? last.request.status : 'an error'}`,
      );
  }

  /** The actions that are kept, each with only what its step needs. A commit of one that was dropped goes to the next. */
  forSteps(kept: Actions): Actions {
    const own = (action: RecordedAction) =>
      requestsOf(action).filter((request) => this.roles.get(request) !== 'extra');
    const inputs = recordedIn(kept).filter(({ effects }) => effects);
    const strays = recordedIn(this.actions).filter(
      ({ effects }) => effects && !inputs.some((other) => other.effects === effects),
    );
    const heirOf = ({ at }: RecordedAction) => inputs.find((other) => other.at >= at) ?? inputs.at(-1);
    return kept.map((action) => {
      if (action.type === 'replayed' || !action.effects) return action;
      const inherited = strays
        .filter((stray) => heirOf(stray) === action && !/^(fill|type|select|check)$/.test(stray.type))
        .flatMap(own);
      const requests = [
        ...inherited.filter((request) => this.roles.get(request) === 'commit'),
        ...own(action),
      ];
      return {
        ...action,
        effects: {
          ...action.effects,
          requests: requests.map((request) => ({ ...request, role: this.roles.get(request) })),
        },
      };
    });
  }

  /** Undefined for a recording that kept no requests, as an earlier release's did not. */
  lists(): Requests | undefined {
    const recorded = recordedIn(this.actions);
    if (
      recorded.some(({ effects }) => effects && !effects.requests) ||
      (recorded.some(({ type }) => type === 'click') && !recorded.some(({ effects }) => effects))
    )
      return undefined;
    const kinds = (test: (request: RecordedRequest) => boolean) =>
      recorded.flatMap((action) =>
        requestsOf(action)
          .filter(test)
          .map((request) => kindOf(request, pageOf(action), this.example)),
      );
    const is = (role: Role) => (request: RecordedRequest) => this.roles.get(request) === role;
    const commits = recorded.flatMap((action) =>
      requestsOf(action)
        .filter((request) => is('commit')(request) && !request.fields.some(({ of }) => of))
        .map((request) => kindOf(request, pageOf(action), this.example)),
    );
    // A commit with no fields could not be told from a read of its kind.
    const besideCommits = (role: Role) =>
      kinds((request) => is(role)(request) && !/^(query|subscription)=/.test(request.operation ?? '')).filter(
        (kind) => !commits.includes(kind),
      );
    return {
      reads: distinct(besideCommits('read').map(anyModel)) ?? [],
      statistics: distinct(besideCommits('statistic')),
      extras: distinct(kinds(is('extra'))),
      autosaves: distinct(kinds((request) => is('commit')(request) && request.hasAutosaves === true)),
      fails: distinct(kinds((request) => (request.status ?? 0) >= 400 && !is('refused')(request))),
      partial: recorded.some(({ effects }) => effects?.hasSharedWorker) || undefined,
    };
  }
}

export const refusedExample = (why: string) =>
  new NoDraft(
    'not_reusable',
    `The site did not take the example: ${why}. A skill made from it would take a refusal for success. Show the job again, with values that the site takes.`,
  );
