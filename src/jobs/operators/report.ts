import type { PodGroup, UnreadReplicas } from '../../diagnostics/health/operators/evidence';
import type { FailingResource } from '../../diagnostics/health/operators/resource-tally';
import type { Finding, ObjectReference } from '../../model/finding';

export interface OperatorReport {
  /** Operators, then clients, then others; worst first within each. */
  readonly pods: readonly OperatorPod[];
  readonly kinds: readonly KindReport[];
  /** What this user may not see, and what that leaves out, a sentence each. */
  readonly omissions: readonly string[];
  /** No pods could be listed in any namespace, so an empty report does not mean that there are no operators. */
  readonly cannotListPods?: true;
  /** A list that marks operators has not answered yet, so some may be missing. Only in a watch. */
  readonly isIncomplete?: true;
}

/** A kind that one operator serves. */
export interface KindReport {
  readonly workload: ObjectReference;
  readonly apiVersion: string;
  readonly kind: string;
  /** Whether every object was read. The omissions say why not. */
  readonly coverage: 'all' | 'partial' | 'pending';
  /** The objects that were read. Absent if none could be listed. */
  readonly count?: number;
  readonly failingCount: number;
  /** The worst few. */
  readonly failing: readonly FailingResource[];
  /** Its objects are from an earlier list, because they cannot be listed now. Only in a watch. */
  readonly isStale?: boolean;
}

export interface OperatorPod {
  readonly group: PodGroup;
  readonly namespace: string;
  readonly name: string;
  /** The topmost owner, such as a Deployment; the pod itself if it has none. */
  readonly workload: ObjectReference;
  readonly serviceAccount: string;
  /**
   * As `kubectl get pods` shows it: `Running`, `Pending`, `CrashLoopBackOff`. Or `NotCreated` or `ScaledToZero`: the
   * row then has no containers, and bears the name of the workload that lacks the pod.
   */
  readonly status: string;
  /** The pod itself, or the workload that lacks it. */
  readonly object: ObjectReference;
  readonly ready: boolean;
  readonly restarts: number;
  readonly containers: readonly { readonly name: string; readonly init: boolean; readonly restarts: number }[];
  /** Why it counts as an operator or a client, a sentence each. */
  readonly evidence: readonly string[];
  /** False until its logs have been read. */
  readonly scanned: boolean;
  /** A log of it could not be read, so it is not known to be healthy. */
  readonly hasUnreadLog: boolean;
  /** Its findings are from an earlier reading, because its log cannot be read now. Only in a watch. */
  readonly isStale?: boolean;
  readonly unreadReplicas?: UnreadReplicas;
  /** Worst first. */
  readonly findings: readonly PodFinding[];
}

export interface PodFinding extends Finding {
  /** The log that it was read in. Absent for one from events or from the pod's status. */
  readonly log?: PodLog;
}

export interface PodLog {
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
  /** The log of the container's run before its last restart. */
  readonly previous: boolean;
}

export interface OperatorSearch {
  /** Empty for all that the user may see. */
  readonly namespaces: readonly string[];
  /** Label selectors that mark more pods as operators. */
  readonly selectors: readonly string[];
  readonly tailLines: number;
  /** Takes every pod, and every replica of it. */
  readonly all?: boolean;
}

/** Each once, although two operators may serve one kind. */
export function resourceFindingsOf(kinds: readonly KindReport[]): Finding[] {
  const findings = kinds.flatMap(({ failing }) => failing.flatMap((resource) => resource.findings));
  return [...new Map(findings.map((finding) => [finding.id, finding])).values()];
}
