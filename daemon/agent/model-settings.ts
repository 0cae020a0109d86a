import type { AgentConfig } from '../contract/config/agent.ts';

export interface ModelSettings {
  provider: NonNullable<AgentConfig['provider']>;
  name: string;
  baseURL?: string;
  apiKey?: string;
}

/** How each provider's variables in the environment begin, its default model, and its API's path. */
const PROVIDERS = {
  anthropic: { prefix: 'ANTHROPIC', model: 'claude-sonnet-5-5', path: '/v1' },
  openai: { prefix: 'OPENAI', model: 'gpt-5.5', path: '/v1' },
  'openai-compatible': { prefix: 'OPENAI', model: undefined, path: '/v1' },
  google: { prefix: 'GEMINI', model: 'gemini-3.5-flash', path: '/v1beta' },
};

const NO_MODEL =
  'No model is set. Start the daemon with GEMINI_API_KEY, ANTHROPIC_API_KEY or OPENAI_API_KEY, or with OPENAI_BASE_URL and CONIFER_MODEL for a server such as Ollama; or set agent.provider and agent.model in its conifer.yaml.';

/** The model that the config, or else the environment, names. A string says what is missing. */
export function chooseModel(config: AgentConfig, environment: NodeJS.ProcessEnv): ModelSettings | string {
  const env = (name: string) => environment[name]?.trim() || undefined;
  const provider = config.provider ?? inferProvider(config, env);
  if (!provider) return config.api_key ? 'agent.api_key is set. Also set agent.provider.' : NO_MODEL;

  const { prefix, model, path } = PROVIDERS[provider];
  const base = config.base_url ?? env(`${prefix}_BASE_URL`);
  const name = config.model ?? env('CONIFER_MODEL') ?? env(`${prefix}_MODEL`) ?? model;
  // OpenAI's key is not for whichever other server the config names.
  const foreign = provider === 'openai-compatible' && config.base_url;
  const apiKey = config.api_key ?? (foreign ? undefined : env(`${prefix}_API_KEY`));
  if (base && !(URL.canParse(base) && /^https?:/i.test(base)))
    return `${prefix}_BASE_URL is no URL. Write it like http://127.0.0.1:11434/v1.`;
  if (provider === 'openai-compatible' && !base)
    return 'The model has no address. Set agent.base_url or OPENAI_BASE_URL, and restart the daemon.';
  if (!name) return 'The model has no name. Set agent.model or CONIFER_MODEL, and restart the daemon.';
  if (provider !== 'openai-compatible' && !apiKey)
    return `The model has no key. Set agent.api_key or ${prefix}_API_KEY, and restart the daemon.`;
  // Anthropic's own clients take the address without /v1, and so do people.
  const baseURL = base && new URL(base).pathname === '/' ? new URL(path, base).href : base;
  return { provider, name, baseURL, apiKey };
}

function inferProvider(config: AgentConfig, env: (name: string) => string | undefined) {
  if (config.base_url) return 'openai-compatible';
  // A key in the config must not go to whichever provider the environment happens to name.
  if (config.api_key) return undefined;
  if (env('ANTHROPIC_API_KEY')) return 'anthropic';
  if (env('OPENAI_BASE_URL')) return 'openai-compatible';
  if (env('OPENAI_API_KEY')) return 'openai';
  return env('GEMINI_API_KEY') ? 'google' : undefined;
}
