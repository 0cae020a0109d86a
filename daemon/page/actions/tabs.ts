import type { View } from '../../browser/view.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { PageInput, PageResult } from '../../contract/page.ts';
import { withScheme } from '../../contract/web-address.ts';
import { clip } from '../parts.ts';

/** These need nothing of the page, so they work while it hangs. */
export async function changeTabs(view: View, input: PageInput<'tabs'>): Promise<void> {
  if (input.open !== undefined && input.switch !== undefined)
    throw new ConiferError(
      'invalid-field',
      'Give open or switch, not both: a new tab becomes the current one.',
    );
  if (input.close !== undefined) await view.closeTab(input.close);
  if (input.open !== undefined) await view.openTab({ url: withScheme(input.open) });
  if (input.switch !== undefined) await view.updateTab(input.switch, { active: true });
}

export function listTabs(view: View, redact: (text: string) => string): Pick<PageResult, 'text' | 'tabs'> {
  const tabs = view.listTabs().map(({ target_id: id, url, title, active = false }) => ({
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
