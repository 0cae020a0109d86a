const MAX_QUESTIONS = 3;
const constraints = { max_steps: 30, max_wall_ms: 600_000 };

/** Has a fresh session's agent try one task, and judges it. */
export async function attempt(task, computer, site) {
  for (const path of Object.keys(site.pages)) delete site.pages[path];
  Object.assign(site.pages, task.pages);
  site.requests.length = 0;
  const session = await computer.sessions.create({ url: site.url() });
  const { agent } = session;

  const started = await agent.run({
    goal: `The site is open in the browser. ${task.goal}`,
    secrets: task.secrets,
    constraints,
  });
  let turn = await agent.wait(started.turn_id);
  const questions = [];
  while (turn.state === 'needs_input' && questions.push(turn.result.summary) <= MAX_QUESTIONS)
    turn = await agent.wait((await agent.answer(turn.turn_id, task.answer ?? 'Yes, go on.')).turn_id);

  const results = (await agent.turns()).map(({ result }) => result);
  const read = async ({ id }) => new TextDecoder().decode(await computer.artifacts.read(id));
  const files = await Promise.all(results.flatMap(({ artifacts }) => artifacts).map(read));
  await session.destroy({ clean: true });

  const posts = site.requests
    .filter(({ method }) => method === 'POST')
    .map(({ path, body }) => ({ path, ...Object.fromEntries(new URLSearchParams(body)) }));
  const { summary, terminal_reason } = turn.result;
  const total = (pick) => results.reduce((sum, { usage }) => sum + pick(usage), 0);
  return {
    task: task.name,
    success: terminal_reason !== 'error' && task.check({ posts, summary, questions, files }),
    steps: total(({ steps }) => steps),
    tokens: total(({ llm }) => llm.total_tokens),
    cached_tokens: total(({ llm }) => llm.cache_read_tokens),
    seconds: Math.round(total(({ duration }) => duration.total_ms) / 1000),
    terminal_reason,
    summary,
  };
}
