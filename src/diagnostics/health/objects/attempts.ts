// A controller that makes a new object for each attempt leaves the failed ones behind.
import type { JsonObject } from '../../../model/target/json';
import { complaintsOf } from './conditions';
import { objectsAt, referenceOf, textAt, timeAt } from './fields';

export interface Attempt {
  /** The same for the objects of one kind and owner whose names differ only in a numbered or random ending. */
  readonly series: string;
  readonly name: string;
  readonly created: number;
  /** Absent if its status reports no trouble. */
  readonly failed?: number;
}

/** Undefined for an object without an owner, or one that is being deleted or has no status to judge it by. */
export function attemptOf(object: JsonObject): Attempt | undefined {
  const owners = objectsAt(object, 'metadata', 'ownerReferences').map(({ uid }) => uid);
  if (owners.length === 0 || !object.status || textAt(object, 'metadata', 'deletionTimestamp')) return undefined;
  const { kind, name } = referenceOf(object);
  const stem = textAt(object, 'metadata', 'generateName') ?? name.replace(/(?:-\d+)+$/, '-');
  const created = timeAt(object, 'metadata', 'creationTimestamp') ?? 0;
  const times = complaintsOf(object).map(({ since = created }) => since);
  const failed = times.length > 0 ? Math.max(...times) : undefined;
  return { series: JSON.stringify([kind, owners, stem]), name, created, failed };
}

/** Replicas are named as attempts are, so only one that was made after the failure, and is well, replaces it. */
export function isReplaced(attempt: Attempt | undefined, all: readonly Attempt[]): boolean {
  if (attempt?.failed === undefined) return false;
  const { series, name, created, failed } = attempt;
  // Times are whole seconds.
  const isLater = (other: Attempt): boolean =>
    (other.created - created || other.name.localeCompare(name, 'en', { numeric: true })) > 0;
  return all.some(
    (other) => other.series === series && other.failed === undefined && other.created >= failed && isLater(other),
  );
}
