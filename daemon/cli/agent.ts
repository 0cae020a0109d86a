import type { Cli } from './cli.ts';

export function addAgentCommands(_cli: Cli): void {}
