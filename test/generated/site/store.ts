import { fieldsOf, optionValue, PRIORITIES } from './model.ts';

const CUT_AT = 40;

/** What the server does to a value before it keeps it. */
const TREATMENTS = {
  trim: { reference: (text) => text.trim() },
  cut: { reference: (text) => text.slice(0, CUT_AT) },
  upper: { reference: (text) => text.toUpperCase() },
  commas: { reference: (text) => text.replace(/,\s*/g, ', ') },
  number: { amount: (text) => String(Number(text)) },
  round: { amount: (text) => String(Math.round(Number(text))) },
};

/**
 * An application's records and rules, whatever the transport. Each change is an entry of `ledger`, with the values as
 * they were `received` and as they were `kept`. `attempts` has every write that arrived, taken or not.
 */
export function createStore(t, { existing, rules }) {
  const records = structuredClone(existing);
  const [ledger, attempts] = [[], []];
  const uploads = new Map();
  const spent = new Set();
  // Sessions share their cookies, so to the server they are one visitor.
  const visitor = { record: undefined, query: '' };
  const byId = (id) => records.find((record) => record.id === Number(id));
  const matching = (query) =>
    records.filter(({ name }) => name.toLowerCase().includes(query.trim().toLowerCase()));
  const brief = ({ id, name }) => ({ id, name });
  const whole = (record) => (['detail', 'form'].includes(t.shown) ? record : brief(record));

  function decode(raw) {
    const read = {
      priority: () => PRIORITIES.find((label) => optionValue(t, label) === String(raw.priority)),
      urgent: () => Boolean(raw.urgent),
      file: () => (t.upload === 'signed' ? uploads.get(raw.upload) : raw.file) ?? '',
    };
    const text = (field) => String(raw[field] ?? '').replaceAll('\r\n', '\n');
    return Object.fromEntries(fieldsOf(t).map((field) => [field, read[field] ? read[field]() : text(field)]));
  }

  function change(operation, record, received) {
    const treat = ([field, value]) => [field, TREATMENTS[t.values]?.[field]?.(value) ?? value];
    const kept = Object.fromEntries(Object.entries(received).map(treat));
    if (operation === 'create') records.push(record);
    if (operation === 'comment') record.comments = [...(record.comments ?? []), kept.comment];
    else Object.assign(record, operation === 'close' ? { status: 'Closed' } : kept);
    ledger.push({ operation, record: record.name, received, kept });
  }

  function writeOne(operation, record, received) {
    const attempt = { operation, record: record?.name, received, refused: false };
    attempts.push(attempt);
    if (!record?.name) return { refused: true };
    const rule = rules[record.name]?.[operation];
    const fault = rule !== 'refused' && !spent.has(record.name) ? rule : undefined;
    if (fault) spent.add(record.name);
    const taken = operation === 'create' && !t.duplicates && records.some(({ name }) => name === record.name);
    attempt.refused = rule === 'refused' || taken;
    if (attempt.refused) return { refused: true, id: operation === 'create' ? undefined : record.id };
    if (['errorBefore', 'expires'].includes(fault)) return { fault };
    change(operation, record, received);
    return { fault, id: record.id, record: whole(record) };
  }

  /** A draft or an upload: the site keeps it, but it is no part of a record. */
  function keepAside(operation, received) {
    const entry = { operation, aside: true, received, kept: received };
    ledger.push(entry);
    attempts.push(entry);
  }

  /** It is listed and shown as any other record is, but is not published. */
  function autosave(id, received) {
    const record = byId(id) ?? { id: records.at(-1).id + 1, status: 'Open' };
    if (!id) records.push(record);
    keepAside('draft', received);
    return { id: Object.assign(record, received).id };
  }

  const reads = {
    list({ query }) {
      if (query !== undefined) visitor.query = query;
      // Where a record shows nowhere, a new one is not even listed.
      const listed = ({ id }) => t.shown !== 'nowhere' || existing.some((record) => record.id === id);
      return {
        records: matching(query ?? '')
          .filter(listed)
          .map((record) => (t.shown === 'list' ? record : brief(record))),
      };
    },
    get({ id }) {
      visitor.record = byId(id);
      return { record: visitor.record && whole(visitor.record) };
    },
    options: () => ({ priorities: PRIORITIES }),
    refresh: (raw) => ({ entered: decode(raw) }),
  };

  return {
    ledger,
    attempts,
    reads,
    decode,
    visitor,
    /** The record as a form that comes back shows it. */
    peek: (id) => byId(id) && whole(byId(id)),
    csv: (query = visitor.query) => ['name', ...matching(query).map(({ name }) => name), ''].join('\n'),

    upload(key, file) {
      uploads.set(key, file);
      keepAside('upload', { file });
    },

    write(operation, id, raw) {
      if (operation === 'draft') return keepAside(operation, { reference: raw.reference }) ?? {};
      if (t.timer && !raw.go) return autosave(id, decode(raw));
      if (t.wholeList)
        return writeOne(operation, byId(id), decode(raw.all.find((each) => each.id === Number(id))));
      if (operation === 'create') {
        const received = decode(raw);
        return writeOne(
          operation,
          { id: records.at(-1).id + 1, name: received.name, status: 'Open' },
          received,
        );
      }
      const received =
        { update: () => decode(raw), comment: () => ({ comment: raw.comment }) }[operation]?.() ?? {};
      if (t.job !== 'bulk') return writeOne(operation, t.current ? visitor.record : byId(id), received);
      // No transaction: those before a refused one stay closed.
      let outcome = { refused: true };
      for (const each of [raw.ids ?? []].flat()) {
        outcome = writeOne(operation, byId(each), received);
        if (outcome.refused || outcome.fault) break;
      }
      return { ...outcome, id: undefined, record: undefined };
    },
  };
}
