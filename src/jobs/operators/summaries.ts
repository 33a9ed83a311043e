// The few words that the view and the command both say of a kind, and of replicas that are left out.
import { plural } from '../../diagnostics/text/plural';
import type { KindReport, OperatorPod } from './report';

export const GROUP_TITLES = { operator: 'Operators', client: 'Other API clients', other: 'Other pods' } as const;

/** Such as `2 of 14 failing`. */
export function describeKind({ coverage, count, failingCount, failing }: KindReport): string {
  if (count === undefined) return coverage === 'pending' ? 'listing' : 'not listed';
  const counted = failingCount > 0 ? `${failingCount} of ${count} failing` : plural(count, 'object');
  const shown = failingCount > failing.length ? [`${failing.length} shown`] : [];
  return [counted, ...shown, ...(coverage === 'partial' ? ['others not read'] : [])].join(', ');
}

/** Undefined if all of the workload's pods are read. */
export function describeUnreadReplicas(pods: readonly OperatorPod[]): string | undefined {
  const sum = (key: 'count' | 'notReady'): number =>
    pods.reduce((total, { unreadReplicas }) => total + (unreadReplicas?.[key] ?? 0), 0);
  if (sum('count') === 0) return undefined;
  const notReady = sum('notReady') > 0 ? `, ${sum('notReady')} of them not Ready` : '';
  return `${plural(sum('count'), 'more pod')} not read${notReady}`;
}
