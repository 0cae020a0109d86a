import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { FrameArrivals } from '../../daemon/browser/frame-arrivals.ts';

test.each([
  ['Page.frameNavigated', { frame: { id: 'inner' } }],
  ['Page.frameNavigated', { frame: { id: 'top' } }],
  ['Page.frameDetached', { frameId: 'inner', reason: 'swap' }],
  ['Page.frameStoppedLoading', { frameId: 'inner' }],
])('a frame below the target is waited for until %s %j', async (event, params) => {
  const session = new EventEmitter();
  const arrivals = new FrameArrivals(session, 'top');
  session.emit('Page.frameStartedLoading', { frameId: 'top' });
  expect(arrivals.done()).toBeUndefined();
  session.emit('Page.frameStartedLoading', { frameId: 'inner' });
  const done = arrivals.done();
  session.emit(event, params);
  expect([await done, arrivals.done()]).toEqual([[], undefined]);
});
