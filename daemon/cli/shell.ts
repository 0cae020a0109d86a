import type { Cli } from './cli.ts';

export function addShellCommands(_cli: Cli): void {}
