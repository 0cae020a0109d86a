import { SessionPart } from './endpoint.ts';

export class Tabs extends SessionPart {}
