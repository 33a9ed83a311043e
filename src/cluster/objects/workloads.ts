import type { V1ObjectMeta, V1Pod, V1ReplicaSet } from '@kubernetes/client-node';
import type { ObjectName } from '../../diagnostics/health/confirm/cluster-view';
import type { PodOwners } from '../../diagnostics/health/operators/evidence';
import { ownerOf, type OwnerReference, type Pod, podOf } from '../../diagnostics/health/pods/pod';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { unlessRefused } from '../errors';
import type { ResourceQuery } from './informer';

const METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';
const RESOURCES = new Map([
  ['v1 ReplicationController', 'replicationcontrollers'],
  ['apps/v1 ReplicaSet', 'replicasets'],
  ['apps/v1 Deployment', 'deployments'],
  ['apps/v1 StatefulSet', 'statefulsets'],
  ['apps/v1 DaemonSet', 'daemonsets'],
  ['batch/v1 Job', 'jobs'],
  ['batch/v1 CronJob', 'cronjobs'],
]);
/** Owner references can form a circle. */
const DEPTH_LIMIT = 5;

export function readPod(connection: Connection, { namespace, name }: ObjectName, signal?: AbortSignal): Promise<Pod> {
  const path = apiPath({ apiVersion: 'v1', resource: 'pods', namespace, name });
  return connection.json<Wire<V1Pod>>(path, { signal }).then(podOf);
}

/** Follows a pod's owner references through the built-in workloads, as far as the user may read them. */
export async function readOwners(connection: Connection, pod: Pod, signal?: AbortSignal): Promise<PodOwners> {
  const owners: OwnerReference[] = [];
  let owner = deploymentOf(pod) ?? pod.owner;
  while (owner && owners.length < DEPTH_LIMIT) {
    const path = pathOf(pod.namespace, owner);
    if (!path) return { workload: owners.at(-1), managedBy: owner };
    owners.push(owner);
    const object = await unlessRefused(
      connection.json<{ metadata: Wire<V1ObjectMeta> }>(path, { accept: METADATA, signal }),
    );
    owner = object && ownerOf(object.metadata);
  }
  return { workload: owners.at(-1) };
}

/** A stand-in for the pod that a workload fails to create, named after the workload. Undefined if it lacks no pod. */
export async function readMissingPod(
  connection: Connection,
  namespace: string,
  workload: OwnerReference,
  signal?: AbortSignal,
): Promise<Pod | undefined> {
  const path = pathOf(namespace, workload);
  const object = path && (await unlessRefused(connection.json<ReplicatedWorkload>(path, { signal })));
  if (!object) return undefined;
  const { spec, status } = object;
  const wanted = status?.desiredNumberScheduled ?? spec?.replicas ?? 0;
  if (wanted <= (status?.currentNumberScheduled ?? status?.replicas ?? 0)) return undefined;
  return standInOf(object, workload, 'NotCreated');
}

/** Of Deployments and StatefulSets, nothing is kept but a stand-in for the pod of each that is scaled to 0. */
export const SCALED_TO_ZERO = ['Deployment', 'StatefulSet'].map((kind): ResourceQuery<Pod | undefined> => ({
  apiVersion: 'apps/v1',
  resource: `${kind.toLowerCase()}s`,
  shape: { 'spec?': { 'template?': { 'spec?': { 'initContainers?': [{}], 'containers?': [{}] } } } },
  transform: (object: ReplicatedWorkload) => {
    const owner = { apiVersion: 'apps/v1', kind, name: object.metadata?.name ?? '' };
    return object.spec?.replicas === 0 ? standInOf(object, owner, 'ScaledToZero') : undefined;
  },
}));

function standInOf({ metadata, spec }: ReplicatedWorkload, owner: OwnerReference, phase: string): Pod {
  const labels = spec?.template?.metadata?.labels;
  const pod = podOf({
    metadata: { namespace: metadata?.namespace, name: owner.name, uid: metadata?.uid, labels },
    spec: spec?.template?.spec,
  });
  return { ...pod, owner, phase, containers: [] };
}

type ReplicatedWorkload = Wire<V1ReplicaSet> & {
  readonly status?: { readonly desiredNumberScheduled?: number; readonly currentNumberScheduled?: number };
};

/** Saves a request for most pods: a Deployment names each ReplicaSet after itself and a hash that the pods carry. */
function deploymentOf({ owner, labels }: Pod): OwnerReference | undefined {
  const suffix = `-${labels['pod-template-hash'] ?? ''}`;
  if (owner?.kind !== 'ReplicaSet' || !owner.name.endsWith(suffix)) return undefined;
  return { apiVersion: 'apps/v1', kind: 'Deployment', name: owner.name.slice(0, -suffix.length) };
}

function pathOf(namespace: string, { apiVersion, kind, name }: OwnerReference): string | undefined {
  const resource = RESOURCES.get(`${apiVersion} ${kind}`);
  return resource && apiPath({ apiVersion, resource, namespace, name });
}
