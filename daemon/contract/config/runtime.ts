import { z } from 'zod';

const network = {
  /** `open`: all but the host and link-local. `public`: private ranges are closed too. `none`: no way out. */
  access: z.enum(['open', 'public', 'none']),
  /** Ports of the host that a Computer reaches as `host.internal`. */
  host_ports: z.array(z.int().min(1).max(65535)),
};

export const NetworkConfig = z.strictObject({
  access: network.access.default('open'),
  host_ports: network.host_ports.default([]),
});
export type NetworkConfig = z.output<typeof NetworkConfig>;

export const NetworkOverride = z.strictObject(network).partial();

export const runtimeConfig = {
  bubblewrap: z.strictObject({
    /** The browser's executable, where it is in none of the usual places. */
    chromium: z.string().startsWith('/', { error: 'expected an absolute path' }).optional(),
  }),
  docker: z.strictObject({}),
  resources: z.strictObject({}),
};
