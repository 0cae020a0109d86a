import { type Endpoint, SessionPart } from './endpoint.ts';

export class Skills {
  constructor(protected readonly computer: Endpoint) {}
}

export class SessionSkills extends SessionPart {}
