import type { Finding, ObjectReference } from '../../model/finding';

export interface OperatorReport {
  /** Worst first. */
  readonly pods: readonly OperatorPod[];
  /** What this user may not see, and what that leaves out, a sentence each. */
  readonly omissions: readonly string[];
  /** No pods could be listed in any namespace, so an empty report does not mean that there are no operators. */
  readonly cannotListPods?: true;
}

export interface OperatorPod {
  readonly namespace: string;
  readonly name: string;
  /** The topmost owner, such as a Deployment; the pod itself if it has none. */
  readonly workload: ObjectReference;
  readonly serviceAccount: string;
  /**
   * As `kubectl get pods` shows it: `Running`, `Pending`, `CrashLoopBackOff`. Or `NotCreated`: the row then has no
   * containers, and bears the name of the ReplicaSet, StatefulSet or DaemonSet that fails to create the pod.
   */
  readonly status: string;
  readonly ready: boolean;
  readonly restarts: number;
  readonly containers: readonly { readonly name: string; readonly init: boolean; readonly restarts: number }[];
  /** Why it counts as an operator, a sentence each. */
  readonly evidence: readonly string[];
  /** False until its logs have been read. */
  readonly scanned: boolean;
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
}
