import type { Operation } from '../operation.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { retryRead } from '../tabs/read-frames.ts';
import type { Tab } from '../tabs/tab.ts';

const LOOK_EVERY_MS = 20;

/** Older pages wire up their controls only at `load`. */
async function listensForLoad({ session }: Tab): Promise<boolean> {
  const objectGroup = 'load-listeners';
  const { result } = await session.send('Runtime.evaluate', { expression: 'window', objectGroup });
  const { listeners } = await session.send('DOMDebugger.getEventListeners', {
    objectId: result.objectId ?? '',
  });
  session.post('Runtime.releaseObjectGroup', { objectGroup });
  return listeners.some(({ type }) => type === 'load' || type === 'pageshow');
}

/** Waits until the new page has loaded, or lacks only pictures that nothing waits for. */
export async function untilLoaded(operation: Operation): Promise<void> {
  const { tab, activity } = operation;
  let isOver = false;
  const loaded = retryRead(operation, () => tab.main.ask('loaded')).finally(() => {
    isOver = true;
    tab.emit('change');
  });
  loaded.catch(() => {});
  const lacksOnlyPictures = () => {
    const open = activity.made.filter(({ done }) => !done);
    return (
      open.some(({ type }) => type === 'Image') &&
      open.every(({ type }) => /^(Image|Font|Media|Manifest|Ping)$/.test(type))
    );
  };
  while (!(await operation.untilTab(() => isOver, LOOK_EVERY_MS)) && operation.remainingMs) {
    if (!lacksOnlyPictures() || (await listensForLoad(tab).catch(ignoreGone)) !== false) continue;
    if (await tab.main.ask('startWithoutPictures').catch(ignoreGone)) return;
  }
  await loaded;
}
