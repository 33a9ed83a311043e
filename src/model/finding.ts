import { comparePositions, type Range, type TextEdit } from '../yaml/text';
import type { Code } from './codes';

export type Severity = 'error' | 'warning' | 'info';

/** What a finding is about, as named strings: the verb and resource of a refusal, or the key of a missing field. */
export type Facts = Readonly<Partial<Record<string, string>>>;

/**
 * One thing that is wrong. It serves the squiggle, the tree item, the hover and the report. It is plain JSON, and all
 * its strings are plain text: whoever shows one escapes it for that medium.
 */
export interface Finding {
  /** The same for the same fault after lines have moved or a log has grown. Unique within its file, log or pod. */
  readonly id: string;
  readonly code: Code;
  readonly severity: Severity;
  /** The fact, then the way out. */
  readonly message: string;
  /** A few words for a row in the tree. */
  readonly title?: string;
  /** In a log, the first occurrence. */
  readonly range?: Range;
  /** The manifest's object, or the pod whose log it is. */
  readonly object?: ObjectReference;
  /** For a finding in rendered output: the first rendering that shows it. */
  readonly rendering?: RenderingName;
  readonly facts?: Facts;
  readonly explanation?: Explanation;
  readonly history?: History;
  readonly state?: 'active' | 'resolved' | 'unverified';
  /** What the cluster or the workspace showed, a sentence each. */
  readonly evidence?: readonly string[];
  /** Places in the user's files that belong to it. */
  readonly related?: readonly RelatedLocation[];
  /** Findings that this one causes. */
  readonly symptoms?: readonly Finding[];
  /** The ids of the other findings of its log that this one stands for, since they have the same cause. */
  readonly standsFor?: readonly string[];
  /** The best comes first. */
  readonly fixes?: readonly Fix[];
}

export interface ObjectReference {
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
}

/** Every string is a URI. `declaredIn` is the file of the HelmRelease or Application that asks for it. */
export type RenderingName = { readonly declaredIn?: string } & (
  { readonly chart: string; readonly values: readonly string[] } | { readonly kustomization: string }
);

export interface Explanation {
  readonly meaning: string;
  readonly cause: string;
  readonly nextStep: string;
}

/** The entries of a log that make up one finding. */
export interface History {
  /** The same for the same cause in any log, so that a finding is found again after the log has moved on. */
  readonly key: string;
  readonly count: number;
  /** The first entry, shortened, with credentials masked. */
  readonly sample: string;
  /** Milliseconds since the epoch, where the entries carry a time. */
  readonly firstSeen?: number;
  readonly lastSeen?: number;
  /** How many entries fell into each of a few equal stretches of the log, oldest first. */
  readonly trend?: readonly number[];
  /** Every entry, where the reader was asked to keep them. */
  readonly ranges?: readonly Range[];
}

export interface RelatedLocation {
  readonly uri: string;
  readonly range: Range;
  readonly message: string;
}

export interface Fix {
  /** The same whenever the fix is worked out again, whatever its title then says. Unique within its finding. */
  readonly id: string;
  readonly title: string;
  /** By URI. */
  readonly edits: Readonly<Record<string, readonly TextEdit[]>>;
  /** A new YAML document to hand to the user, unsaved, where no existing file is the right place. */
  readonly newDocument?: string;
  /** Whether `--fix` and fix-all may apply it: it guesses nothing and brings no new error. */
  readonly safe: boolean;
  /** Its edits repeat a value of the file that may be a secret, so no report prints them. */
  readonly confidential?: boolean;
  /** One of several values that the message lists, and no likelier than the others. The text report leaves it out. */
  readonly alternative?: boolean;
}

const RANK: Record<Severity, number> = { error: 0, warning: 1, info: 2 };

export function worstFirst(a: { readonly severity: Severity }, b: { readonly severity: Severity }): number {
  return RANK[a.severity] - RANK[b.severity];
}

export function byPosition(a: Finding, b: Finding): number {
  return a.range && b.range ? comparePositions(a.range.start, b.range.start) : 0;
}
