import type { Path } from '../yaml/tree';
import type { Change } from './change';
import type { ManifestCode } from './codes';
import type { Facts, Severity } from './finding';
import type { KubeObject } from './object';
import type { Part } from './origin';
import type { Target } from './target/target';

/** A rule knows nothing of files, lines or renderers. The object's origin turns what it reports into a finding. */
export type ObjectRule = (object: KubeObject, target: Target) => readonly Problem[];

/** What a rule reports: a finding at a path of the object. */
export interface Problem {
  readonly code: ManifestCode;
  readonly severity: Severity;
  readonly message: string;
  readonly path: Path;
  readonly on?: Part;
  readonly facts?: Facts;
  readonly fixes?: readonly Proposal[];
}

/** What a rule proposes: a fix as changes at paths. It is offered only if the origin can write it. */
export interface Proposal {
  readonly title: string;
  readonly changes: readonly Change[];
  readonly safe: boolean;
  /** It moves a value that may be a secret. */
  readonly confidential?: boolean;
  readonly alternative?: boolean;
  /** What to offer instead, if the origin cannot write this one. */
  readonly otherwise?: Proposal;
}

export function isError({ severity }: { readonly severity: Severity }): boolean {
  return severity === 'error';
}

/** The problem with fixes that only a person may choose. */
export function withoutSafeFixes<T extends Problem>(problem: T): T {
  return { ...problem, fixes: problem.fixes?.map((fix) => ({ ...fix, safe: false })) };
}

/** A warning at most, with fixes that only a person may choose. */
export function doubtful<T extends Problem>(problem: T): T {
  return withoutSafeFixes(isError(problem) ? { ...problem, severity: 'warning' } : problem);
}
