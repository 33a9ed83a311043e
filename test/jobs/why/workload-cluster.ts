// Kubernetes' own controllers and scheduler, with a node that treats pods as a kubelet would.
import type { ControlPlane } from '../../../scripts/sandbox/control-plane';
import { Kubelet } from '../../../scripts/sandbox/kubelet';

const CONTROLLERS = [
  ...['deployment', 'replicaset', 'statefulset', 'daemonset', 'job', 'cronjob', 'resourcequota', 'serviceaccount'],
  ...['persistentvolume-binder', 'pvc-protection'],
];
const PATCH = { 'content-type': 'application/merge-patch+json' };

/** No container runs, so the last part of its image's name says how it behaves. */
const PROGRAMS = {
  'no-database': { exitCode: 1, log: 'FATAL: cannot start: dial tcp 10.9.8.7:5432: connect: connection refused' },
  silent: { exitCode: 3, log: 'reading settings from /etc/app' },
  greedy: { exitCode: 137, reason: 'OOMKilled', log: 'loading the index' },
  hanging: {
    exitCode: 137,
    log: 'listening',
    probe: 'Liveness probe failed: Get "http://10.1.0.4:8080/": context deadline exceeded',
  },
  refused: {
    exitCode: 1,
    log:
      'E0102 03:04:05.000000 1 main.go:71] secrets is forbidden: User "system:serviceaccount:broken:checkout" ' +
      'cannot list resource "secrets" in API group "" in the namespace "broken"',
  },
  unready: { log: 'listening', probe: 'Readiness probe failed: HTTP probe failed with statuscode: 503' },
};

export async function startWorkloadCluster(plane: ControlPlane) {
  const kubelet = await Kubelet.start(plane);
  const [node] = ((await plane.request('GET', '/api/v1/nodes')).json as { items }).items;
  const room = { cpu: '64', memory: '256Gi', pods: '500' };
  const path = `/api/v1/nodes/${node.metadata.name}`;
  await plane.request('PATCH', `${path}/status`, { status: { capacity: room, allocatable: room } }, PATCH);
  const taints = [{ key: 'pool', value: 'shop', effect: 'NoSchedule' }];
  await plane.request('PATCH', path, { metadata: { labels: { disk: 'ssd' } }, spec: { taints } }, PATCH);
  const common = [`--kubeconfig=${plane.kubeconfig}`, '--leader-elect=false', '--secure-port=0'];
  plane.run('kube-controller-manager', [
    ...common,
    `--controllers=${CONTROLLERS.join()}`,
    '--kube-api-qps=500',
    '--kube-api-burst=500',
  ]);
  plane.run('kube-scheduler', common);

  const seen = new Set<string>();
  /** Gives each pod that has come to the node since the last call its status, events and log. */
  const runPods = async () => {
    const { items } = (await plane.request('GET', '/api/v1/pods?fieldSelector=spec.nodeName!=')).json as { items };
    const fresh = items.filter(({ metadata }) => !seen.has(metadata.uid) && seen.add(metadata.uid));
    await Promise.all(fresh.map((pod) => runPod(plane, kubelet, pod)));
  };
  return { kubelet, runPods };
}

export function recordEvent(plane: ControlPlane, object, reason: string, message: string, more = {}) {
  const { namespace, name, uid } = object.metadata;
  return plane.request('POST', `/api/v1/namespaces/${namespace}/events`, {
    metadata: { generateName: `${name}.` },
    involvedObject: { apiVersion: object.apiVersion ?? 'v1', kind: object.kind ?? 'Pod', namespace, name, uid },
    ...{ type: 'Warning', reason, message, count: 4, lastTimestamp: new Date().toISOString(), ...more },
  });
}

async function runPod(plane: ControlPlane, kubelet: Kubelet, pod) {
  const { namespace, name } = pod.metadata;
  const [{ name: container, image, env = [] }] = pod.spec.containers;
  const log = kubelet.logOf(namespace, name, container);
  const report = (phase: string, state: object, { ready = false, ...more } = {}) =>
    kubelet.setStatus(namespace, name, {
      phase,
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: minutesAgo(5) }],
      containerStatuses: [{ name: container, image, imageID: '', ready, restartCount: 0, state, ...more }],
    });
  const wait = (reason: string, message?: string) => report('Pending', { waiting: { reason, message } });
  const read = (resource: string, wanted: string) =>
    plane.request('GET', `/api/v1/namespaces/${namespace}/${resource}/${wanted}`);

  for (const { name: volume, secret } of pod.spec.volumes ?? []) {
    if (!secret || (await read('secrets', secret.secretName)).status === 200) continue;
    const message = `MountVolume.SetUp failed for volume "${volume}" : secret "${secret.secretName}" not found`;
    await recordEvent(plane, pod, 'FailedMount', message);
    return wait('ContainerCreating');
  }
  const program = /([\w-]+):/.exec(image)?.[1];
  if (program === 'absent') {
    await recordEvent(
      plane,
      pod,
      'Failed',
      `Failed to pull image "${image}": rpc error: code = NotFound desc = ${image}: not found`,
    );
    return wait('ImagePullBackOff', `Back-off pulling image "${image}"`);
  }
  for (const { valueFrom } of env) {
    const [kind, { name: wanted, key }] = valueFrom.secretKeyRef
      ? ['Secret', valueFrom.secretKeyRef]
      : ['ConfigMap', valueFrom.configMapKeyRef];
    const { status, json } = await read(`${kind.toLowerCase()}s`, wanted);
    if (status !== 200) return wait('CreateContainerConfigError', `${kind.toLowerCase()} "${wanted}" not found`);
    if ((json as { data }).data[key] === undefined) {
      return wait('CreateContainerConfigError', `couldn't find key ${key} in ${kind} ${namespace}/${wanted}`);
    }
  }

  const { exitCode, reason = 'Error', log: line, probe } = PROGRAMS[program] ?? {};
  // Healthy programs log errors too.
  log.write(`starting\n${line ?? 'ERROR request 7 failed: the cart is empty'}`);
  if (probe) await recordEvent(plane, pod, 'Unhealthy', probe);
  const terminated = { exitCode: exitCode ?? 0, reason: exitCode ? reason : 'Completed', finishedAt: minutesAgo(0) };
  if (pod.spec.restartPolicy === 'Never') return report(exitCode ? 'Failed' : 'Succeeded', { terminated });
  if (!exitCode) return report('Running', { running: { startedAt: minutesAgo(5) } }, { ready: !probe });
  log.restart();
  return report('Running', { waiting: { reason: 'CrashLoopBackOff' } }, { restartCount: 7, lastState: { terminated } });
}

export function minutesAgo(minutes: number) {
  return new Date(Date.now() - minutes * 60_000).toISOString();
}
