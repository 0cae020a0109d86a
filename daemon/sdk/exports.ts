// What the SDK exports in Node.js and in browsers alike.
export type * from '../contract/agent.ts';
export type * from '../contract/computers.ts';
export type * from '../contract/drive.ts';
export { ConiferError, type ErrorSlug, type Problem } from '../contract/errors.ts';
export type * from '../contract/files.ts';
export type * from '../contract/handoffs.ts';
export type * from '../contract/keys.ts';
export type * from '../contract/page.ts';
export type * from '../contract/sessions.ts';
export type * from '../contract/shell.ts';
export type * from '../contract/skills.ts';
export type * from '../contract/status.ts';
export { ComputerHandle } from './computer.ts';
export { Conifer } from './conifer.ts';
export type { CallOptions } from './endpoint.ts';
export { SessionHandle } from './session.ts';
export type { ExecOptions, StreamOptions, Terminal, TerminalOptions } from './shell.ts';
