import type { Cli } from './cli.ts';

export function addImageCommands(_cli: Cli): void {}
