import type { Cli } from './cli.ts';
import { CONFIG_OPTION, runOffline } from './offline.ts';

export function addCommands(cli: Cli): void {
  cli.program
    .command('image')
    .description("manage the docker runtime's image")
    .command('build')
    .description('build the image that Computers run in; needs no daemon')
    .option(
      '--base <image>',
      'the Debian image to build on (default: docker.base_image, or debian:bookworm-slim)',
    )
    .option('--fresh', "don't use the engine's cache, so as to get the current Chromium")
    .option(...CONFIG_OPTION)
    .action(async (flags: { base?: string; fresh?: boolean; config?: string }) => {
      const built = await runOffline(cli, 'image', flags);
      cli.print(
        built,
        `Built ${built.image}, also tagged conifer:latest. Computers use it from their next start.`,
      );
    });
}
