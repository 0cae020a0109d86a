// Reading from frames that may navigate, hang or go away meanwhile.
import type { Operation } from '../operation.ts';
import type { Frame } from './frame.ts';
import { ignoreGone, isGone } from './isolated-world.ts';

const FRAME_PATIENCE_MS = 5000;

/** Reads from a frame. A child frame that is hung or going away yields nothing, and holds up no call twice. */
export async function readFrame<Result>(
  operation: Operation,
  frame: Frame,
  read: () => Promise<Result>,
): Promise<Result | undefined> {
  if (!frame.parent) return retryRead(operation, read);
  if (frame.stalled) return undefined;
  let done = false;
  const result = read()
    .catch(ignoreGone)
    .finally(() => {
      done = true;
      operation.tab.emit('change');
    });
  result.catch(() => {});
  if (await operation.untilTab(() => done, FRAME_PATIENCE_MS)) return result;
  frame.stalled = true;
  return undefined;
}

/** Reads again if a navigation takes the document away. */
export async function retryRead<Result>(operation: Operation, read: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await read();
    } catch (error) {
      if (!isGone(error) || !operation.remainingMs) throw error;
      await operation.sleep(20);
    }
  }
}

/** `read`'s results from every frame that answers, after each has learned its closed shadow roots. */
export async function readFrames<Result>(
  operation: Operation,
  read: (frame: Frame) => Promise<Result>,
): Promise<[Frame, Result][]> {
  const results = await Promise.all(
    operation.tab.frames().map(async (frame): Promise<[Frame, Result][]> => {
      const result = await readFrame(operation, frame, async () => {
        await frame.discover();
        return read(frame);
      });
      return result === undefined ? [] : [[frame, result]];
    }),
  );
  return results.flat();
}

/** The visible text of every frame that answers. */
export async function readTexts(operation: Operation): Promise<string[]> {
  const texts = await Promise.all(
    operation.tab.frames().map((frame) => readFrame(operation, frame, () => frame.prose())),
  );
  return texts.flatMap((text) => text ?? []);
}
