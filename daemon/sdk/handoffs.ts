import { SessionPart } from './endpoint.ts';

export class Handoffs extends SessionPart {}
