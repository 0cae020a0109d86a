import type { Check } from '../../contract/skill-steps.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { clip } from '../../page/text-parts.ts';
import { Stop } from '../replay/stop.ts';
import { askPage } from './outcome-script.ts';

/** A single-page application may be served with 404 and work, so for a client error the page has to say so too. */
const SAYS_SO = /^$|\b4\d\d\b|not found|forbidden|denied|unauthori[sz]ed|too many|error/i;

/** A step that checks the page's content may mean to be on an error page. Its address alone says nothing. */
export const checksContent = (check: Check | undefined): boolean => Boolean(check?.text || check?.visible);

/** What is read from an error page is no result, and a run that ends on one has not got where it should. */
export async function stopAtErrorPage(tab: Tab): Promise<void> {
  const address = tab.url.replace(/#.*/s, '');
  const { status = 0 } =
    tab.requests.findLast(({ type, url }) => type === 'Document' && url === address) ?? {};
  if (status < 400) return;
  const { lead = '' } = (await askPage(tab.main, 'pageState', [], null, [])) ?? {};
  if (status < 500 && !SAYS_SO.test(lead)) return;
  const words = lead ? ` It says: ${JSON.stringify(clip(lead, 500))}` : '';
  throw new Stop('navigation_failed', `The site answered ${address} with status ${status}.${words}`);
}
