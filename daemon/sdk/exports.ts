// What the SDK exports in Node.js and in browsers alike.
export type * from '../contract/agent.ts';
export type * from '../contract/computers.ts';
export { ConiferError, type ErrorSlug, type Problem } from '../contract/errors.ts';
export type * from '../contract/keys.ts';
export type * from '../contract/sessions.ts';
export type * from '../contract/status.ts';
export { ComputerHandle } from './computer.ts';
export { Conifer } from './conifer.ts';
export type { CallOptions } from './endpoint.ts';
export { SessionHandle } from './session.ts';
