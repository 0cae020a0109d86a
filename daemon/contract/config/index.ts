import { z } from 'zod';
import { AgentConfig } from './agent.ts';
import { BrowserConfig } from './browser.ts';
import { DesktopConfig } from './desktop.ts';
import { ArtifactsConfig } from './files.ts';
import { LimitsConfig } from './limits.ts';
import { RunsConfig } from './runs.ts';
import { NetworkConfig, NetworkOverride, runtimeConfig } from './runtime.ts';

const WebUrl = z.url({ protocol: /^https?$/, error: 'expected a URL such as https://conifer.example.com' });

export const ListenAddress = z
  .string({ error: 'expected HOST:PORT, such as 127.0.0.1:7420' })
  .refine((text) => Number(/^(?:\[[\da-f:]+\]|[\w.-]+):(\d{1,5})$/i.exec(text)?.[1]) <= 65535, {
    error: 'expected HOST:PORT, such as 127.0.0.1:7420',
  });

/** A section with its heading alone, all keys commented out, is empty rather than wrong. */
const section = <T extends z.ZodType>(schema: T) => z.preprocess((value) => value ?? {}, schema).prefault({});

export const Config = z.strictObject({
  listen: ListenAddress.default('127.0.0.1:7420'),
  public_url: WebUrl.transform((url) => url.replace(/\/+$/, '')).optional(),
  allowed_origins: z.array(WebUrl.transform((url) => new URL(url).origin)).default([]),
  log_level: z.enum(['debug', 'info', 'warn', 'error']).default('info'),
  idle_timeout_seconds: z.int().min(0).max(31_536_000).default(0),
  vault_key_file: z.string().startsWith('/', 'expected an absolute path').optional(),
  runtime: z.enum(['bubblewrap', 'docker']).default('bubblewrap'),
  bubblewrap: section(runtimeConfig.bubblewrap),
  docker: section(runtimeConfig.docker),
  resources: section(runtimeConfig.resources),
  network: section(NetworkConfig),
  computers: section(z.record(z.string(), section(z.strictObject({ network: section(NetworkOverride) })))),
  desktop: section(DesktopConfig),
  browser: section(BrowserConfig),
  artifacts: section(ArtifactsConfig),
  runs: section(RunsConfig),
  agent: section(AgentConfig),
  limits: section(LimitsConfig),
});
export type Config = z.output<typeof Config>;
