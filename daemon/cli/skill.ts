import type { Cli } from './cli.ts';

export function addSkillCommands(_cli: Cli): void {}
