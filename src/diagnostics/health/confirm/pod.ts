import type { Code } from '../../../model/codes';
import type { Facts } from '../../../model/finding';
import { type Confirmation, confirmation } from '../confirmation';
import { statusOf } from '../pods/pod';
import { statusFindings } from '../pods/status-findings';
import type { ClusterView } from './cluster-view';

/** For an entry which says that some pod cannot run. */
export function confirmPod(
  { namespace, pod: name }: Facts,
  cluster: ClusterView,
  code: Code,
): Confirmation | undefined {
  const pod = namespace && name && cluster.get('Pod', { namespace, name });
  if (!pod) return undefined;
  if (pod === 'forbidden') return confirmation('unverified', `You may not read pod ${namespace}/${name}.`);
  if (pod === 'absent') {
    return confirmation('unverified', `Pod ${namespace}/${name} is gone, and another may have its fault.`);
  }
  const same = statusFindings(pod, cluster.now).find((finding) => finding.code === code);
  const status = `Pod ${namespace}/${name} is ${statusOf(pod)}.`;
  return confirmation(same?.state ?? (pod.ready ? 'resolved' : 'unverified'), status, ...(same?.evidence ?? []));
}
