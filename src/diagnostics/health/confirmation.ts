import type { Finding } from '../../model/finding';
import { resolved } from '../logs/describe';

/** What the cluster says of a finding. */
export interface Confirmation {
  readonly state: NonNullable<Finding['state']>;
  readonly evidence: readonly string[];
  /** A message and a next step, where the cluster shows better ones than the log could. */
  readonly message?: string;
  readonly nextStep?: string;
}

export function confirmation(state: Confirmation['state'], ...evidence: string[]): Confirmation {
  return { state, evidence };
}

export function withConfirmation<T extends Finding>(
  finding: T,
  { state, evidence, message, nextStep }: Confirmation,
): T {
  const { explanation } = finding;
  return {
    ...(state === 'resolved' ? resolved(finding) : finding),
    state,
    evidence: [...(finding.evidence ?? []), ...evidence],
    ...(message && state !== 'unverified' && { message }),
    ...(nextStep && state !== 'unverified' && explanation && { explanation: { ...explanation, nextStep } }),
  };
}
