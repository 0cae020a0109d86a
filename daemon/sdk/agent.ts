import { SessionPart } from './endpoint.ts';

export class Agent extends SessionPart {}
