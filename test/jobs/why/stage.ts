import type { ControlPlane } from '../../../scripts/sandbox/control-plane';
import { waitFor } from '../../../scripts/sandbox/processes';
import { FAULTS, SHARED } from './faults';
import { startWorkloadCluster } from './workload-cluster';

export function namespaceFor({ name, alone }: (typeof FAULTS)[number], isBroken: boolean) {
  return `${isBroken ? 'broken' : 'healthy'}${alone ? `-${name}` : ''}`;
}

/** Applies every fault and its twin. The caller keeps calling `runPods` until the controllers have caught up. */
export async function stageFaults(plane: ControlPlane) {
  const cluster = await startWorkloadCluster(plane);
  const placed = (namespace: string, objects: readonly object[]) =>
    objects.map((object: { metadata }) => ({ ...object, metadata: { ...object.metadata, namespace } }));
  const staged = [true, false].flatMap((isBroken) =>
    FAULTS.map((fault) => ({ fault, isBroken, name: namespaceFor(fault, isBroken) })),
  );
  const labels = new Map(staged.map(({ fault, name }) => [name, fault.alone]));
  await plane.apply(
    ...[...labels].map(([name, own]) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: own } })),
  );
  const objects = [
    ...['broken', 'healthy'].flatMap((namespace) => placed(namespace, SHARED)),
    ...staged.flatMap(({ fault, isBroken, name }) => placed(name, fault.objects(isBroken, fault.name))),
  ];
  // A quota refuses nothing until its controller has counted what is used.
  await plane.apply(...objects.filter(({ kind }: { kind? }) => kind === 'ResourceQuota'));
  await waitFor('the quota', async () =>
    (await plane.kubectl(['get', 'quota', '-n', 'broken-quota', '-o', 'json'])).includes('used'),
  );
  await plane.apply(...objects);
  await plane.request('DELETE', '/api/v1/namespaces/broken/configmaps/finalizer');

  const rollOut = async (namespace: string, image: string) => {
    await plane.kubectl(['-n', namespace, 'create', 'job', 'report-1', '--from=cronjob/report']);
    await waitFor('the first pod', async () => {
      await cluster.runPods();
      return (
        await plane.request('GET', `/api/v1/namespaces/${namespace}/pods?labelSelector=app=rollout`)
      ).text.includes('containerStatuses');
    });
    await plane.kubectl(['-n', namespace, 'set', 'image', 'deployment/rollout', `app=example.com/${image}:2`]);
  };
  await Promise.all([rollOut('broken', 'absent'), rollOut('healthy', 'shop')]);
  return cluster;
}
