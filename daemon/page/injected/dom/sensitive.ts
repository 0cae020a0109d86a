import { isSecret, isTextField } from './fields.ts';
import { nameOf } from './names.ts';

const AUTOCOMPLETE = /one-time-code|cc-(number|csc|exp)/i;
const WORDS =
  /\b(pass ?(word|wd|code|phrase|wort)|pass|pwd?|pin|[th]?otp|[2m] ?fa|one time|two factor|(verification|verify|security|auth\w*|recovery|backup|sms|login|digit) code|cv[cv]|csc|(card|cc) ?(num\w*|no|exp\w*)|(credit|debit) ?card|secret|token|api ?key)\b/i;

const known = new WeakSet<Element>();

function isCardNumber(value: string): boolean {
  const digits = value.replace(/[ -]/g, '');
  if (!/^[2-6]\d{13,18}$/.test(digits)) return false;
  const doubled = (digit: number) => (digit > 4 ? digit * 2 - 9 : digit * 2);
  const terms = [...digits].reverse().map((digit, index) => (index % 2 ? doubled(+digit) : +digit));
  return terms.reduce((sum, term) => sum + term) % 10 === 0;
}

function seemsSensitive(element: Element, entering: string): boolean {
  if (isSecret(element) || AUTOCOMPLETE.test(element.getAttribute('autocomplete') ?? '')) return true;
  if (!isTextField(element)) return false;
  const value = entering || element.value;
  // A code is often asked for in a row of one-character boxes.
  if (element.maxLength === 1 || isCardNumber(value)) return true;
  const label =
    element.previousElementSibling?.matches('label, span, b') && element.previousElementSibling.textContent;
  const said = [element.name, element.id, element.placeholder, nameOf(element), label || ''].join(' | ');
  if (WORDS.test(said.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[_-]|\d+\b/g, ' '))) return true;
  return /^code$/i.test(element.name) && /^\d{4,8}$/.test(value);
}

/** Whether the field takes a password, a one-time code or a card's details. Once it has, it always does. */
export function isSensitive(element: Element, entering = ''): boolean {
  if (!known.has(element) && !seemsSensitive(element, entering)) return false;
  known.add(element);
  return true;
}

export function noteSensitive(element: Element): void {
  known.add(element);
}
