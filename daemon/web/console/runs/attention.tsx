import { Check } from 'lucide';
import type { Attention } from '../../../contract/runs.ts';
import { conifer } from '../account.ts';
import { href } from '../hooks/route.ts';
import { ListPanel } from '../identity/list-panel.tsx';
import { Button } from '../ui/button.tsx';
import { withoutMarkup } from '../ui/markdown.tsx';

/** `session` is one that waits for a person. */
export type Need = Attention & { computer: string; session?: string };

function placeOf({ computer, session, sign_in, batch_id, run_id }: Need): string {
  if (sign_in) return href(computer, 'sessions', sign_in, 'open');
  if (session) return href(computer, 'sessions', session);
  const item = batch_id ? `batch-${batch_id}` : run_id;
  return item ? href(computer, 'runs', item) : href(computer, 'runs');
}

export function NeedsYou({ needs, named }: { needs: Need[]; named?: boolean }) {
  const dismiss = ({ computer, batch_id, run_id = '' }: Need) =>
    batch_id
      ? conifer.computer(computer).batches.dismiss(batch_id)
      : conifer.computer(computer).runs.dismiss(run_id);
  if (!needs.length) return null;
  return (
    <ListPanel title="Needs you" from={{ value: needs }} none="">
      {(need) => (
        <li key={`${placeOf(need)} ${need.title}`} class="need">
          <div>
            <b>
              {named && `${need.computer}: `}
              {need.title}
            </b>
            <p class="soft">{withoutMarkup(need.text).slice(0, 1000)}</p>
          </div>
          {(named || need.sign_in || need.batch_id || need.run_id) && (
            <a class={need.sign_in ? 'button primary' : 'button'} href={placeOf(need)}>
              {need.sign_in ? 'Sign in' : 'Open'}
            </a>
          )}
          {need.dismissible && (
            <Button label={`Dismiss: ${need.title}`} icon={Check} square onPress={() => dismiss(need)} />
          )}
        </li>
      )}
    </ListPanel>
  );
}
