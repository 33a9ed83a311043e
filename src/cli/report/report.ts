import type { Summary } from '../../jobs/check/summary';
import type { PodLog } from '../../jobs/operators/report';
import type { Code } from '../../model/codes';
import type { Finding } from '../../model/finding';
import type { Excerpt } from './excerpts';

export const FORMATS = ['text', 'json', 'sarif', 'github'] as const;
export type Format = (typeof FORMATS)[number];

export const EXIT = { clean: 0, errors: 1, notDone: 2 } as const;

/** What a command found, before it is given a format. */
export interface Report {
  readonly findings: readonly Reported[];
  /** Why the job, or a part of it, could not be done. */
  readonly failures: readonly string[];
  /** Of `check`. */
  readonly summary?: Summary & { readonly excludedFiles: number };
  readonly baseline?: BaselineCounts;
  /** Why some charts and kustomizations were not judged as they deploy. It does not change the exit status. */
  readonly unchecked?: readonly string[];
  /** What the dry run gave no answer on, and why. Nor does this change the exit status. */
  readonly notDryRun?: readonly string[];
  /** What could not be looked up in the cluster, and why. */
  readonly unread?: string;
  /** Ends the text summary: "2 errors in …". */
  readonly scope: string;
  /** Follows the text summary: what else to try. */
  readonly hint?: string;
  /** The same findings under headings, where the text report has them. */
  readonly sections?: readonly Section[];
  /** The whole text report, for a command that lays it out in its own way. */
  readonly text?: string;
  /** What could not be read. The text report and `details` already say it. */
  readonly omissions?: readonly string[];
  readonly failsOnWarning?: boolean;
  /** More members of the JSON report. */
  readonly details: object;
}

export interface BaselineCounts {
  readonly accepted: number;
  /** The entries that match no finding any more. */
  readonly stale: number;
}

export interface Section {
  /** Begins a group of sections. */
  readonly title?: string;
  readonly outcome: 'passed' | 'failed' | 'skipped';
  readonly heading: string;
  readonly notes: readonly string[];
  readonly findings: readonly Reported[];
}

export interface Reported extends Finding {
  readonly file?: string;
  readonly log?: PodLog;
  readonly excerpt?: Excerpt;
  readonly causedBy?: Code;
  /** As the report's, for this finding alone. */
  readonly failsOnWarning?: boolean;
}

/** Each finding, followed by its symptoms. */
export function withSymptoms(findings: readonly Reported[]): Reported[] {
  return findings.flatMap((cause) => {
    const { file, object, code } = cause;
    const symptoms = cause.symptoms?.map((symptom) => ({ file, object, ...symptom, causedBy: code })) ?? [];
    return [cause, ...withSymptoms(symptoms)];
  });
}

/** What was left unchecked, a sentence each. */
export function gapsOf({ unchecked = [], notDryRun = [], unread }: Report): string[] {
  return [...unchecked, ...notDryRun, ...(unread ? [unread] : [])];
}
