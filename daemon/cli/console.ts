import type { Cli } from './cli.ts';

export function addConsoleCommands(_cli: Cli): void {}
