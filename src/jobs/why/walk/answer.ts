import type { ChainLink, Health } from '../../../diagnostics/health/objects/chain';
import type { PodFinding } from '../../operators/report';

/** The object that is asked about. Without `apiVersion`, the kind may be spelt in any way that kubectl takes. */
export interface Subject {
  readonly apiVersion?: string;
  readonly kind: string;
  /** By default, the context's. */
  readonly namespace?: string;
  readonly name: string;
}

export interface Answer {
  readonly health: Health;
  /** It starts with the subject. */
  readonly chain: readonly ChainLink[];
  /** The root cause first, each with its symptoms below it. */
  readonly findings: readonly PodFinding[];
  /** What could not be read, a sentence each. */
  readonly omissions: readonly string[];
  /** The subject itself could not be read. */
  readonly isUnread?: true;
}

/** The answers about all the objects of a namespace, or of the cluster. */
export interface Survey {
  /** For the objects in trouble, less those that another answer leads to. */
  readonly answers: readonly Answer[];
  /** How many objects were asked about. A workload's pods and ReplicaSets do not count. */
  readonly objects: number;
  readonly omissions: readonly string[];
}
