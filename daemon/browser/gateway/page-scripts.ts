// Playwright and Puppeteer do part of an action by script: they focus, scroll and set values before any input.
import type { Params } from './command-context.ts';

const PLAYWRIGHT_ACTS =
  /\binjected\w*\.(fill|selectOptions|selectText|setInputFiles|focusNode|blurNode|dispatchEvent|checkElementStates|setupHitTargetInterceptor)\(/;
const DOM_ACTS =
  /\.(focus|blur|click|select|scrollIntoView(IfNeeded)?|dispatchEvent)\(|\bdocument\.(open|write)\(|\.value\s*=[^=]/;

/** Whether a `Runtime.callFunctionOn` would change a page, its focus or its scroll, as far as its source shows. */
export function scriptActs({ functionDeclaration, arguments: values }: Params): boolean {
  // Older releases of Playwright call one function of their own, and give it the real source.
  const viaPlaywright = /utilityScript\.evaluate/.test(String(functionDeclaration)) && Array.isArray(values);
  const source = `${functionDeclaration} ${viaPlaywright ? values[3]?.value : ''}`;
  return PLAYWRIGHT_ACTS.test(source) || DOM_ACTS.test(source);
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
