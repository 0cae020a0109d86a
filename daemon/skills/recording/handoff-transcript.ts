import { SessionSecrets } from '../../access/secrets.ts';
import type { Action, ElementDescriptor, HandoffDetail, RecordedAction } from '../../contract/handoffs.ts';
import type { Report } from '../script-types.ts';
import { redactRecording, SHORTEST_SEARCHED } from './redact.ts';

const MAX_ENTRIES = 1000;
/** The id of what a person pointed out, which the page knows nothing of. */
const MARK = 'mark';

export type Contents = Pick<
  HandoffDetail,
  | 'actions'
  | 'nav'
  | 'form_submit'
  | 'xhr_submit'
  | 'clicked_action'
  | 'start_url'
  | 'current_url'
  | 'partial'
>;

export interface Place {
  tab: string;
  page_url: string;
}

/** What a person did, as it is told. It holds secrets until `finish`, and so never leaves memory. */
export class HandoffTranscript {
  partial = false;
  private readonly actions: { action: RecordedAction; id?: string }[] = [];
  private readonly forms: HandoffDetail['form_submit'] = [];
  private readonly requests: HandoffDetail['xhr_submit'] = [];
  private readonly reactions = new Set<string>();
  private readonly states = new Map<string, string[]>();
  private readonly sensitive = new Set<string>();
  private readonly secretFields = new Set<string>();
  private readonly secretValues = new Set<string>();

  constructor(private readonly secrets: SessionSecrets) {}

  add(action: Action, place: Place, id?: string): void {
    this.keep(this.actions, { action: { ...action, ...place, at: now() }, id });
  }

  get knowsSecrets(): boolean {
    return this.sensitive.size > 0 || this.secrets.any;
  }

  get last(): RecordedAction | undefined {
    return this.actions.findLast(({ id }) => id !== MARK)?.action;
  }

  mark(action: Action, place: Place): void {
    this.add(action, place, MARK);
  }

  get endsWithMark(): boolean {
    return this.actions.at(-1)?.id === MARK;
  }

  unmark(): void {
    this.actions.pop();
  }

  /** The actions until now, without secrets. Unlike `finish`, it doesn't take a half-typed password for a whole one. */
  soFar(): RecordedAction[] {
    const isSecret = ({ action, id = '' }: (typeof this.actions)[number]) =>
      action.type === 'fill' && this.sensitive.has(id);
    const typed = this.actions.flatMap((each) =>
      isSecret(each) && 'value' in each.action ? each.action.value : [],
    );
    const values = [...typed, ...this.secretValues];
    const known = new SessionSecrets();
    for (const value of values) if (value.trim().length >= SHORTEST_SEARCHED) known.conceal(value);
    const actions = this.actions.map((each) => {
      const { value: _, ...rest } = each.action as RecordedAction & { value?: string };
      return isSecret(each) ? ({ ...rest, secret: 0 } as RecordedAction) : each.action;
    });
    const redact = (text: string) => known.redact(this.secrets.redact(text));
    return redactRecording(actions, { redact, values, fields: this.secretFields });
  }

  /** What has been typed since the action `after`, less secrets. */
  enteredSince(after?: RecordedAction): string[] {
    const since = this.actions.slice(this.actions.findIndex(({ action }) => action === after) + 1);
    return [
      ...new Set(
        since.flatMap(({ action, id = '' }) =>
          action.type === 'fill' && 'value' in action && !this.sensitive.has(id) ? action.value : [],
        ),
      ),
    ];
  }

  /** A query may hold what is being typed, key by key. */
  addRequest(method: string, url: string): void {
    this.keep(this.requests, { at: now(), method, url: url.replace(/[?#].*/s, '') });
  }

  /** Returns the elements that it keeps, for the caller to say which frame they are in. */
  take(report: Report, place: Place): ElementDescriptor[] {
    switch (report.kind) {
      case 'action':
        this.add(report.action, place, report.id);
        return Object.entries(report.action).flatMap(([key, value]) =>
          key === 'element' || key === 'to' ? (value as ElementDescriptor) : [],
        );
      case 'entry': {
        const { id, element, value, shown_in } = report;
        if (report.sensitive) this.sensitive.add(id);
        if (this.actions.at(-1)?.id === id) this.actions.pop();
        this.add({ type: 'fill', element, value, shown_in }, place, id);
        return [element, ...shown_in];
      }
      case 'sensitive':
        this.sensitive.add(report.id);
        this.secretValues.add(report.value);
        if (report.field) this.secretFields.add(report.field);
        break;
      case 'reaction':
        this.reactions.add(report.id);
        break;
      case 'state':
        this.states.set(report.id, report.sets);
        break;
      case 'double':
        this.joinClicks();
        break;
      case 'submit':
        this.keep(this.forms, { at: now(), ...report.form });
    }
    return [];
  }

  /** From now on the session's agent and page tools redact what was typed into secret fields. */
  conceal(): string[] {
    const typed = this.actions.flatMap(({ action, id }) =>
      'value' in action && this.sensitive.has(id ?? '') ? action.value : [],
    );
    const values = [...new Set([...typed, ...this.secretValues])].filter(Boolean);
    // A code that was typed into a box for each character, and a card's number without its spaces.
    const joined = typed.filter((value) => value.length === 1).join('');
    const bare = values.filter((value) => /^[\d -]+$/.test(value)).map((value) => value.replace(/\D/g, ''));
    for (const value of [...values, joined, ...bare])
      if (value.trim().length >= SHORTEST_SEARCHED) this.secrets.conceal(value);
    return values;
  }

  finish(urls: Pick<Contents, 'start_url' | 'current_url'>): Contents {
    const values = this.conceal();
    const actions = this.actions.map(({ action, id = '' }): RecordedAction => {
      if (action.type === 'click')
        return { ...action, changed: this.reactions.has(id), sets: this.states.get(id) };
      if (action.type === 'dialog' && action.entry && 'value' in action.entry && this.sensitive.has(id))
        return { ...action, entry: { secret: values.indexOf(action.entry.value) } };
      if (action.type !== 'fill' || !('value' in action) || !action.value || !this.sensitive.has(id))
        return action;
      const { value, shown_in: _, ...rest } = action;
      return { ...rest, secret: values.indexOf(value) };
    });
    const contents: Contents = {
      ...urls,
      partial: this.partial,
      nav: actions.flatMap((action) =>
        action.type === 'navigate' ? { at: action.at, url: action.url } : [],
      ),
      form_submit: this.forms,
      xhr_submit: this.requests,
      clicked_action: actions.flatMap((action) => {
        if (action.type !== 'click' && action.type !== 'check') return [];
        const { role, name, label, text } = action.element.target;
        return { at: action.at, url: action.page_url, role, name: name ?? label ?? text?.[0] };
      }),
      actions,
    };
    return redactRecording(contents, { redact: this.secrets.redact, values, fields: this.secretFields });
  }

  private joinClicks(): void {
    const [first, second] = this.actions.slice(-2);
    if (first?.action.type !== 'click' || second?.action.type !== 'click') return;
    first.action.count = 2;
    // The recorder watches the second click for what the two bring about.
    Object.defineProperty(first.action, 'effects', {
      enumerable: true,
      get: () => second.action.effects,
      set() {},
    });
    this.actions.pop();
  }

  private keep<Item>(list: Item[], item: Item): void {
    if (list.length < MAX_ENTRIES) list.push(item);
    else this.partial = true;
  }
}

const now = () => new Date().toISOString();
