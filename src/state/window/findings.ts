import type { Subject } from '../../jobs/why/walk/answer';
import type { Finding } from '../../model/finding';
import type { Range } from '../../yaml/text';
import type { Contexts } from './contexts';
import type { PodAddress } from './documents';

/** Why is this not working? */
export interface Question {
  /** By default, the context of the Operators view. */
  readonly context?: string;
  readonly subject: Subject;
}

/**
 * Names a finding: in an open document, of a pod in the Operators view, in the answer to a question, or with none of
 * these, of the last diagnosis.
 */
export interface FindingAddress {
  readonly id: string;
  /** The URI, as the editor spells it. */
  readonly document?: string;
  readonly pod?: PodAddress;
  readonly question?: Question;
}

/** Receives all the findings of a file, each time that they may have changed. Only an open file has a version. */
export type FindingsListener = (uri: string, findings: readonly Finding[], version?: number) => void;

/** Looks among the symptoms too. */
export function findById(findings: readonly Finding[], id: string): Finding | undefined {
  for (const finding of findings) {
    const found = finding.id === id ? finding : finding.symptoms?.find((symptom) => symptom.id === id);
    if (found) return found;
  }
  return undefined;
}

/** Compares whole lines, so that a fix is offered wherever on the line the cursor is. */
export function sharesLine(a: Range | undefined, b: Range): boolean {
  return a !== undefined && a.start.line <= b.end.line && b.start.line <= a.end.line;
}

/**
 * Asks the pod's cluster, or the main one where there is no pod, whether a log's findings still hold, and works out
 * their fixes. It takes all the findings of the log, because one fix may end several.
 */
export function confirm(contexts: Contexts, findings: readonly Finding[], pod?: PodAddress): Promise<Finding[]> {
  return contexts.ask(
    () => (pod ? contexts.named(pod.context) : contexts.main),
    async ({ logs, operators }) => logs.confirm(findings, pod && (await operators?.readPodAndEvents(pod))),
  );
}
