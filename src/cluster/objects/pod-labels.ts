import type { V1Deployment, V1ObjectMeta } from '@kubernetes/client-node';
import type { Pods } from '../../model/target/held-objects';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { unlessRefused } from '../errors';

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet'];
const WORKLOAD_SHAPE = {
  metadata: { name: 'string' },
  spec: { template: { spec: { containers: [{ 'ports?': [{}] }], 'initContainers?': [{ 'ports?': [{}] }] } } },
} as const;
const POD_SHAPE = { metadata: { name: 'string', 'ownerReferences?': [{ kind: 'string', name: 'string' }] } } as const;

/** What a selector may match in the namespace. Rejects if its pods may not be listed. */
export async function readPodLabels(connection: Connection, namespace: string): Promise<Pods[]> {
  const [running, ...templates] = await Promise.all([
    readRunning(connection, namespace),
    ...WORKLOADS.map((kind) => unlessRefused(readTemplates(connection, namespace, kind))),
  ]);
  const ofWorkloads = templates.flatMap((some) => some ?? []);
  const ports = new Map(ofWorkloads.map((pods) => [pods.owner, pods.ports]));
  return [...ofWorkloads, ...running.map((pods) => ({ ...pods, ports: ports.get(pods.owner) }))];
}

async function readRunning(connection: Connection, namespace: string): Promise<Pods[]> {
  const path = apiPath({ apiVersion: 'v1', resource: 'pods', namespace });
  const pages = connection.list<{ metadata: Wire<V1ObjectMeta> }>(path, { metadataOnly: true, shape: POD_SHAPE });
  const distinct = new Map<string, Pods>();
  for await (const page of pages) {
    for (const { metadata } of page) {
      const pods = { owner: ownerOf(metadata), labels: metadata.labels ?? {} };
      distinct.set(JSON.stringify(pods), pods);
    }
  }
  return [...distinct.values()];
}

function ownerOf({ name = '', labels, ownerReferences }: Wire<V1ObjectMeta>): string {
  const owner = ownerReferences?.find(({ controller }) => controller) ?? { kind: 'Pod', name };
  // A Deployment names its ReplicaSets after itself and the template's hash.
  const suffix = `-${labels?.['pod-template-hash'] ?? ''}`;
  return owner.kind === 'ReplicaSet' && owner.name.endsWith(suffix)
    ? `Deployment ${owner.name.slice(0, -suffix.length)}`
    : `${owner.kind} ${owner.name}`;
}

async function readTemplates(connection: Connection, namespace: string, kind: string): Promise<Pods[]> {
  const path = apiPath({ apiVersion: 'apps/v1', resource: `${kind.toLowerCase()}s`, namespace });
  const found: Pods[] = [];
  for await (const page of connection.list<Wire<V1Deployment>>(path, { shape: WORKLOAD_SHAPE })) {
    for (const { metadata, spec } of page) {
      const { containers = [], initContainers = [] } = spec?.template.spec ?? {};
      found.push({
        owner: `${kind} ${metadata?.name ?? ''}`,
        labels: spec?.template.metadata?.labels ?? {},
        ports: [...containers, ...initContainers]
          .flatMap(({ ports }) => ports ?? [])
          .map(({ name, containerPort, protocol = 'TCP' }) => ({ name, number: containerPort, protocol })),
      });
    }
  }
  return found;
}
