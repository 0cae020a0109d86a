import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startModel } from '../support/model.ts';
import { startSite } from '../support/site.ts';

/** A daemon with one Computer, `work`, a site, and a scripted model. */
export async function startRig({
  provider = 'anthropic',
  pages = {},
  agent = {},
  limits = {},
  ports = [],
} = {}) {
  const [model, site] = await Promise.all([
    startModel({ contextTokens: agent.context_tokens }),
    startSite(pages),
  ]);
  const config = {
    agent: { ...model.config(provider), ...agent },
    limits,
    network: { host_ports: [site.port, ...ports] },
  };
  const daemon = await startDaemon({ config });
  const computer = await daemon.conifer.computers.create({ name: 'work' });
  let goals = 0;

  /** Starts a turn whose model says `lines`. `heard` collects the model's requests. */
  async function begin(session, lines, request = {}) {
    const goal = `Goal number ${++goals}.`;
    const heard = model.script(goal, lines);
    const turn = await session.agent.run({ ...request, goal: `${goal} ${request.goal ?? ''}` });
    return { goal, heard, turn, id: turn.turn_id };
  }

  async function end(session, id) {
    const turn = await session.agent.wait(id);
    expect(model.refusals.splice(0)).toEqual([]);
    return turn;
  }

  return {
    model,
    site,
    daemon,
    computer,
    begin,
    end,
    async run(session, lines, request = {}) {
      const begun = await begin(session, lines, request);
      const turn = await end(session, begun.id);
      return { ...begun, turn, result: turn.result };
    },
    shellSession: (request = {}) => computer.sessions.create({ browser: false, ...request }),
    /** What `threeCalls` has written. */
    marks: async ({ name }) =>
      (await daemon.request('GET', `/computers/work/v1/sessions/${name}/files?path=once.txt`)).text,
    async close() {
      await Promise.all([daemon.close(), model.close()]);
      site.close();
    },
  };
}

export async function eventsOf(session, type = undefined) {
  const { events } = await session.agent.eventPage({ limit: 500, frames: true });
  return type ? events.filter((event) => event.type === type).map(({ payload }) => payload) : events;
}

/** The ref on the line of a snapshot that holds `name`. */
export function refOf(snapshot, name) {
  const line = snapshot.split('\n').find((each) => each.includes(`"${name}"`) && /\be\d+\b/.test(each));
  if (!line) throw new Error(`No "${name}" in ${snapshot}`);
  return /\be\d+\b/.exec(line)[0];
}

/** A model's line that is held back until `say` is called. */
export function heldLine() {
  let say;
  const said = new Promise((resolve) => {
    say = resolve;
  });
  return { line: () => said, say };
}

/** All that the daemon stores about sessions, hand-offs and skills. */
export function storedText(home) {
  return readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/\/(profile|run)(\/|$)/.test(entry.parentPath))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');
}

/** Calls to be interrupted in the second, and the results that the model must then get. */
export const threeCalls = {
  calls: ['echo first', 'echo x >> once.txt; sleep 30', 'echo third >> once.txt'].map((command) => ({
    name: 'shell',
    input: { command },
  })),
};
export const threeResults = [/^first/, /^Interrupted/, /^Not run/].map((text) => expect.stringMatching(text));
