import { describeOutcome, isInDoubt } from '../../../contract/change-words.ts';
import type { Change } from '../../../contract/changes.ts';
import { plural } from '../format.ts';

function Items({ changes }: { changes: Change[] }) {
  return (
    <ul>
      {changes.map((change, index) => (
        <li key={index} class={isInDoubt(change) ? 'doubt' : undefined}>
          <b>
            {change.url.replace(/^https?:\/\//, '')} {change.operation} {change.count && `×${change.count}`}
          </b>
          {describeOutcome(change)}
        </li>
      ))}
    </ul>
  );
}

/** What the daemon saw go to sites, whatever the model says. */
export function ChangeList({ changes = [] }: { changes?: Change[] }) {
  const meant = changes.filter(({ background }) => !background);
  const others = changes.filter(({ background }) => background);
  if (!changes.length) return null;
  return (
    <div class="sent">
      {meant.length > 0 && <small>Changes to sites, as Conifer saw them</small>}
      <Items changes={meant} />
      {others.length > 0 && (
        <details>
          <summary>{plural(others.length, 'request')} that pages made by themselves</summary>
          <Items changes={others} />
        </details>
      )}
    </div>
  );
}
