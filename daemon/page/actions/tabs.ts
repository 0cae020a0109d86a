import type { SessionBrowser } from '../../browser/session-browser.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { PageInput, PageResult } from '../../contract/page.ts';
import { withScheme } from '../../contract/web-address.ts';
import { clip } from '../text-parts.ts';

/** These need nothing of the page, so they work while it hangs. */
export async function changeTabs(browser: SessionBrowser, input: PageInput<'tabs'>): Promise<void> {
  if (input.open !== undefined && input.switch !== undefined)
    throw new ConiferError(
      'invalid-field',
      'Give open or switch, not both: a new tab becomes the current one.',
    );
  if (input.close !== undefined) await browser.closeTab(input.close);
  if (input.open !== undefined) await browser.openTab({ url: withScheme(input.open) });
  if (input.switch !== undefined) await browser.updateTab(input.switch, { active: true });
}

export function listTabs(
  browser: SessionBrowser,
  redact: (text: string) => string,
): Pick<PageResult, 'text' | 'tabs'> {
  const tabs = browser.listTabs().map(({ target_id: id, url, title, active = false }) => ({
    id,
    url: redact(url),
    title: redact(title),
    active,
  }));
  const lines = tabs.map(
    ({ id, url, title, active }) =>
      `${id} ${JSON.stringify(clip(title, 120))} ${clip(url, 300)}${active ? ' (current)' : ''}`,
  );
  return { text: ['Tabs:', ...lines].join('\n'), tabs };
}
