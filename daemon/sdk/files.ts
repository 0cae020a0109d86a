import { SessionPart } from './endpoint.ts';

export class Files extends SessionPart {}
