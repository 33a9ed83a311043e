import type { Facts } from '../../../model/finding';
import { type Confirmation, confirmation } from '../confirmation';
import type { ClusterView } from './cluster-view';

export function confirmNamespace({ namespace: name }: Facts, cluster: ClusterView): Confirmation | undefined {
  const found = name && cluster.get('Namespace', { name });
  if (!found) return undefined;
  if (found === 'forbidden') return confirmation('unverified', `You may not read namespace ${name}.`);
  if (found === 'absent') return confirmation('resolved', `Namespace ${name} is gone.`);
  if (found.status?.phase !== 'Terminating') return confirmation('resolved', `Namespace ${name} is Active again.`);
  const obstacles = (found.status.conditions ?? []).flatMap(({ status, message }) =>
    status === 'True' && message ? message : [],
  );
  return confirmation('active', `Namespace ${name} is still Terminating.`, ...obstacles);
}
