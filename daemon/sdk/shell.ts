import { SessionPart } from './endpoint.ts';

export class Shell extends SessionPart {}
