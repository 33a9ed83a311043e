import { nodeAt, type Path } from '../yaml/tree';
import type { KubeObject } from './object';

const TEMPLATE = ['spec', 'template', 'spec'];

const POD_SPEC_PATHS = new Map<string, Path>([
  ...[
    'Deployment',
    'StatefulSet',
    'DaemonSet',
    'ReplicaSet',
    'ReplicationController',
    'DeploymentConfig',
    'Rollout',
    'Job',
  ].map((kind) => [kind, TEMPLATE] as const),
  ['CronJob', ['spec', 'jobTemplate', ...TEMPLATE]],
  ['Pod', ['spec']],
]);

export const WORKLOAD_KINDS = [...POD_SPEC_PATHS.keys()];

/** Undefined for an object that has no pod spec. Its pods' `metadata` is beside it. */
export function podSpecPath({ kind, root }: KubeObject): Path | undefined {
  const path = POD_SPEC_PATHS.get(kind);
  return path && nodeAt(root, ...path)?.type === 'map' ? path : undefined;
}

/** Where a workload names its pods' ServiceAccount, or would. Undefined for an object that has no pod spec. */
export function serviceAccountPath(object: KubeObject): Path | undefined {
  const path = podSpecPath(object);
  if (!path) return undefined;
  const podSpec = nodeAt(object.root, ...path);
  const usesOldField = !nodeAt(podSpec, 'serviceAccountName') && nodeAt(podSpec, 'serviceAccount');
  return [...path, usesOldField ? 'serviceAccount' : 'serviceAccountName'];
}
