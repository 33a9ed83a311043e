import { referenceOf } from '../../../diagnostics/health/objects/fields';
import { liveMember, missingObject, missingParts } from '../../../diagnostics/health/objects/links';
import { related, type Trail, unread } from '../../../diagnostics/health/objects/trail';
import { ALWAYS_THERE } from '../../../diagnostics/installs/links/references';
import type { Reference } from '../../../diagnostics/installs/members/references';
import { groupBy } from '../../../model/group-by';
import type { ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import { Unread } from './live-reader';
import type { Walk } from './walk';

/** These have no state, so it is enough that they exist. */
const INERT = /^(?:Secret|ConfigMap|ServiceAccount|(?:Cluster)?Role|(?:Storage|Ingress|Priority|Runtime)Class)$/;

/** Looks up what the object names, and goes on from what has a state of its own. */
export function followNeeds(
  walk: Walk,
  object: JsonObject,
  matters: (reference: Reference) => boolean = () => true,
): Promise<Trail[]> {
  const references = liveMember(object).references.filter(
    (one) => one.need !== 'optional' && !ALWAYS_THERE.test(`${one.kind} ${one.name}`) && matters(one),
  );
  const byObject = groupBy(references, ({ kind, namespace = '', name }) => [`${kind} ${namespace} ${name}`]);
  return Promise.all([...byObject.values()].map((same) => followNeed(walk, object, same))).then((all) => all.flat());
}

export async function missingNeed(
  { reader }: Walk,
  object: JsonObject,
  served: ServedKind,
  reference: Pick<Reference, 'name' | 'namespace' | 'need'>,
): Promise<Trail> {
  const namespace = served.namespaced ? reference.namespace : undefined;
  const missing = { kind: served.kind, namespace, name: reference.name };
  return {
    chain: [{ object: missing, depth: 0, relation: 'needed', health: 'missing', state: 'not found' }],
    findings: [missingObject(object, { ...missing, need: reference.need }, await reader.names(served, namespace))],
    omissions: [],
  };
}

async function followNeed(walk: Walk, object: JsonObject, references: readonly Reference[]): Promise<Trail[]> {
  const reference = references.find(({ need }) => need === 'required') ?? references[0];
  const served = reference && walk.reader.kind(reference);
  if (!reference || !served || (served.namespaced && !reference.namespace)) return [];
  const target = await walk.reader.get(served, reference.namespace, reference.name);
  if (target instanceof Unread) return [unread(target.omission)];
  if (target === 'absent') {
    // Where there is no IngressClass at all, controllers go by the class's bare name.
    const isUsual = served.kind === 'IngressClass' && (await walk.reader.names(served, undefined)).size === 0;
    return isUsual ? [] : [await missingNeed(walk, object, served, reference)];
  }
  const findings = missingParts(object, references, target);
  if (findings.length === 0) return INERT.test(served.kind) ? [] : [related('needed', await walk.follow(target))];
  const lacking = findings.map(({ facts }) => (facts?.key ? `no key ${facts.key}` : `no port ${facts?.port ?? ''}`));
  const link = {
    object: referenceOf(target),
    depth: 0,
    health: 'failing',
    state: [...new Set(lacking)].join(', '),
  } as const;
  return [related('needed', { chain: [link], findings, omissions: [] })];
}
