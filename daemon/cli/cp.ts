import type { Cli } from './cli.ts';

export function addCpCommands(_cli: Cli): void {}
