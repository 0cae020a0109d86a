import type { Cli } from './cli.ts';

export function addMcpCommands(_cli: Cli): void {}
