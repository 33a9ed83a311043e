import type { JsonObject } from './json';

export interface GroupKind {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
}

export type Labels = Readonly<Partial<Record<string, string>>>;

export interface Port {
  readonly name?: string;
  readonly number?: number;
  readonly protocol: string;
}

/** The pods of one workload, or a pod that has none. */
export interface Pods {
  /** The workload, as in `Deployment web`. */
  readonly owner: string;
  readonly labels: Labels;
  /** Absent where they are not all known. */
  readonly ports?: readonly Port[];
}

/**
 * The objects that a cluster already holds. Every answer is immediate, and `undefined` means unknown, never absent. The
 * namespace is ignored for a kind that has none, and without one nothing is known of a kind that has.
 */
export interface HeldObjects {
  readonly context: string;
  minorVersion(): number | undefined;
  namesOf(type: GroupKind, namespace: string | undefined): ReadonlySet<string> | undefined;
  /** A Secret is never read. */
  objectOf(
    type: { readonly apiVersion: string; readonly kind: string },
    namespace: string | undefined,
    name: string,
  ): JsonObject | 'absent' | undefined;
  /** Those that run, and those of workloads that are scaled to nothing. */
  podsIn(namespace: string): readonly Pods[] | undefined;
}
