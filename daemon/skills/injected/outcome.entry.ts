import { isTextField } from '../../page/injected/dom/fields.ts';
import { collapse, nameOf, textOf } from '../../page/injected/dom/names.ts';
import { ariaRole } from '../../page/injected/dom/roles.ts';
import { focusedElement, isVisible } from '../../page/injected/dom/tree.ts';
import { fieldValue } from '../../page/injected/input/field-value.ts';
import { widgetOf } from '../../page/injected/input/widget.ts';
import { catchUp } from '../../page/injected/page-timing.ts';
import { lookUp } from '../../page/injected/refs.ts';
import type { OutcomeScript } from '../outcome/script-types.ts';
import { shownMessages } from './messages.ts';
import { shownAmong } from './shown-values.ts';

const SENDS =
  /\b(save|submit|create|send|add|update|apply|confirm|delete|remove|ok|yes|done|finish|publish|post|pay|order|buy|book|deploy|rename|upload|import|register|sign ?up|speichern|senden|erstellen|enregistrer|envoyer|valider|guardar|enviar|salva|opslaan)\b|保存|提交|送信|저장/i;

/** A picker may wait a frame or two, to see where the focus has gone, before it takes its text. */
const TURNS_AFTER_BLUR = 4;

const formOf = (element: Element) =>
  'form' in element && element.form instanceof HTMLFormElement ? element.form : undefined;
const isSubmit = (element: Element) =>
  formOf(element) && /^(submit|image)$/.test((element as HTMLButtonElement).type);

/** A server that refuses a form often answers 200 with the same form, filled in as it was. */
const isInAField = (value: string) =>
  [...document.querySelectorAll<HTMLInputElement>('form[method=post i] :is(input, textarea)')].some(
    (field) => collapse(field.value) === collapse(value) && isTextField(field) && isVisible(field),
  );

export const pageState: OutcomeScript['pageState'] = (values, ref, sent) => {
  const element = ref ? lookUp(ref) : undefined;
  const passwords = [...document.querySelectorAll('input[type=password]')].filter(isVisible);
  const [response] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return {
    messages: shownMessages(),
    // A form with two of them changes a password.
    asksForPassword: passwords.length === 1,
    shown: shownAmong(values),
    stillThere: (!!element && isVisible(element)) || sent.some(isInAField),
    lead: (response?.responseStatus ?? 0) >= 400 && document.body ? textOf(document.body).slice(0, 1000) : '',
  };
};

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
  return role !== 'option' && SENDS.test(nameOf(element).slice(0, 60)) ? 'sends' : 'unknown';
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
    return { ...value, text: value?.partial ? undefined : value?.text };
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
