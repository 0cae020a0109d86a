import type { RecordedAction } from '../../contract/handoffs.ts';

export const givesBack = ({ type, effects }: RecordedAction) =>
  /^(read|extract|rows)$/.test(type) || effects?.downloaded;

/** A run would end before a shared worker has sent what the example's last input gave it, and call that completed. */
export function mayLackWork(actions: RecordedAction[], commits: boolean): boolean {
  const last = actions.findLast((action) => action.effects || givesBack(action));
  if (!last || givesBack(last) || !actions.some(({ effects }) => effects?.hasSharedWorker)) return false;
  const isSilent =
    /^(click|press|dialog|drag)$/.test(last.type) &&
    !last.effects?.requests?.length &&
    !last.effects?.landing_url;
  return isSilent || !(commits || actions.some(givesBack));
}
