import type { Finding } from '../../model/finding';

/** The result of one run of the doctor: its steps, from reading the kubeconfig to checking the cluster's health. */
export interface Diagnosis {
  readonly context?: string;
  readonly server?: string;
  /** Whether requests reach a Kubernetes API server that accepts the login. */
  readonly usable: boolean;
  readonly steps: readonly Step[];
}

export interface Step {
  readonly name: string;
  readonly outcome: 'passed' | 'failed' | 'skipped';
  /** What was seen, or why the step was skipped, a sentence each. */
  readonly evidence: readonly string[];
  /** Each says what to do in its explanation. */
  readonly findings: readonly Finding[];
}

/** What a check of the cluster saw. It has failed if it has findings. */
export type CheckResult = Pick<Step, 'evidence' | 'findings'>;

export function checkedStep(name: string, { evidence, findings }: CheckResult): Step {
  return { name, outcome: findings.length ? 'failed' : 'passed', evidence, findings };
}

export function skippedStep(name: string, reason: string): Step {
  return { name, outcome: 'skipped', evidence: [reason], findings: [] };
}
