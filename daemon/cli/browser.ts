import type { Cli } from './cli.ts';

export function addBrowserCommands(_cli: Cli): void {}
