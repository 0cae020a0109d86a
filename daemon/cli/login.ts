import type { Cli } from './cli.ts';

export function addLoginCommands(_cli: Cli): void {}
