import { SessionPart } from './endpoint.ts';

export class Control extends SessionPart {}
