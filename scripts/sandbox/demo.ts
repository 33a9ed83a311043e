import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ControlPlane } from './control-plane';
import { runController } from './controller';
import { type ContainerLog, Kubelet } from './kubelet';
import { waitFor } from './processes';
import { EXAMPLES } from './project';

export const TFJOB_DEFINITION = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'tfjobs.kubeflow.org' },
  spec: {
    group: 'kubeflow.org',
    scope: 'Namespaced',
    names: { kind: 'TFJob', plural: 'tfjobs' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: {
            type: 'object',
            properties: { spec: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
          },
        },
      },
    ],
  },
};

/** What replica-operator is asked to run, and cannot until its role is fixed. */
const WORKERS = {
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  metadata: { name: 'workers', namespace: 'shop' },
  spec: {
    selector: { matchLabels: { app: 'worker' } },
    template: {
      metadata: { labels: { app: 'worker' } },
      spec: { containers: [{ name: 'worker', image: 'example.com/worker:1' }] },
    },
  },
};

/** The class that examples/workloads/orders.yaml means, and misspells. */
const FAST_STORAGE = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'fast-ssd' },
  provisioner: 'example.com/disks',
};

export interface Demo {
  readonly kubelet: Kubelet;
  readonly backupLog: ContainerLog;
  stop(): void;
}

/** Stages the faults of the operators in examples/, and resolves once the real controller has met its refusal. */
export async function stageDemo(plane: ControlPlane): Promise<Demo> {
  const namespaces = ['ops', 'shop'].map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }));
  const roles = ['replica', 'backup'].map((name) => example(`operators/${name}-operator.yaml`));
  await plane.apply(...namespaces, TFJOB_DEFINITION, ...roles, WORKERS);

  const kubelet = await Kubelet.start(plane);
  const runOperator = (name: string, hash: string, suffix: string): Promise<ContainerLog> => {
    const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${name}-${hash}`, uid: hash, controller: true };
    const labels = { 'app.kubernetes.io/name': name, 'pod-template-hash': hash };
    return kubelet.runPod({
      metadata: { namespace: 'ops', name: `${owner.name}-${suffix}`, labels, ownerReferences: [owner] },
      spec: { serviceAccountName: name, containers: [{ name: 'manager', image: `example.com/${name}:1` }] },
    });
  };
  (await runOperator('dns-operator', '84b5f7c96d', 'p4w7n')).write('{"level":"info","msg":"Starting workers"}');
  const backupLog = await runOperator('backup-operator', '5c68d9f7b4', 'h8zqm');
  backupLog.write(example('logs/backup-operator.log'));
  const replicaLog = await runOperator('replica-operator', '7d9c6b5f48', 'x2kfd');
  const stopController = await runController(plane, { namespace: 'ops', name: 'replica-operator' }, replicaLog);

  await waitFor('the controller to be refused', async () =>
    (await plane.request('GET', '/api/v1/namespaces/shop/events')).text.includes('blockOwnerDeletion'),
  );
  const stop = (): void => {
    stopController();
    kubelet.stop();
  };
  return { kubelet, backupLog, stop };
}

/**
 * Applies examples/workloads, and resolves once Kubernetes' own controllers have made its pod and its scheduler has
 * given up on that. It needs the node of `stageDemo`, and can run beside it.
 */
export async function stageWorkload(plane: ControlPlane): Promise<void> {
  const flags = [`--kubeconfig=${plane.kubeconfig}`, '--leader-elect=false', '--secure-port=0'];
  plane.run('kube-controller-manager', [...flags, '--controllers=statefulset,persistentvolume-binder']);
  plane.run('kube-scheduler', flags);
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'orders' } };
  await plane.apply(namespace, FAST_STORAGE, example('workloads/orders.yaml'));
  const shows = async (resource: string, text: string): Promise<boolean> =>
    (await plane.request('GET', `/api/v1/namespaces/orders/${resource}`)).text.includes(text);
  await waitFor('the claim to get no volume', () => shows('events', 'ProvisioningFailed'));
  await waitFor('the pod to wait for its claim', () => shows('pods', 'unbound immediate PersistentVolumeClaims'));
}

function example(path: string): string {
  return readFileSync(join(EXAMPLES, path), 'utf8');
}
