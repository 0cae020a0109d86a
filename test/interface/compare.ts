/** What a program that was written against `released` would miss in `current`. Additions are not listed. */
export function breakingChanges(released, current) {
  return released.flatMap((before) => {
    const now = current.find(({ name }) => name === before.name);
    const changes = now ? comparePart(before, now) : ['is gone'];
    return changes.map((change) => `${before.name}: ${change}`);
  });
}

const missingFrom = (list = [], items = []) => items.filter((item) => !list.includes(item));

function comparePart(before, now) {
  return [
    ...Object.entries(before.same ?? {})
      .filter(([key, value]) => now.same[key] !== value)
      .map(([key, value]) => `${key} was ${value}, and is ${now.same[key]}`),
    ...missingFrom(now.offers, before.offers).map((item) => `${item} is gone`),
    ...missingFrom(before.requires, now.requires).map((item) => `${item} is newly required`),
    ...Object.entries(before.inputs ?? {}).flatMap(([at, schema]) =>
      compareSchemas('input', at, schema, now.inputs[at]),
    ),
    ...(before.reply ? compareSchemas('reply', 'reply', before.reply, now.reply) : []),
  ];
}

/** A schema as the list of its plain alternatives: no unions, lists of types, enums or references. */
function variantsOf(schema, root) {
  const { $ref, anyOf, oneOf, enum: values, ...rest } = schema;
  if ($ref)
    return variantsOf(
      $ref
        .split('/')
        .slice(1)
        .reduce((part, key) => part[key], root),
      root,
    );
  const choices =
    anyOf ??
    oneOf ??
    values?.map((value) => ({ const: value })) ??
    (Array.isArray(rest.type) && rest.type.map((type) => ({ type })));
  return choices ? choices.flatMap((choice) => variantsOf({ ...rest, ...choice }, root)) : [rest];
}

function compareSchemas(side, place, releasedRoot, currentRoot) {
  const isNull = ({ type }) => type === 'null';
  const open = new Set();

  function compare(at, before, now) {
    if (now === undefined) return [`${at} is gone`];
    // A recursive schema has been compared further up.
    if (open.has(before)) return [];
    open.add(before);
    const [olds, news] = [variantsOf(before, releasedRoot), variantsOf(now, currentRoot)];
    const newlyNull = side === 'reply' && news.some(isNull) && !olds.some((old) => isNull(old) || !old.type);
    const changes = olds
      .filter((old) => side === 'input' || !isNull(old))
      .flatMap((old) => {
        const candidates = news.filter((variant) => isSameKind(old, variant, side));
        const [closest] = candidates
          .map((variant) => compareVariants(at, old, variant))
          .sort((a, b) => a.length - b.length);
        return closest ?? [`${at} is no longer ${tagOf(old) ?? old.const ?? old.type}`];
      });
    open.delete(before);
    return newlyNull ? [...changes, `${at} may now be null`] : changes;
  }

  function compareVariants(at, before, now) {
    const fields = Object.entries(before.properties ?? {}).flatMap(([name, schema]) =>
      compare(`${at}.${name}`, schema, now.properties?.[name]),
    );
    const members = ['items', 'additionalProperties']
      .filter((key) => typeof before[key] === 'object')
      .flatMap((key) => compare(`${at}[]`, before[key], now[key]));
    const rules =
      side === 'input'
        ? [
            ...missingFrom(before.required, now.required).map((name) => `${at}.${name} is newly required`),
            ...narrowedBounds(before, now).map((bound) => `${at} has a narrower ${bound}`),
          ]
        : missingFrom(now.required, before.required)
            .filter((name) => now.properties?.[name])
            .map((name) => `${at}.${name} may now be absent`);
    return [...fields, ...members, ...rules];
  }

  return compare(place, releasedRoot, currentRoot);
}

/** The field that tells the members of a union apart, such as `action=click`. */
function tagOf({ properties = {} }) {
  const [name, schema] =
    Object.entries(properties).find(([, { const: value }]) => typeof value === 'string') ?? [];
  return name && `${name}=${schema.const}`;
}

function isSameKind(before, now, side) {
  const [narrow, wide] = side === 'input' ? [before, now] : [now, before];
  const typeFits =
    !wide.type || wide.type === narrow.type || (wide.type === 'number' && narrow.type === 'integer');
  const tagFits = !tagOf(before) || !tagOf(now) || tagOf(before) === tagOf(now);
  return typeFits && tagFits && (!('const' in now) || now.const === before.const);
}

function narrowedBounds(before, now) {
  const upper = ['maximum', 'maxLength', 'maxItems'].filter((key) => now[key] < (before[key] ?? Infinity));
  const lower = ['minimum', 'minLength', 'minItems'].filter((key) => now[key] > (before[key] ?? -Infinity));
  return 'const' in before ? [] : [...upper, ...lower];
}
