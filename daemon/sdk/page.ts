import { SessionPart } from './endpoint.ts';

export class Page extends SessionPart {}
