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
    .option(
      '--fresh',
      "pull the base again and don't use the engine's cache, so as to get the current Chromium",
    )
    .option('--if-missing', 'do nothing if the engine has the image that Computers would use')
    .option(...CONFIG_OPTION)
    .action(async (flags: { base?: string; fresh?: boolean; ifMissing?: boolean; config?: string }) => {
      const result = await runOffline(cli, 'image', flags);
      cli.print(
        result,
        result.built
          ? `Built ${result.image}, also tagged conifer:latest. Computers use it from their next start.`
          : `The engine has ${result.image} already.`,
      );
    });
}
