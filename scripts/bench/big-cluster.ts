import type { V1Pod } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { Wire } from '../../src/model/wire';
import type { ControlPlane } from '../sandbox/control-plane';
import type { ContainerLog, Kubelet } from '../sandbox/kubelet';
import { waitFor } from '../sandbox/processes';

interface ClusterSizes {
  readonly crds: number;
  /** The operators' pods included. */
  readonly pods: number;
  readonly operators: number;
  /** In each operator's log. */
  readonly logLines: number;
}

export const BIG_CLUSTER: ClusterSizes = { crds: 500, pods: 5000, operators: 100, logLines: 1000 };

const PODS_PER_NAMESPACE = 100;
const REPLICAS = 5;
const HASH = '6d4cf56db6';
const RBAC = 'rbac.authorization.k8s.io';

/**
 * Fills a control plane with CRDs, application pods, and operators that only their roles and leases give away. Every
 * fifth operator is refused a list of Secrets. Returns the operators' logs.
 */
export async function stageBigCluster(
  plane: ControlPlane,
  kubelet: Kubelet,
  sizes: ClusterSizes = BIG_CLUSTER,
): Promise<ContainerLog[]> {
  const limit = pLimit(8);
  const times = <T>(count: number, make: (index: number) => Promise<T>): Promise<T[]> =>
    Promise.all(Array.from({ length: count }, (_, index) => limit(make, index)));
  const applications = sizes.pods - sizes.operators;

  await times(sizes.crds, (index) => createDefinition(plane, index, groupOf(index % sizes.operators)));
  await times(Math.ceil(applications / PODS_PER_NAMESPACE), (index) =>
    create(plane, '/api/v1/namespaces', { metadata: { name: `team-${index}` } }),
  );
  await times(applications, (index) => {
    const namespace = `team-${Math.floor(index / PODS_PER_NAMESPACE)}`;
    return kubelet.runPod(podOf(namespace, `shop-${Math.floor(index / REPLICAS)}`, index));
  });
  const logs = await times(sizes.operators, (index) => runOperator(plane, kubelet, index, sizes.logLines));
  const last = sizes.crds - 1;
  const served = `/apis/${groupOf(last % sizes.operators)}/v1/widget${last}s`;
  await waitFor('the last CRD', async () => (await plane.request('GET', served)).status === 200, 300_000);
  return logs;
}

function groupOf(operator: number): string {
  return `vendor${operator}.example.com`;
}

async function create(plane: ControlPlane, path: string, object: object): Promise<void> {
  const { status, text } = await plane.request('POST', path, object);
  if (status !== 201) throw new Error(text);
}

function createDefinition(plane: ControlPlane, index: number, group: string): Promise<void> {
  const field = {
    type: 'string',
    description: 'A setting of the widget, described at the usual length of a sentence.',
  };
  const spec = { type: 'object', properties: Object.fromEntries(numbered(40, (each) => [`field${each}`, field])) };
  const status = { ...spec, properties: { ...spec.properties, phase: field } };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec, status } } };
  return create(plane, '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: `widget${index}s.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: `Widget${index}`, plural: `widget${index}s` },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }],
    },
  });
}

async function runOperator(plane: ControlPlane, kubelet: Kubelet, index: number, lines: number): Promise<ContainerLog> {
  const name = `vendor${index}`;
  const pod = podOf(name, name, index);
  const metadata = { name };
  const selector = { matchLabels: { app: name } };
  await create(plane, '/api/v1/namespaces', { metadata });
  await create(plane, `/api/v1/namespaces/${name}/serviceaccounts`, { metadata });
  await create(plane, `/apis/apps/v1/namespaces/${name}/deployments`, {
    metadata,
    spec: { selector, template: { metadata: { labels: selector.matchLabels }, spec: pod.spec } },
  });
  await create(plane, `/apis/${RBAC}/v1/clusterroles`, {
    metadata,
    rules: [{ apiGroups: [groupOf(index)], resources: [`widget${index}s`, `widget${index}s/status`], verbs: ['*'] }],
  });
  await create(plane, `/apis/${RBAC}/v1/clusterrolebindings`, {
    metadata,
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
    subjects: [{ kind: 'ServiceAccount', namespace: name, name }],
  });
  await create(plane, `/apis/coordination.k8s.io/v1/namespaces/${name}/leases`, {
    metadata,
    spec: { holderIdentity: `${pod.metadata?.name ?? ''}_0b1c` },
  });
  const log = await kubelet.runPod(pod);
  for (const line of numbered(lines, (line) => logLine(name, index % 5 === 0, line))) log.write(line);
  return log;
}

function logLine(operator: string, isRefused: boolean, line: number): string {
  const common = {
    ts: new Date().toISOString(),
    controller: 'widget',
    name: `widget-${line}`,
    reconcileID: `r-${line}`,
  };
  const account = `system:serviceaccount:${operator}:${operator}`;
  const error = isRefused
    ? `secrets is forbidden: User "${account}" cannot list resource "secrets" in API group "" at the cluster scope`
    : `Operation cannot be fulfilled on widgets "widget-${line}": the object has been modified; please apply your changes to the latest version and try again`;
  const entry =
    line % 200 === 199 ? { level: 'error', msg: 'Reconciler error', error } : { level: 'info', msg: 'Reconciled' };
  return JSON.stringify({ ...entry, ...common });
}

/** With the probes, settings and mounts that give a real pod its weight. */
function podOf(namespace: string, workload: string, index: number): Wire<V1Pod> {
  const probe = { httpGet: { path: '/healthz', port: 8081 } };
  const resources = { cpu: '100m', memory: '128Mi' };
  const container = {
    name: 'main',
    image: `example.com/${workload}:1.0.0`,
    env: numbered(8, (each) => ({ name: `SETTING_${each}`, value: `value-${each}` })),
    ports: [{ name: 'http', containerPort: 8080 }],
    resources: { requests: resources, limits: resources },
    livenessProbe: probe,
    readinessProbe: probe,
    volumeMounts: [{ name: 'settings', mountPath: '/etc/settings' }],
  };
  const owner = {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    name: `${workload}-${HASH}`,
    uid: workload,
    controller: true,
  };
  return {
    metadata: {
      namespace,
      name: `${owner.name}-${index}`,
      labels: { app: workload, 'pod-template-hash': HASH },
      ownerReferences: [owner],
    },
    spec: {
      serviceAccountName: workload,
      containers: [container],
      volumes: [{ name: 'settings', configMap: { name: workload } }],
    },
  };
}

function numbered<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
