import type { ComparedField } from './compared-field';
import { type Difference, differencesIn } from './differences';

/** What the server refuses to change, with the changes that a manifest makes to it, if any. */
export interface Frozen {
  readonly differences: readonly Difference[];
  /** Such as "a Job's template cannot change". */
  readonly rule: string;
  /** What to do other than restore it. It completes "Restore it, or". */
  readonly advice: string;
}

/** The minor version is undefined where it is not known. What any release allows is then allowed. */
export type UpdateRule = (object: ComparedField, minorVersion: number | undefined) => Frozen[];

/** The rule for fields that never change, whatever the rest of the object holds. */
export function frozenFields(owner: string, paths: readonly string[], advice: string): UpdateRule {
  return (object, minorVersion) =>
    paths.map((path) => ({
      differences: differencesIn(object.at(path), { minorVersion }),
      rule: `${owner}'s ${path.replace(/^spec\./, '')} cannot change`,
      advice,
    }));
}

/** Whether the server is known to be older than this release. */
export function isBefore(release: number, minorVersion: number | undefined): boolean {
  return minorVersion !== undefined && minorVersion < release;
}
