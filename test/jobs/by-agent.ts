// Makes a job's calls as a scripted model does, in a turn under the default limits.
import { call } from '../support/model.ts';

/** The goal names no site. `end` throws if anything waited for a person or was kept back. */
export async function beginTurn(model, computer, session) {
  const goal = `Do job ${crypto.randomUUID()}.`;
  let say;
  let hear;
  const heard = () => new Promise((resolve) => (hear = resolve));
  const line = (request) =>
    new Promise((resolve) => {
      say = resolve;
      hear(request);
    });
  model.script(goal, Array(150).fill(line));
  const first = heard();
  const turn = await session.agent.run({ goal });
  const asked = [];
  const following = (async () => {
    for await (const { payload } of session.agent.follow(turn)) {
      if (!payload.approval) continue;
      asked.push(payload.text);
      await computer.approvals.decide(payload.approval, 'allow_kind').catch(() => {});
    }
  })();
  await first;
  return {
    async call(name, input) {
      const next = heard();
      say(call(name, input));
      const { raw, news } = await next;
      if (JSON.parse(raw).messages.at(-1).content[0].is_error)
        throw new Error(`${name} ${JSON.stringify(input)}: ${news}`);
      return news;
    },
    async end() {
      say('Done.');
      await following;
      const { state, result } = await session.agent.wait(turn.turn_id);
      const kept = result.changes.filter(({ outcome }) => outcome === 'blocked');
      if (asked.length || kept.length)
        throw new Error(`It asked or kept back: ${JSON.stringify([...asked, ...kept])}`);
      if (state !== 'completed')
        console.log(`  The turn ended as ${result.terminal_reason}: ${result.summary}`);
    },
  };
}
