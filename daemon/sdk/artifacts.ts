import { type Endpoint, SessionPart } from './endpoint.ts';

export class Artifacts {
  constructor(protected readonly computer: Endpoint) {}
}

export class SessionArtifacts extends SessionPart {}
