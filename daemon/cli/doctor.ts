import type { Cli } from './cli.ts';

export function addDoctorCommands(_cli: Cli): void {}
