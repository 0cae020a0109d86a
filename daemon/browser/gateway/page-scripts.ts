// What becomes of a client's script while a person has control.
import type { Params } from './command-context.ts';
import { readsOnly } from './reads-only.ts';

/** Playwright calls one function of its own, with the real source in that call or, in older releases, as a value. */
const VIA_PLAYWRIGHT =
  /^\(utilityScript, [^)]*\) => utilityScript\.evaluate\((?:\w+, \w+, ("(?:[^"\\]|\\.)*"))?/;
/** The libraries' helpers as they are installed in a page, which changes nothing there. */
const INSTALLS = /^\s*\(\(\) => \{\s*const module = \{\};/;
/** Their own calls, which poll and keep state, and so can't be shown to be harmless. */
const OF_A_LIBRARY =
  /^\(?(async )?\(\[?injected\w*\b|__pw|__playwright|\/\/# sourceURL=pptr:(internal|.*puppeteer-core)/;
/** It hides the caret for a screenshot. */
const DISPENSABLE = /^\(function inPagePrepareForScreenshots\b/;

// The libraries do part of an action by script: they focus, scroll and set values before any input.
const PLAYWRIGHT_ACTS =
  /\binjected\w*\.(fill|selectOptions|selectText|setInputFiles|focusNode|blurNode|dispatchEvent|checkElementStates|setupHitTargetInterceptor|\w*(?<!hide)[hH]ighlight|\w*[mM]ask\w*)\(/;
const DOM_ACTS =
  /\.(focus|blur|click|select|scroll\w*|dispatchEvent|submit|remove|append(Child)?|setAttribute)\(|\bdocument\.(open|write)\(|(\.(value|checked|innerHTML|textContent|title|href|style\.\w+)|\blocation)\s*=[^=]/;

function unwrap(params: Params) {
  const sent = String(params.functionDeclaration ?? params.expression ?? params.source ?? '');
  const values: { value?: unknown }[] = Array.isArray(params.arguments) ? params.arguments : [];
  const wrapped = VIA_PLAYWRIGHT.exec(sent);
  const source = wrapped ? String(wrapped[1] ? JSON.parse(wrapped[1]) : values[3]?.value) : sent;
  return { sent, source, values };
}

/** The same call under V8's guard. That takes `eval` for a side effect, so Playwright's is given its result. */
export function underGuard(params: Params): Params {
  const { sent, source } = unwrap(params);
  const functionDeclaration = `(conifer$real, ...conifer$rest) => {
    const conifer$script = Object.create(conifer$real);
    conifer$script.global = { eval: () => (${source.replace(/;\s*$/, '')}\n) };
    return (${sent}\n)(conifer$script, ...conifer$rest);
  }`;
  return { ...params, ...(source !== sent && { functionDeclaration }), throwOnSideEffect: true };
}

/**
 * `run` a script that only reads or waits, `refuse` a library's action, and `skip` what it can do without.
 * Any other is for V8 to `guard`: it stops the script before its first side effect.
 */
export function verdictOn(params: Params): 'run' | 'refuse' | 'skip' | 'guard' {
  const { sent, source, values } = unwrap(params);
  if (INSTALLS.test(source)) return 'run';
  if (DISPENSABLE.test(source)) return 'skip';
  if (!OF_A_LIBRARY.test(source)) return readsOnly(source) ? 'run' : 'guard';
  // A wait's condition travels among the values.
  const whole = sent + JSON.stringify(values);
  return PLAYWRIGHT_ACTS.test(whole) || DOM_ACTS.test(whole) ? 'refuse' : 'run';
}

/** The libraries retry after an error of the protocol, and pass on one that a script threw. */
export function asThrown(message: string): object {
  const exception = {
    type: 'object',
    subtype: 'error',
    className: 'Error',
    description: `Error: ${message}`,
  };
  return {
    result: exception,
    exceptionDetails: { exceptionId: 0, text: 'Uncaught', lineNumber: 0, columnNumber: 0, exception },
  };
}
