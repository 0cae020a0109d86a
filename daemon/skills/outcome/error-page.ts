import type { Check, Plan } from '../../contract/skill-steps.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { Stop } from '../replay/stop.ts';
import { pauseAsked } from './answers.ts';
import { stateOf } from './outcome-script.ts';
import { isKind } from './request-kinds.ts';

/** A step that checks the page's content may mean to be on an error page. Its address alone says nothing. */
export const checksContent = (check: Check | undefined): boolean => Boolean(check?.text || check?.visible);

/** What is read from an error page is no result, and a run that ends on one has not got where it should. */
export async function stopAtErrorPage(
  tab: Tab,
  { requests }: Pick<Plan, 'requests'> = {},
  from = 400,
): Promise<void> {
  const address = tab.url.replace(/#.*/s, '');
  const request = tab.requests.findLast(({ type, url }) => type === 'Document' && url === address);
  const { status = 0 } = request ?? {};
  if (!request || (status < from && status !== 429) || requests?.fails?.some((kind) => isKind(kind, request)))
    return;
  // A single-page application may be served with 404, and work. It then fetches its data.
  const works = tab.requests.some(
    ({ seq, type, status = 400 }) => seq > request.seq && /^(XHR|Fetch)$/.test(type) && status < 400,
  );
  if (status === 404 && works) return;
  const stop = new Stop('navigation_failed', `The site answered ${address} with status ${status}.`);
  throw Object.assign(stop, { said: (await stateOf(tab))?.lead, retryAfter: pauseAsked(request) });
}
