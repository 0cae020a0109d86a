import { isTextField } from '../../page/injected/dom/fields.ts';
import { collapse, nameOf, textOf } from '../../page/injected/dom/names.ts';
import { ariaRole } from '../../page/injected/dom/roles.ts';
import { focusedElement, isVisible } from '../../page/injected/dom/tree.ts';
import { pagerFor } from '../../page/injected/extract/pager.ts';
import { fieldValue } from '../../page/injected/input/field-value.ts';
import { widgetOf } from '../../page/injected/input/widget.ts';
import { catchUp, hasTimer, stylesLoaded } from '../../page/injected/page-timing.ts';
import { lookUp } from '../../page/injected/refs.ts';
import { hasGuard } from '../guarded-address.ts';
import type { OutcomeScript } from '../outcome/script-types.ts';
import { textsSince, watchTexts } from './new-texts.ts';
import { watchChoices } from './option-ids.ts';
import { watchPresses } from './row-ids.ts';
import { shownRecords } from './shown-records.ts';
import { shownAmong } from './shown-values.ts';
import { signInForm } from './sign-in-form.entry.ts';

export { idsOf } from './option-ids.ts';
export { heldRow } from './row-ids.ts';

/** A picker may wait a frame or two, to see where the focus has gone, before it takes its text. */
const TURNS_AFTER_BLUR = 4;

const formOf = (element: Element) =>
  'form' in element && element.form instanceof HTMLFormElement ? element.form : undefined;
const isSubmit = (element: Element) =>
  formOf(element) && /^(submit|image)$/.test((element as HTMLButtonElement).type);

/** A server that refuses a form often answers 200 with the same form, filled in as it was. */
const formsWith = (values: string[]) =>
  [...document.querySelectorAll<HTMLInputElement>('form[method=post i] :is(input, textarea)')]
    .filter(
      (field) =>
        values.some((value) => collapse(field.value) === collapse(value)) &&
        isTextField(field) &&
        isVisible(field),
    )
    .flatMap((field) => field.closest('form') ?? []);

const isSentHere = (form: Element) =>
  URL.parse(form.getAttribute('action') ?? '', document.baseURI)?.href.split('#')[0] ===
  location.href.split('#')[0];

/** The full search is costly, and most pages have no field that it could find. */
function asksForSignIn(): boolean {
  if (
    !document.querySelector('input[type=password]') &&
    document.querySelectorAll('input:not([type=hidden], [type=submit], [type=checkbox])').length > 1
  )
    return false;
  const { password, username } = signInForm();
  return Boolean(password ?? username);
}

export const pageState: OutcomeScript['pageState'] = async (since, values, ref) => {
  watchTexts();
  watchChoices();
  watchPresses();
  await stylesLoaded();
  const element = ref ? lookUp(ref) : undefined;
  const forms = formsWith(values);
  const [response] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return {
    messages: textsSince(since),
    invalid: [...document.querySelectorAll('[aria-invalid=true]')]
      .filter(isVisible)
      .map((field) => nameOf(field)),
    asksForSignIn: asksForSignIn(),
    shown: shownAmong(values),
    stillThere: !!element && isVisible(element),
    holdsValues: forms.length > 0,
    isFormAgain: forms.some(isSentHere),
    lead:
      (response?.responseStatus ?? 0) >= 400 && document.body ? textOf(document.body).slice(0, 20_000) : '',
  };
};

const pager = () =>
  document.body ? pagerFor(document.querySelector('table, [role=grid]') ?? document.body) : undefined;

export const records: OutcomeScript['records'] = () => ({
  records: shownRecords(),
  hasMore: pager() !== undefined,
  asksForSignIn: asksForSignIn(),
});

export const linked: OutcomeScript['linked'] = () => [...document.links].map(({ href }) => href);

export const turnPage: OutcomeScript['turnPage'] = (most) => {
  const next = pager();
  const bar = next?.closest('ul, nav') ?? next?.parentElement;
  const isFar = (control: Element) =>
    /^\d+$/.test(control.textContent.trim()) && Number(control.textContent) > most;
  if (!(next instanceof HTMLElement) || [...(bar?.querySelectorAll('a, button') ?? [])].some(isFar))
    return false;
  if (hasGuard(next.getAttribute('href') ?? '')) return false;
  next.click();
  return true;
};

export const isCountingDown: OutcomeScript['isCountingDown'] = () => hasTimer('upon input');

export const purposeOf: OutcomeScript['purposeOf'] = (ref) => {
  const element = lookUp(ref);
  if (!element) return 'unknown';
  const role = ariaRole(element);
  if (isSubmit(element)) return 'sends';
  if (
    /^(tab|combobox|textbox|searchbox|treeitem)$/.test(role) ||
    element.matches('summary, [aria-haspopup]:not([aria-haspopup=false])')
  )
    return 'shows';
  if (
    role === 'link' &&
    element.matches(
      'a[href]:not([href^="#"], [href^="javascript:"], [data-method], [data-turbo-method], [onclick])',
    )
  )
    return 'shows';
  return 'unknown';
};

export const fieldStates: OutcomeScript['fieldStates'] = async (refs, leave) => {
  const fields = refs.map(lookUp);
  const focused = focusedElement();
  if (leave && focused && isTextField(focused) && fields.includes(focused)) {
    focused.blur();
    for (let turn = 0; turn < TURNS_AFTER_BLUR; turn++) await catchUp();
  }
  return fields.map((field) => {
    // An editor may keep its text elsewhere, behind a field that nobody sees.
    const isSeen =
      field &&
      isVisible(widgetOf(field)) &&
      !(isTextField(field) && ariaRole(field) !== 'combobox' && getComputedStyle(field).opacity === '0');
    const value =
      field && (isSeen || field.matches('[type=checkbox], [type=radio]')) ? fieldValue(field) : undefined;
    return { ...value, gone: !field, text: value?.partial ? undefined : value?.text };
  });
};

export const formProblem: OutcomeScript['formProblem'] = (ref) => {
  const element = lookUp(ref);
  const form =
    element && (isSubmit(element) || element instanceof HTMLInputElement) ? formOf(element) : undefined;
  if (!form || form.hasAttribute('novalidate') || element?.hasAttribute('formnovalidate')) return undefined;
  const field = form.querySelector(':is(input, select, textarea):invalid');
  return field
    ? `${nameOf(field) || 'A field'}: ${fieldValue(field)?.problem ?? (field as HTMLInputElement).validationMessage}`
    : undefined;
};

export const takesLines: OutcomeScript['takesLines'] = (ref) =>
  !((ref ? lookUp(ref) : focusedElement()) instanceof HTMLInputElement);
