import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Vitest starts with the largest files. These take long for their size, and would end a run alone. */
const SLOW = /generated\/claims|gitea|injections|outages|sso/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => Number(SLOW.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(b) - rank(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/build.ts'],
    // These only end a hang: real browsers on a small, busy machine are slow.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    // A file waits for half of its time, on a page's timers and on time-outs, so it takes four to fill two cores.
    maxWorkers: 4,
    // Tests keep no state in modules, and a new process would load Playwright and the SDK again for each file.
    isolate: false,
    sequence: { sequencer: SlowFirst },
  },
});
