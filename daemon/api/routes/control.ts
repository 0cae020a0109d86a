import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Session } from '../../computer/session.ts';
import type { ControlPatch, ControlState } from '../../contract/control.ts';
import { ConiferError } from '../../contract/errors.ts';
import { controlRoutes } from '../../contract/routes/control.ts';
import type { Control, ControlChange } from '../../desktop/control.ts';
import { sendEvents } from '../event-stream.ts';
import { implement } from '../handlers.ts';

interface Snapshot {
  state: ControlState;
  etag: string;
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };
const LONGEST_IDLE_MS = 7 * 24 * 3_600_000;
const KEPT_KEYS = 128;

/** By `Idempotency-Key`. A patch that is still being carried out has no outcome. */
const pastPatches = new WeakMap<Control, Map<string, { patch: string; outcome?: Snapshot }>>();

const snapshotOf = (control: Control): Snapshot => ({ state: control.describe(), etag: control.etag });

function send(reply: FastifyReply, { state, etag }: Snapshot): ControlState {
  void reply.headers({ etag, 'cache-control': 'no-store' });
  return state;
}

function controlOf(session: Session): Control {
  if (session.kind !== 'shell') return session.control;
  throw new ConiferError(
    'no-browser',
    'A shell-only session has no window to control. Use a browser session.',
  );
}

function assertCurrent(control: Control, request: FastifyRequest): void {
  const given = request.headers['if-match'];
  if (given === undefined)
    throw new ConiferError('precondition-required', 'Send If-Match with the ETag of GET …/control.');
  // A compressing proxy marks an ETag as weak.
  if (given.replace(/^W\//, '') !== control.etag)
    throw new ConiferError(
      'precondition-failed',
      'Control has changed since that ETag. GET it, and try again.',
    );
}

function idleSpanOf(deadline: string): number {
  const unit = deadline.startsWith('+') ? UNIT_MS[deadline.slice(-1)] : undefined;
  const ms = unit ? Number.parseInt(deadline, 10) * unit : Date.parse(deadline) - Date.now();
  if (ms > 0 && ms <= LONGEST_IDLE_MS) return ms;
  throw new ConiferError(
    'invalid-field',
    'idle_deadline must lie within the next 7 days. Or set idle_paused.',
  );
}

function changeOf(
  { actor_type, controller, idle_paused, idle_deadline }: ControlPatch,
  force: boolean,
): ControlChange {
  if (!actor_type)
    throw new ConiferError('actor-type-required', 'Add "actor_type": "user_click" to the body.');
  if ((controller ?? idle_paused ?? idle_deadline ?? null) === null)
    throw new ConiferError(
      'empty-patch',
      'Nothing is changed. Add controller, idle_paused or idle_deadline.',
    );
  if (controller === 'locked')
    throw new ConiferError('invalid-transition', 'Control can\'t be locked. Ask for "human" or "agent".');
  if (force && actor_type !== 'admin_override')
    throw new ConiferError(
      'invalid-field',
      'force=true goes with "actor_type": "admin_override". Send both.',
    );
  return {
    held: controller ? controller === 'human' : undefined,
    idlePaused: idle_paused ?? undefined,
    idleMs: idle_deadline ? idleSpanOf(idle_deadline) : undefined,
    trigger: actor_type,
  };
}

async function onlyOnce(control: Control, key: string, patch: string, apply: () => Promise<Snapshot>) {
  const past = pastPatches.get(control) ?? new Map();
  pastPatches.set(control, past);
  const earlier = past.get(key);
  if (earlier && earlier.patch !== patch)
    throw new ConiferError('invalid-field', 'This Idempotency-Key came with another body. Use a new key.');
  if (earlier?.outcome) return earlier.outcome;
  if (earlier)
    throw new ConiferError('idempotency-in-progress', 'This change is under way. Try again shortly.');

  past.set(key, { patch });
  if (past.size > KEPT_KEYS) past.delete(past.keys().next().value);
  try {
    const outcome = await apply();
    past.set(key, { patch, outcome });
    return outcome;
  } catch (error) {
    past.delete(key);
    throw error;
  }
}

export const controlHandlers = implement(controlRoutes, {
  get: ({ session, reply }) => send(reply, snapshotOf(controlOf(session))),
  async update({ session, query, body, request, reply }) {
    const control = controlOf(session);
    const apply = async () => {
      const check = query.force ? undefined : () => assertCurrent(control, request);
      await control.change({ ...changeOf(body, query.force), check });
      return snapshotOf(control);
    };
    const key = request.headers['idempotency-key']?.toString();
    return send(reply, await (key ? onlyOnce(control, key, JSON.stringify(body), apply) : apply()));
  },
  notify({ session, body, request, reply }) {
    const control = controlOf(session);
    assertCurrent(control, request);
    control.requestHelp(body);
    return send(reply, snapshotOf(control));
  },
  events(call) {
    const { feed } = controlOf(call.session);
    const cursor = call.request.headers['last-event-id']?.toString() || String(feed.lastId);
    if (!/^\d+$/.test(cursor))
      throw new ConiferError('invalid-field', 'Last-Event-ID is not a number. Send the id of an event.');
    async function* frames() {
      for await (const data of feed.after(Number(cursor), call.signal))
        yield { id: data.id, event: data.type, data };
    }
    return sendEvents(call, frames());
  },
});
