// Many kinds declare a status that nothing ever writes, so its absence alone proves little.
import { referenceOf } from '../../diagnostics/health/objects/fields';
import { hasNoStatus, type Status, withState } from '../../diagnostics/health/objects/status';
import { type Trail, trailOf, unread } from '../../diagnostics/health/objects/trail';
import { StoreGroup } from '../../model/store';
import type { ServedKind } from '../../model/target/discovery';
import type { JsonObject } from '../../model/target/held-objects';
import { propertyOf } from '../../model/target/schema';
import { itemsOf, type Walk } from './walk';

/** False where the schema leaves no room for one, as that of a scaffolded CRD does. */
export async function canHaveStatus({ catalog }: Walk, { apiVersion, kind }: ServedKind): Promise<boolean> {
  const schema = await StoreGroup.untilLoaded([catalog.stores], () => catalog.schemaOf(apiVersion, kind));
  const status = propertyOf(schema, 'status');
  if (status?.type !== 'object') return true;
  return (
    Object.keys(status.properties ?? {}).length > 0 || !!status.additionalProperties || !!status.preservesUnknownFields
  );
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
