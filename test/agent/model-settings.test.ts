import { expect, test } from 'vitest';
import { chooseModel } from '../../daemon/agent/model-settings.ts';

const local = 'http://127.0.0.1:11434';

test.each([
  [{}, { ANTHROPIC_API_KEY: 'a\r\n' }, { provider: 'anthropic', apiKey: 'a' }],
  [{}, { ANTHROPIC_API_KEY: 'a', ANTHROPIC_BASE_URL: local }, { baseURL: `${local}/v1` }],
  [{}, { ANTHROPIC_API_KEY: '', OPENAI_API_KEY: 'o' }, { provider: 'openai', apiKey: 'o' }],
  [
    {},
    { OPENAI_BASE_URL: `${local}/api`, CONIFER_MODEL: 'm' },
    { provider: 'openai-compatible', baseURL: `${local}/api` },
  ],
  [
    { provider: 'openai', model: 'm' },
    { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o' },
    { name: 'm', apiKey: 'o' },
  ],
  [{ base_url: local, model: 'm' }, { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o' }, { apiKey: undefined }],
])('the config %j and the environment %j choose a model', (config, env, settings) => {
  expect(chooseModel(config, env)).toMatchObject(settings);
});

test.each([
  [{}, {}, 'ANTHROPIC_API_KEY or OPENAI_API_KEY'],
  [{ provider: 'anthropic' }, { OPENAI_API_KEY: 'o' }, 'ANTHROPIC_API_KEY'],
  [{ api_key: 'k' }, { ANTHROPIC_API_KEY: 'a' }, 'agent.provider'],
  [{}, { OPENAI_BASE_URL: local }, 'CONIFER_MODEL'],
  [{}, { OPENAI_BASE_URL: 'localhost:11434' }, 'is no URL'],
])('the config %j and the environment %j say what is missing', (config, env, hint) => {
  expect(chooseModel(config, env)).toContain(hint);
});
