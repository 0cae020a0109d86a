// Finds a sign-in form as a password manager does: by its fields' types, autocomplete tokens and names.
import { isDisabled } from '../../page/injected/dom/fields.ts';
import { collapse } from '../../page/injected/dom/names.ts';
import { ancestorsOf, elementsIn, isVisible } from '../../page/injected/dom/tree.ts';
import { refOf } from '../../page/injected/refs.ts';
import type { SignInForm, SignInSigns, StrangersView } from '../sign-in/form-types.ts';

const SIGN_IN =
  /(sign|log)[io]n\b|(?<![a-z])(sign|log)[\s_-][io]n\b|anmelden|einloggen|(?<![a-zé])connexion|se connecter|iniciar sesi[oó]n|\b(accedi|entrar)\b|inloggen|войти|ログイン|登录|登入|로그인/i;
const SIGN_OUT =
  /(sign|log)[\s_-]?(out|off)\b|abmelden|d[ée]connexion|se d[ée]connecter|cerrar sesi[oó]n|uitloggen|выйти|ログアウト|退出|登出|로그아웃/i;
const SIGN_IN_PATH = /(^|\/)(sign|log)[_-]?in(\.\w+|\/)?$/i;
const GO_ON = /^(next|continue|submit|verify|confirm|ok|weiter|suivant|siguiente)\b/i;
const BY_PROVIDER =
  /^(continue|weiter|continuer|continuar)\s+(with|mit|avec|con)\s|^(use\s+)?(sso|single sign.on)\b|^(sign|log)[\s_-]?[io]n\s+(with|using|via)\s|^mit\s.+\sanmelden$|^(se connecter avec|iniciar sesi[oó]n con|accedi con|entrar com|inloggen met)\s/i;
const CONSENT = /^(continue|allow|authori[sz]e|grant|weiter|zulassen|autoriser|permitir)\b/i;
const USER = /user|login|e-?mail|identifier|account|benutzer|identifiant|usuario|utilisateur|correo/i;
const CODE =
  /(?<![a-z])(t?otp|mfa)|(otp|mfa)(?![a-z])|passcode|2fa|one.?time.?(pass|code|pin|token|key)|two.?(factor|step)|(verif|authenticat|security)\w*.?code/i;
// What a step before the account is called. An account's own page may be too, so a name alone decides nothing.
const FURTHER_CHECK =
  /\b(challenge|checkpoint|verify\w*|verification|webauthn|(re|h)?captcha|approve|approval)\b/i;
const TERMS = /\b(terms|tos|eula|privacy|policy|agreement|consent|nutzungsbedingungen|conditions)\b/i;
const AGREES = /\b(accept|agree|acknowledge|akzeptieren|zustimmen|accepter?|acept(ar|o))\b/i;
/** A record's id may spell "2fa". */
const HEX_ID = /[\da-f]{6,}(-[\da-f]{4,})*/gi;
// The words of a short page that lets nobody in yet, or is not the site's own. They only make a check more cautious.
const WAITS =
  /check your|your (phone|inbox|device|authenticator)|approve (the|this)|sent you|signing you in|two.?(factor|step)/i;
const FAILS = /locked|too many|expired|denied|maintenance|went wrong|try again|unavailable|^loading/i;
const SHORT_TEXT = 600;
const BUTTONS = 'button, input:is([type="submit"], [type="button"], [type="image"]), [role="button"]';
const ERRORS = '[role="alert"], [class*="error" i], [class*="danger" i], [class*="invalid" i]';
const LONGEST_TEXT = 2000;

// biome-ignore lint/performance/useDomNodeTextContent: only what is shown counts
const shownText = (element: Element) => collapse((element as HTMLElement).innerText ?? '');
const labelOf = (element: Element) =>
  shownText(element) || element.getAttribute('aria-label') || element.getAttribute('value') || '';
const asWords = (name: string) => name.replace(HEX_ID, ' ').replace(/_|(?<=[a-z])(?=[A-Z][a-z])/g, ' ');
const placeName = () => asWords(`${location.pathname} ${location.hash} ${document.title}`);
const namesCheck = (words: string) => CODE.test(words) || FURTHER_CHECK.test(words);
const fills = (field: HTMLInputElement, token: string) =>
  (field.getAttribute('autocomplete') ?? '').toLowerCase().split(/\s+/).includes(token);
const wordsOf = (field: HTMLInputElement) =>
  [field.name, field.id, field.placeholder, field.ariaLabel, ...[...(field.labels ?? [])].map(shownText)]
    .join(' ')
    .replace(HEX_ID, ' ');

/** Forms keep fields for later steps, and traps for robots, where nobody sees them. */
function isSeen(element: Element): boolean {
  const { right, bottom, width, height } = element.getBoundingClientRect();
  const onPage = right + scrollX > 0 && bottom + scrollY > 0 && Math.min(width, height) > 4;
  return onPage && isVisible(element) && !element.closest('[aria-hidden="true"], [inert]');
}

/** The innermost ancestor's candidates, since many sign-in pages have no `<form>`. */
function nearest<Found extends Element>(from: Element, candidates: Found[]): Found[] {
  for (const ancestor of ancestorsOf(from)) {
    const inside = candidates.filter((candidate) => ancestorsOf(candidate).includes(ancestor));
    if (inside.length || ancestor instanceof HTMLFormElement) return inside;
  }
  return [];
}

type Seen = (selector: string) => Element[];

const isSignInPage = (seen: Seen) =>
  SIGN_IN.test(placeName()) ||
  seen('h1, h2, legend').some((heading) => shownText(heading).search(SIGN_IN) === 0);

/** Whether the field's own form has a button that signs in. A link to nowhere serves as one. */
const hasSignInButton = (field: HTMLInputElement, seen: Seen) =>
  nearest(field, seen(`${BUTTONS}, a:is([href="#"], [href^="javascript:"])`).filter(leadsToSignIn)).length >
  0;

function passwordIn(fields: HTMLInputElement[], seen: Seen): HTMLInputElement | undefined {
  const passwords = fields.filter(({ type }) => type === 'password');
  // A form with two of them makes an account or changes a password.
  const single = passwords.filter(
    (field) => !passwords.some((other) => other !== field && other.form === field.form),
  );
  const fitting = single.filter((field) => !fills(field, 'new-password') && !CODE.test(wordsOf(field)));
  return (
    single.find((field) => fills(field, 'current-password')) ??
    fitting.find((field) => hasSignInButton(field, seen)) ??
    fitting[0]
  );
}

function codeIn(fields: HTMLInputElement[]): HTMLInputElement | undefined {
  const boxes = fields.filter(({ maxLength }) => maxLength === 1);
  return (
    fields.find((field) => fills(field, 'one-time-code') || CODE.test(wordsOf(field))) ??
    (boxes.length >= 6 ? boxes[0] : undefined)
  );
}

function usernameIn(
  texts: HTMLInputElement[],
  password: HTMLInputElement | undefined,
  seen: Seen,
): HTMLInputElement | undefined {
  const declared = (field: HTMLInputElement) => fills(field, 'username');
  const named = (field: HTMLInputElement) => field.type === 'email' || USER.test(wordsOf(field));
  if (password) {
    const near = nearest(password, texts);
    return near.find(declared) ?? near.find(named) ?? (near.length === 1 ? near[0] : undefined);
  }
  // A lone field for an address may be a newsletter's, so the page or the field's button must say that it signs in.
  const [lone, other] = texts.filter((field) => named(field) || !field.value);
  const signsIn = (field: HTMLInputElement) =>
    isSignInPage(seen) || nearest(field, seen(BUTTONS)).slice(-1).some(leadsToSignIn);
  return texts.find(declared) ?? (lone && !other && named(lone) && signsIn(lone) ? lone : undefined);
}

function buttonFor(field: HTMLInputElement, buttons: Element[]): Element | undefined {
  const sends = (button: Element) =>
    'form' in button && button.form === field.form && 'type' in button && button.type === 'submit';
  if (field.form && buttons.some(sends)) return undefined;
  const fitting = buttons.filter((button) => SIGN_IN.test(labelOf(button)) || GO_ON.test(labelOf(button)));
  // "Sign in" is shorter than "Sign in with …".
  return nearest(field, fitting).sort((a, b) => labelOf(a).length - labelOf(b).length)[0];
}

/** The whole label, so that "Sign-in history" is no offer to sign in. */
const saysSignIn = (label: string) => label.replace(SIGN_IN, '').length < 2 && SIGN_IN.test(label);
const leadsToSignIn = (element: Element) => saysSignIn(labelOf(element));

/** A link's address tells in any language, as `/session/logout` and `?do=login` do. */
function goesTo(element: Element, way: RegExp): boolean {
  const url = element instanceof HTMLAnchorElement ? URL.parse(element.href) : null;
  return (
    url?.origin === origin && [url.pathname, ...url.searchParams.values()].some((part) => way.test(part))
  );
}

/** By the label's start, so that "How to sign out" is no offer to. */
function signsOut(element: Element): boolean {
  const label =
    element.textContent.trim().slice(0, 200) ||
    element.getAttribute('aria-label') ||
    element.getAttribute('value') ||
    '';
  return (
    label.replace(/^\P{L}+/u, '').search(SIGN_OUT) === 0 ||
    goesTo(element, /(^|\/)(sign|log)[_-]?(out|off)(\.\w+|\/)?$/i)
  );
}

function survey() {
  const all = elementsIn();
  const seen = (selector: string) => all.filter((element) => element.matches(selector) && isSeen(element));
  const fields = (seen('input') as HTMLInputElement[]).filter(
    (field) => /^(text|email|tel|number|password)$/.test(field.type) && !isDisabled(field) && !field.readOnly,
  );
  const offers = all.filter((element) => element.matches(`a, [role="menuitem"], ${BUTTONS}`));
  const waysOut = offers.filter(signsOut);
  // Some pages hold both ways for everyone, and a script shows the one that applies.
  const signOut =
    waysOut.some(isSeen) ||
    (waysOut.length > 0 &&
      !offers.some((offer) => !isSeen(offer) && saysSignIn(collapse(offer.textContent))));
  const pressable = seen(`a[href], ${BUTTONS}`);
  const link =
    pressable.find(leadsToSignIn) ?? pressable.find((element) => !signOut && goesTo(element, SIGN_IN_PATH));
  const found = passwordIn(fields, seen);
  const code = codeIn(fields.filter((field) => field !== found));
  const texts = fields.filter((field) => field.type !== 'password' && field !== code);
  const signsInElsewhere = link && !(link instanceof HTMLAnchorElement && link.href === location.href);
  const makesAccount = (field: HTMLInputElement) =>
    signsInElsewhere && !fills(field, 'current-password') && usernameIn(texts, field, seen);
  // Unless it says that it signs in, a form beside a way out changes an account, and one beside a way in makes one.
  const isOther =
    found && !isSignInPage(seen) && !hasSignInButton(found, seen) && (signOut || makesAccount(found));
  const password = isOther ? undefined : found;
  const otherPassword = password
    ? undefined
    : fields.find((field) => field.type === 'password' && field !== code);
  const otherTexts = otherPassword ? nearest(otherPassword, texts) : [];
  const consents = fields.length ? [] : seen(BUTTONS).filter((button) => CONSENT.test(labelOf(button)));
  const [response] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return {
    seen,
    fields,
    offers,
    password,
    code,
    otherPassword,
    username: usernameIn(
      texts.filter((field) => !otherTexts.includes(field)),
      password,
      seen,
    ),
    signOut,
    link,
    providers: signOut ? [] : pressable.filter((element) => BY_PROVIDER.test(labelOf(element))),
    consent: consents.length === 1 ? consents[0] : undefined,
    text: document.body ? shownText(document.body).slice(0, LONGEST_TEXT) : '',
    status: response?.responseStatus ?? 0,
  };
}

export function signInForm(): SignInForm {
  const { seen, username, password, code, link, providers, consent, signOut, text } = survey();
  const last = password ?? code ?? username;
  const ref = (element?: Element) => element && refOf(element);
  const errors = seen(ERRORS).filter((element) => !element.querySelector(`input, ${ERRORS}`));
  return {
    origin,
    username: ref(username),
    isNamed: Boolean(username?.value),
    password: ref(password),
    code: ref(code),
    button: ref(last && buttonFor(last, seen(BUTTONS))),
    link: ref(link),
    providers: providers.map((element) => ({ ref: refOf(element), label: labelOf(element) })),
    consent: ref(consent),
    signOut,
    errors: collapse(errors.map(shownText).join(' ')).slice(0, LONGEST_TEXT),
    text,
  };
}

/** Whether the page stands between the password and the account. Such a page may offer to sign out too. */
function stepOf({ seen, fields, offers, signOut, text }: ReturnType<typeof survey>): SignInSigns['step'] {
  // Any page may have a logo that leads to the first one.
  const nowhere = [location.href, `${origin}/`];
  const links = offers
    .filter((offer) => offer instanceof HTMLAnchorElement)
    .filter(
      (link) => link.origin === origin && !signsOut(link) && !nowhere.includes(link.href.replace(/#$/, '')),
    )
    .map((link) => asWords(`${link.pathname} ${link.hash} ${labelOf(link)}`));
  const leadsOn = links.some((link) => !namesCheck(link) && !TERMS.test(link));
  const waits = text.length < SHORT_TEXT && WAITS.test(text);
  const isCheck = namesCheck(placeName());
  const isSignIn = [location.pathname, location.hash].some((part) => SIGN_IN_PATH.test(part));
  if (!signOut && (isSignIn || saysSignIn(document.title))) return 'certain';
  if (!leadsOn && (signOut ? waits && isCheck : waits || isCheck)) return 'certain';
  if (isCheck || (!signOut && (waits || SIGN_IN.test(placeName())))) return 'possible';

  const [heading] = [...seen('h1'), ...seen('h2, legend')].map(shownText);
  const choices = seen(`${BUTTONS}, input:is([type="checkbox"], [type="radio"])`).filter(
    (each) => !signsOut(each),
  );
  const agrees = [...choices, ...seen('label')].some((choice) => AGREES.test(labelOf(choice)));
  if (CODE.test(heading ?? '') || (agrees && TERMS.test(`${placeName()} ${heading ?? ''}`)))
    return 'possible';
  // In any language: it puts a question, and has no link to the rest of the site.
  const asks = !fields.length && choices.some((choice) => choice.matches('input, form *'));
  return !leadsOn && (asks || agrees || links.some(namesCheck)) ? 'possible' : 'none';
}

/** It holds nothing that the page shows, so it may be asked of a blind window. */
export function signInSigns(): SignInSigns {
  const page = survey();
  const { username, password, otherPassword, code, link, providers, consent, signOut, text, status } = page;
  const fails = !signOut && text.length < SHORT_TEXT && FAILS.test(text);
  return {
    form: Boolean(password ?? code ?? (!signOut && username)),
    otherPassword: Boolean(otherPassword),
    link: Boolean(link ?? providers[0]),
    consent: Boolean(consent),
    signOut,
    step: stepOf(page),
    broken: !text || fails || status >= 400 || !origin.startsWith('http'),
  };
}

/** Less the words with digits, such as a time or a request's id. */
function wordingOf({ body }: Document): string {
  const copy = new DOMParser().parseFromString('', 'text/html').importNode(body, true);
  for (const unread of copy.querySelectorAll('script, style, noscript')) unread.remove();
  return copy.textContent
    .split(/\s+/)
    .filter((word) => word && !/\d/.test(word))
    .join(' ');
}

/** What the site gives a visitor without cookies in place of this page. Nothing is stored of that. */
export async function strangersView(): Promise<StrangersView> {
  const asStranger = (redirect: RequestRedirect) =>
    fetch(location.href, {
      credentials: 'omit',
      cache: 'no-store',
      headers: { accept: 'text/html' },
      redirect,
    });
  const direct = await asStranger('manual');
  const isSentOn = direct.type === 'opaqueredirect';
  // A redirect to a provider on another origin can't be followed from here.
  const last = isSentOn ? await asStranger('follow').catch(() => undefined) : direct;
  if (!last || last.status === 401 || (isSentOn && SIGN_IN.test(last.url))) return 'sign_in';
  const PASSWORD = 'input[type="password"]';
  const shown = new DOMParser().parseFromString(await last.text(), 'text/html');
  // Where both have the form, a script hides it, and the markup can't tell from whom.
  if (shown.querySelector(PASSWORD)) return document.querySelector(PASSWORD) ? 'other' : 'sign_in';
  return wordingOf(shown) === wordingOf(document) ? 'same' : 'other';
}
