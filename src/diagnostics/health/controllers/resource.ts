import type { ObjectReference } from '../../../model/finding';
import type { ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import { numberAt, objectsAt, referenceOf, textAt, timeAt, valueAt } from '../objects/fields';

/** A custom resource, with the traces that its controller has left on it. */
export interface Resource extends ObjectReference {
  readonly name: string;
  readonly uid?: string;
  readonly served: ServedKind;
  readonly createdAt: number;
  /** When it was created, its spec last changed, or it was deleted. */
  readonly changedAt: number;
  /** When its status was last written. */
  readonly statusAt?: number;
  /** Whether its status was written for the spec that it has now. */
  readonly isStatusCurrent: boolean;
  /** The field managers that wrote its status, or a finalizer and no spec. */
  readonly managers: readonly string[];
}

export function resourceOf(served: ServedKind, object: JsonObject): Resource {
  const entries = objectsAt(object, 'metadata', 'managedFields');
  const owns = (entry: JsonObject, ...path: string[]): boolean => valueAt(entry, 'fieldsV1', ...path) !== undefined;
  const timesOf = (some: readonly JsonObject[]): number[] => some.flatMap((entry) => timeAt(entry, 'time') ?? []);
  const ofSpec = entries.filter((entry) => owns(entry, 'f:spec'));
  const ofStatus = entries.filter((entry) => owns(entry, 'f:status'));
  const ofFinalizers = entries.filter((entry) => owns(entry, 'f:metadata', 'f:finalizers') && !ofSpec.includes(entry));

  const generation = numberAt(object, 'metadata', 'generation') ?? 1;
  const createdAt = timeAt(object, 'metadata', 'creationTimestamp') ?? 0;
  const deletedAt = timeAt(object, 'metadata', 'deletionTimestamp');
  // A manager's time also moves when it changes a label, which leaves the generation as it is.
  const changedAt = Math.max(createdAt, deletedAt ?? 0, ...(generation > 1 ? timesOf(ofSpec) : []));
  const statusAt = Math.max(0, ...timesOf(ofStatus)) || undefined;
  const observed = [valueAt(object, 'status'), ...objectsAt(object, 'status', 'conditions')].flatMap(
    (part) => numberAt(part, 'observedGeneration') ?? [],
  );
  return {
    ...referenceOf(object),
    kind: served.kind,
    uid: textAt(object, 'metadata', 'uid'),
    served,
    createdAt,
    changedAt,
    statusAt,
    isStatusCurrent:
      observed.length > 0 && served.subresources.includes('status')
        ? Math.max(...observed) >= generation
        : (statusAt ?? -1) >= changedAt,
    managers: [...ofStatus, ...ofFinalizers].flatMap((entry) => textAt(entry, 'manager') ?? []),
  };
}
