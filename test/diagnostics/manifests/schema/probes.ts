// Asks a real API server which of OpenAPI's required fields and enums it enforces on built-in kinds.
// The server lists every fault of an object, so the object need not be valid: a slip is refused if it adds a fault.

const SAMPLES = { quantity: '1', 'date-time': '2025-01-01T00:00:00.000000Z', byte: 'YQ==' };

/** Without these, the server stops at another fault and never sees the slip. */
const PREREQUISITES = {
  HTTPIngressPath: { pathType: 'Prefix', path: '/' },
  ResourceFieldSelector: { containerName: 'a' },
  SelfSubjectRulesReviewSpec: { namespace: 'a' },
  StatefulSetSpec: { selector: { matchLabels: { a: 'a' } } },
  PodTemplateSpec: { metadata: { labels: { a: 'a' } } },
  TokenReviewSpec: { token: 'a' },
};

/** The least value of a schema. A union's `type` names the member that `next` is about to fill. */
function sample(schema, next = '', depth = 0) {
  if (schema.enum) return schema.enum.find((choice) => choice.toLowerCase() === next.toLowerCase()) ?? schema.enum[0];
  if (schema.type === 'array') return [sample(schema.items, '', depth)];
  if (schema.type === 'integer' || schema.type === 'number' || schema.types?.includes('integer')) return 1;
  if (schema.type === 'boolean') return true;
  if (schema.format in SAMPLES) return SAMPLES[schema.format];
  if (schema.type === 'string') return next ? next[0].toUpperCase() + next.slice(1) : 'a';
  const required = (depth < 8 && schema.required) || [];
  const isUnionTag = (key) => ['type', 'kind', 'strategy'].includes(key);
  const fields = required.map((key) => [key, sample(schema.properties[key], isUnionTag(key) ? next : '', depth + 1)]);
  return { ...Object.fromEntries(fields), ...PREREQUISITES[schema.definition?.split('.').at(-1)] };
}

function build(schema, [step, ...rest], leaf) {
  if (step === undefined) return leaf;
  if (schema.type === 'array') return [build(schema.items, [step, ...rest], leaf)];
  const field = schema.properties[step];
  return {
    ...sample(schema, step),
    [step]: build(field, rest, field.items && !rest.length && leaf ? [leaf].flat() : leaf),
  };
}

function* fieldsOf(schema, path = [], seen = []) {
  if (seen.includes(schema.definition)) return;
  for (const [key, field] of Object.entries(schema.properties ?? {})) {
    if (key === 'status' && path.length === 0) continue;
    yield { owner: schema, key, field, path: [...path, key] };
    yield* fieldsOf(field.items ?? field, [...path, key], [...seen, schema.definition]);
  }
}

/** For each required field and each enum of a kind: the least object that holds it, with and without the slip. */
export function* probesOf({ apiVersion, kind }, schema) {
  for (const { owner, key, field, path } of fieldsOf(schema)) {
    const objectWith = (leaf) => {
      const object = build(schema, path, leaf);
      return JSON.parse(JSON.stringify({ ...object, apiVersion, kind, metadata: { name: 'a', ...object.metadata } }));
    };
    const probe = { field: `${owner.definition}.${key}`, path: path.join('.'), sound: objectWith(sample(field)) };
    if (owner.required?.includes(key)) yield { ...probe, code: 'missing-field', slipped: objectWith(undefined) };
    if ((field.items ?? field).enum) yield { ...probe, code: 'invalid-value', slipped: objectWith('Bogus') };
  }
}

/** The server's objection to the slip, if it has one. */
export async function objectionTo(plane, url, { path, sound, slipped }) {
  const faultsOf = async (object) => {
    const { status, json } = await plane.request('POST', url, object);
    const causes = status === 201 ? [] : (json.details?.causes ?? [{ field: '', message: json.message }]);
    // A fault may quote the whole value that it is about, and so differ without being new.
    return causes.map(({ field = '', message }) => `${field.replace(/\[\d+]/g, '')} ${message.replace(/\{.*\}/s, '')}`);
  };
  const [before, after] = await Promise.all([faultsOf(sound), faultsOf(slipped)]);
  const forbidsAll = (fault) => path.startsWith(`${fault.split(' Forbidden: ')[0]}.`);
  return after.find((fault) => !before.includes(fault) || fault.startsWith(path) || forbidsAll(fault));
}
