// Many kinds declare a status that nothing ever writes, so its absence alone proves little.
import { isDeleted } from '../../../diagnostics/health/objects/built-in-status';
import { declaredStatus } from '../../../diagnostics/health/objects/declared-status';
import { objectsAt, referenceOf, textAt } from '../../../diagnostics/health/objects/fields';
import { hasNoStatus, type Status, statusOf, withState } from '../../../diagnostics/health/objects/status';
import { type Trail, trailOf, unread } from '../../../diagnostics/health/objects/trail';
import { StoreGroup } from '../../../model/store';
import type { ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import { hasStatus, isCustom } from './kinds';
import { itemsOf, type Walk } from './walk';

/** Judges a custom resource that has no status by whether objects of its kind usually have one. */
export async function byKindsStatus(
  walk: Walk,
  served: ServedKind,
  object: JsonObject,
  fallback: Status,
): Promise<Status> {
  if (!isCustom(served) || !hasNoStatus(object) || isDeleted(object)) return fallback;
  const { catalog, reader, now } = walk;
  const declared = declaredStatus(
    await StoreGroup.untilLoaded([catalog.stores], () => catalog.schemaOf(served.apiVersion, served.kind)),
  );
  if (declared === 'undeclared' || (declared === 'free' && hasStatus(served))) return fallback;
  const isExpected =
    declared === 'verdict' ||
    !itemsOf(await reader.list(served, referenceOf(object).namespace)).every(hasNoStatus) ||
    (await printsStatus(walk, served));
  if (isExpected) return statusOf(object, { hasStatus: true, now });
  return declared === 'free' ? { health: 'unknown', state: 'no status', findings: [] } : withState('exists', []);
}

/** Whether `kubectl get` has a column for a part of the status. False if the CRD may not be read. */
async function printsStatus({ reader }: Walk, { resource, group }: ServedKind): Promise<boolean> {
  const definitions = reader.kind({ group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' });
  const definition = definitions && (await reader.get(definitions, undefined, `${resource}.${group}`));
  return objectsAt(definition, 'spec', 'versions')
    .flatMap((version) => objectsAt(version, 'additionalPrinterColumns'))
    .some((column) => textAt(column, 'jsonPath')?.startsWith('.status'));
}

/** For an object without a status, where nothing below it, nor its controller, shows a fault. */
export async function weighSilence(
  { reader }: Walk,
  served: ServedKind,
  object: JsonObject,
  own: Status,
  below: readonly Trail[],
): Promise<Trail> {
  const peers = itemsOf(await reader.list(served, referenceOf(object).namespace));
  if (!peers.every(hasNoStatus)) return trailOf(object, own, below);
  const hasController = below.some(
    ({ chain: [first] }) => first?.relation === 'controller' && first.health === 'healthy',
  );
  const doubt = `No ${served.kind} here has a status, so this kind may never get one.`;
  if (hasController && peers.length > 1) return trailOf(object, withState('no status', []), [...below, unread(doubt)]);
  const findings = own.findings.map((one) => ({
    ...one,
    severity: 'warning' as const,
    evidence: [...(one.evidence ?? []), doubt],
  }));
  return trailOf(object, withState(own.state, findings), below);
}
