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

const AbsolutePath = z.string().startsWith('/', { error: 'expected an absolute path' });
const ImageName = z.string().regex(/^\w[\w.:/@-]*$/, { error: 'expected the name of an image' });

const allowance = (processes: number) =>
  z.preprocess(
    (value) => value ?? {},
    z.strictObject({
      memory_mb: z.int().min(32).optional(),
      cpus: z.number().min(0.01).optional(),
      /** Threads count too. */
      processes: z.int().min(16).default(processes),
    }),
  );

export const runtimeConfig = {
  bubblewrap: z.strictObject({
    /** The browser's executable, where it is in none of the usual places. */
    chromium: AbsolutePath.optional(),
  }),
  docker: z.strictObject({
    /** The engine's unix socket. By default that of `DOCKER_HOST`, or else Docker's, or else Podman's. */
    socket: z
      .string()
      .transform((text) => text.replace(/^unix:\/\//, ''))
      .pipe(AbsolutePath)
      .optional(),
    /** An image of the user's own, built on Conifer's. */
    image: ImageName.optional(),
    /** What Conifer's image is built on. */
    base_image: ImageName.optional(),
  }),
  resources: z.strictObject({
    /** Of each Computer's X and Chromium together. */
    desktop: allowance(16_384).prefault({}),
    /** Of each shell. Its memory is by default half the host's. */
    shell: allowance(2048).prefault({}),
  }),
};
export type Allowance = z.output<typeof runtimeConfig.resources>['shell'];
