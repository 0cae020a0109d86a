import type { Cli } from './cli.ts';

export function addPageCommands(_cli: Cli): void {}
