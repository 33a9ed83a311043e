import type { V1Node } from '@kubernetes/client-node';
import type { Finding } from '../../model/finding';
import type { Wire } from '../../model/wire';
import { shellWord } from '../text/shell';
import { connectionFinding, excerpt, someOf } from './problem';

const NETWORK_WORDS = /NetworkPluginNotReady|network plugin|\bcni\b|network for sandbox/i;

export const NO_NETWORK_PLUGIN = {
  cause: 'No network plugin (CNI) is installed or running, so pods get no address. kubeadm does not install one.',
  nextStep:
    'Install a network plugin, or see why its pods fail. Check its manifest first: old ones hold ' +
    'extensions/v1beta1 DaemonSets, which no current server takes.',
};

/** What the doctor needs of a Node, so that a large cluster's list is not held whole. */
export interface NodeState {
  readonly name: string;
  /** Why the node is not ready. Absent if it is. */
  readonly trouble?: string;
  /** The taints that keep pods away, as `key:Effect`. */
  readonly taints: readonly string[];
}

export function stateOf({ metadata, spec, status }: Wire<V1Node>): NodeState {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  const words = [ready?.reason, ready?.message].filter(Boolean).join(': ');
  const taints = (spec?.taints ?? []).filter(({ effect }) => effect !== 'PreferNoSchedule');
  return {
    name: metadata?.name ?? '',
    trouble: ready?.status === 'True' ? undefined : excerpt(words || 'its kubelet has not posted a status'),
    taints: taints.map(({ key, effect }) => `${key}:${effect}`),
  };
}

export function blamesNetworkPlugin(words: string | undefined): boolean {
  return NETWORK_WORDS.test(words ?? '');
}

/** One finding for the nodes that give the same reason. */
export function checkNodes(nodes: readonly NodeState[]): Finding[] {
  const byTrouble = new Map<string, string[]>();
  for (const { name, trouble } of nodes) {
    if (trouble && !byTrouble.get(trouble)?.push(name)) byTrouble.set(trouble, [name]);
  }
  return [...byTrouble].map(([trouble, names]) => {
    const [name = ''] = names;
    return connectionFinding('node-not-ready', {
      title: names.length > 1 ? `${names.length} nodes not ready` : `Node ${name} not ready`,
      fact: `${names.length > 1 ? `Nodes ${someOf(names)} are` : `Node ${name} is`} not ready (${trouble}).`,
      ...adviceFor(trouble, name),
      object: { kind: 'Node', name },
    });
  });
}

function adviceFor(trouble: string, node: string): { cause: string; nextStep: string } {
  if (blamesNetworkPlugin(trouble)) return NO_NETWORK_PLUGIN;
  if (/stopped posting|(not|never) posted/i.test(trouble)) {
    return {
      cause: 'The machine is down, its kubelet has stopped, or it cannot reach the API server.',
      nextStep: 'Check that the machine is up, then read journalctl -u kubelet on it.',
    };
  }
  return {
    cause: 'Its kubelet reports a fault, most often in the container runtime.',
    nextStep: `See its conditions and events with: kubectl describe node ${shellWord(node)}`,
  };
}
