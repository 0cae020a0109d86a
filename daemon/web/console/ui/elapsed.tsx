import { duration } from '../format.ts';
import { useResource } from '../hooks/resource.ts';

const WORTH_TELLING_MS = 10_000;

/** The time, anew each second. */
export const useNow = (): number => useResource(async () => Date.now(), [], 1000).value ?? 0;

/** How long something has taken, once a person may wonder. */
export function Elapsed({ since }: { since: number }) {
  const ms = useNow() - since;
  return ms > WORTH_TELLING_MS ? <small>for {duration(ms)}</small> : null;
}
