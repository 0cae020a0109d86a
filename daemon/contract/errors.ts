// Free of Zod, so that the SDK and the CLI can load it cheaply.

/** Every error type: its HTTP status, and whether repeating the call may help. */
export const errorTypes = {
  'malformed-json': [400],
  'malformed-request': [400],
  'invalid-field': [400],
  'invalid-filename': [400],
  'empty-patch': [400],
  'actor-type-required': [400],
  unauthorized: [401],
  'bind-rejected': [401],
  forbidden: [403],
  'blind-session': [403],
  'site-not-allowed': [403],
  'route-not-found': [404],
  'sandbox-not-found': [404],
  'computer-not-found': [404],
  'session-not-found': [404],
  'key-not-found': [404],
  'tab-not-found': [404],
  'file-not-found': [404],
  'download-not-found': [404],
  'artifact-not-found': [404],
  'element-not-found': [404],
  'handoff-not-found': [404],
  'author-not-found': [404],
  'skill-not-found': [404],
  'task-not-found': [404],
  'turn-not-found': [404],
  'no-snapshot': [404],
  'secret-not-found': [404],
  'passkey-not-found': [404],
  'site-not-found': [404],
  'run-not-found': [404],
  'batch-not-found': [404],
  'schedule-not-found': [404],
  'webhook-not-found': [404],
  'approval-not-found': [404],
  'change-not-made': [409],
  'run-conflict': [409],
  'computer-name-taken': [409],
  'computer-stopped': [409],
  'computer-paused': [409],
  'profile-too-new': [409],
  'vault-locked': [409],
  'session-name-taken': [409],
  'session-limit': [409],
  'session-busy': [409, true],
  'no-browser': [409],
  'no-running-command': [409],
  'terminal-lost': [409],
  'file-conflict': [409],
  'control-not-held': [409],
  'idempotency-in-progress': [409, true],
  'handoff-unavailable': [409, true],
  'no-desktop-stream': [409],
  'viewer-present': [409],
  'stale-ref': [409],
  'ambiguous-target': [409],
  'target-covered': [409, true],
  'target-not-ready': [409, true],
  'input-not-received': [409],
  'value-not-accepted': [409],
  'dialog-open': [409],
  'page-crashed': [409],
  'author-in-flight': [409, true],
  'no-active-task': [409],
  'no-active-turn': [409],
  'no-pending-request': [409],
  'stale-turn': [409],
  'stale-task': [409],
  'task-not-ready': [409, true],
  'skill-not-active': [409],
  'wrong-pod-uid': [409],
  'stale-coord-boot-id': [409],
  'already-bound-different-cid': [409],
  'not-bound': [409],
  'history-expired': [410],
  'link-expired': [410],
  'precondition-failed': [412, true],
  'body-too-large': [413],
  'file-too-large': [413],
  'artifact-too-large': [413],
  'invalid-transition': [422],
  'invalid-computer-id': [422],
  'invalid-skill': [422],
  'invalid-export': [422],
  'secret-in-skill': [422],
  'navigation-failed': [422],
  'precondition-required': [428],
  'connection-limit': [429, true],
  internal: [500, true],
  'file-damaged': [500],
  'save-failed': [500],
  'bind-restore-failed': [500, true],
  'action-not-implemented': [501],
  'computer-use-failed': [502, true],
  'skill-author-failed': [502, true],
  'browser-crashed': [502, true],
  'sandbox-not-ready': [503, true],
  'desktop-unavailable': [503],
  'runtime-unavailable': [503],
  'capture-not-enabled': [503],
  'host-full': [503, true],
  'page-timeout': [504, true],
  'storage-exhausted': [507],
} as const satisfies Record<string, readonly [status: number, retryable?: boolean]>;

export type ErrorSlug = keyof typeof errorTypes;

/** An RFC 9457 problem, the body of every error response. */
export interface Problem {
  type: string;
  title: string;
  status: number;
  detail: string;
  retryable: boolean;
  request_id?: string;
  [extension: string]: unknown;
}

/** An error that a caller can act on. Its message says what went wrong and what to do next. */
export class ConiferError extends Error {
  override readonly name = 'ConiferError';
  readonly status: number;
  readonly retryable: boolean;

  constructor(
    readonly slug: ErrorSlug,
    message: string,
    /** Further members of the problem body. */
    readonly extensions: Record<string, unknown> = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
    // A newer daemon may name a type that this client doesn't know.
    const [status, retryable = false]: readonly [number, boolean?] = errorTypes[slug] ?? [500];
    this.status = status;
    this.retryable = retryable;
  }

  static fromProblem({
    type,
    title: _title,
    detail,
    status,
    retryable,
    ...extensions
  }: Problem): ConiferError {
    const error = new ConiferError(type.replace('/errors/', '') as ErrorSlug, detail, extensions);
    return Object.assign(error, { status, retryable });
  }

  toProblem(): Problem {
    return {
      type: `/errors/${this.slug}`,
      title: this.slug.charAt(0).toUpperCase() + this.slug.slice(1).replaceAll('-', ' '),
      status: this.status,
      detail: this.message,
      retryable: this.retryable,
      ...this.extensions,
    };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a system or library error carries one of these codes, such as `ENOENT`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export function hasSlug(error: unknown, ...slugs: ErrorSlug[]): error is ConiferError {
  return error instanceof ConiferError && slugs.includes(error.slug);
}
