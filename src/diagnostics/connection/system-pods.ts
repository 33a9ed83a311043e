import type { V1Pod } from '@kubernetes/client-node';
import type { Finding } from '../../model/finding';
import type { Wire } from '../../model/wire';
import { shellWord } from '../text/shell';
import { blamesNetworkPlugin, NO_NETWORK_PLUGIN, type NodeState } from './nodes';
import { connectionFinding, excerpt, someOf } from './problem';

/** A scheduled pod with no error message or Warning event is given this long to start. */
const STARTING_MS = 120_000;

export interface PendingPod {
  readonly pod: Wire<V1Pod>;
  /** Its latest Warning event. */
  readonly warning?: string;
}

/** One finding for the pods that wait for the same reason. `nodes` is undefined for a user who may not list them. */
export function checkPendingPods(
  pending: readonly PendingPod[],
  nodes: readonly NodeState[] | undefined,
  now: number,
): Finding[] {
  const byReason = new Map<string, Wire<V1Pod>[]>();
  for (const entry of pending) {
    const reason = reasonOf(entry, now);
    if (reason && !byReason.get(reason)?.push(entry.pod)) byReason.set(reason, [entry.pod]);
  }
  return [...byReason].map(([reason, pods]) => {
    const names = pods.map(({ metadata }) => metadata?.name ?? '');
    const { name = '', namespace = '' } = pods[0]?.metadata ?? {};
    const subject = pods.length > 1 ? `Pods ${someOf(names)} in ${namespace} are` : `Pod ${namespace}/${name} is`;
    const describe = `See its events with: kubectl describe pod -n ${shellWord(namespace)} ${shellWord(name)}`;
    return connectionFinding('unschedulable', {
      title: pods.length > 1 ? `${pods.length} system pods Pending` : `${name} is Pending`,
      fact: `${subject} Pending (${reason}).`,
      nextStep: describe,
      ...(pods[0]?.spec?.nodeName ? adviceOnNode(reason) : adviceWithoutNode(reason, nodes)),
      object: { kind: 'Pod', namespace, name },
    });
  });
}

function reasonOf({ pod: { metadata, spec, status }, warning }: PendingPod, now: number): string | undefined {
  if (!spec?.nodeName) {
    const scheduled = status?.conditions?.find(({ type }) => type === 'PodScheduled');
    // After "preemption:", the scheduler only explains why evicting other pods would not help.
    const [reason = ''] = (scheduled?.message ?? warning ?? 'no scheduler has placed it').split(' preemption:');
    return excerpt(reason).replace(/\.$/, '');
  }
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  const waiting = containers.flatMap(({ state }) => state?.waiting ?? []);
  const complaint = waiting.find(({ message }) => message);
  if (complaint) return excerpt([complaint.reason, complaint.message].filter(Boolean).join(': '));
  if (warning) return excerpt(warning);
  const starting = now - Date.parse(metadata?.creationTimestamp ?? '') < STARTING_MS;
  return starting ? undefined : (waiting[0]?.reason ?? 'its node has not started it');
}

type Advice = { cause: string } | { cause: string; nextStep: string };

function adviceOnNode(reason: string): Advice {
  if (blamesNetworkPlugin(reason)) return NO_NETWORK_PLUGIN;
  return { cause: 'It has a node, but its kubelet cannot start it: an image, a volume or an init container fails.' };
}

function adviceWithoutNode(reason: string, nodes: readonly NodeState[] | undefined): Advice {
  if (nodes?.length === 0) return { cause: 'The cluster has no nodes.', nextStep: 'Join a node to it.' };
  const noneReady = nodes?.every(({ trouble }) => trouble) ?? false;
  if (noneReady || /not-ready|unreachable/.test(reason)) {
    if (nodes?.some(({ trouble }) => blamesNetworkPlugin(trouble))) return NO_NETWORK_PLUGIN;
    return {
      cause: 'The nodes that could take it are not ready. On a new cluster, that is for want of a network plugin.',
      nextStep: 'Get a node ready first: kubectl describe nodes says why they are not.',
    };
  }
  if (reason.includes('taint')) {
    const taints = someOf([...new Set(nodes?.flatMap((node) => node.taints))]);
    return {
      cause: `The nodes have taints that it does not tolerate${taints && `: ${taints}`}.`,
      nextStep: 'Add a node without the taint, remove it with kubectl taint, or give the pod a toleration.',
    };
  }
  if (reason.includes('Insufficient')) {
    return { cause: 'No node has room for what it requests.', nextStep: 'Add a node, or lower its requests.' };
  }
  return { cause: 'No node meets its constraints, or the scheduler is not running.' };
}
