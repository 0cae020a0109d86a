// A form may save itself by a timer. At which step that falls is chance, and so is the address that the form then has.
// The example is therefore read as if only its own save had left, and a run refuses the others.
import type { RecordedAction, RecordedRequest } from '../../contract/handoffs.ts';
import { isReceipt } from './classify-writes.ts';
import type { Actions } from './rules/rule.ts';

interface Sent {
  request: RecordedRequest;
  action: RecordedAction;
}

const isEntry = ({ type }: RecordedAction) => /^(fill|type|select|check)$/.test(type);
const isPress = (action: RecordedAction) =>
  action.type === 'click' && !/^(textbox|spinbutton|combobox)$/.test(action.element.target.role ?? '');
const maySave = (action: RecordedAction) =>
  action.type === 'dialog' ||
  (action.type === 'press' && action.key.endsWith('Enter')) ||
  (action.type === 'click' && /^(button|menuitem)$/.test(action.element.target.role ?? ''));
const isSameCall = ({ request: one }: Sent, { request: other }: Sent) =>
  one.method === other.method && one.url === other.url && one.operation === other.operation;

const idsGained = (before: string, after: string) =>
  after.split(/[/?&=#]/).filter((part) => /\d/.test(part) && !before.split(/[/?&=#]/).includes(part));

/** The earlier writes that `save` makes needless, if the page began them with no press. */
function autosavesOf(save: Sent, earlier: Sent[]): Sent[] {
  const { carries, marks } = save.request;
  const covered = earlier.filter(
    ({ request }) => !request.hasFile && request.carries.every((value) => carries.includes(value)),
  );
  // Its answer, and with it the new address, may have come only during the next step.
  const making = covered.find(
    ({ request, action }) =>
      request.carries.length > 0 &&
      Object.keys(request.answer.flags).some((key) => /^(id|uu?id|pk)$/i.test(key)) &&
      idsGained(action.page_url, save.action.page_url).length > 0,
  );
  // Without a mark of its own, the save could be one more autosave, which a run's press need not bring.
  if (!making && !marks) return [];
  const found = covered.filter((each) => isSameCall(each, save) || isSameCall(each, making ?? save));
  const isUnbidden = found.some((each) => isEntry(each.action) && isSameCall(each, making ?? save));
  // What has no receipt may draw the form anew, which a run needs too.
  const isKept = found.some(({ request }) => isReceipt(request));
  return isUnbidden && isKept && !found.some(({ action }) => action === save.action) ? found : [];
}

/** After the form was left, or had more to offer, the save may have needed what came before. */
function isOneForm(
  actions: Actions,
  first: RecordedAction,
  last: RecordedAction,
): actions is RecordedAction[] {
  return actions.every((action) => {
    if (action.type === 'replayed') return false;
    if (action.type === 'navigate') return action.by === 'page' && action.url === last.page_url;
    // A click may have led to the address, as one on a search's result does.
    if (action !== last && isPress(action) && action.effects?.landing_url) return false;
    const isNewField = action !== first && isEntry(action) && 'element' in action && action.element?.isNew;
    return (
      action.tab === last.tab && [first.page_url, last.page_url].includes(action.page_url) && !isNewField
    );
  });
}

/** The save then goes where the first autosave did, since a run's form has made no record by that time. */
export function withoutAutosaves(recorded: Actions): Actions {
  let actions = recorded.map((action) => (action.type === 'replayed' ? action : structuredClone(action)));
  const sent = actions.flatMap((action): Sent[] =>
    action.type === 'replayed'
      ? []
      : (action.effects?.requests ?? [])
          .filter(({ method, isRead }) => method !== 'GET' && !isRead)
          .map((request) => ({ request, action })),
  );
  const saves = sent.filter(
    (each) =>
      each.request.carries.length &&
      maySave(each.action) &&
      each === sent.findLast((other) => isSameCall(other, each)),
  );
  for (const save of saves) {
    const found = autosavesOf(save, sent.slice(0, sent.indexOf(save)));
    const [first] = found;
    if (!first || !save.action.effects) continue;
    const form = actions.slice(actions.indexOf(first.action), actions.indexOf(save.action) + 1);
    if (!isOneForm(form, first.action, save.action)) continue;

    const { page_url } = first.action;
    const ids = idsGained(page_url, save.action.page_url);
    // What the page then said of its new record, such as who has it open, goes with the record.
    const isOfAutosave = (own: RecordedRequest) =>
      found.some(({ request }) => request === own) ||
      (!own.carries.length && own.url.split('/').some((segment) => ids.includes(segment)));
    if (page_url !== save.action.page_url) save.action.effects.landing_url ??= save.action.page_url;
    for (const action of form) {
      action.page_url = page_url;
      if (action === save.action || !action.effects) continue;
      const requests = action.effects.requests?.filter((own) => !isOfAutosave(own));
      Object.assign(action.effects, { requests, landing_url: undefined });
    }
    actions = actions.filter((action) => action.type !== 'navigate' || !form.includes(action));
    const { method, url, operation } = first.request;
    Object.assign(save.request, { method, url, operation, hasAutosaves: true });
  }
  return actions;
}
