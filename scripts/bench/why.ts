import { mkdirSync } from 'node:fs';
import type { ControlPlane } from '../sandbox/control-plane';
import type { Kubelet } from '../sandbox/kubelet';
import { CLI } from '../sandbox/project';
import { percentile, repeated, runTimed } from './measure';
import { atMost, type Row, sooner } from './row';

const RUNS = 5;
const REPLICAS = 5;
const NAMESPACE = 'team-0';

/** On the big cluster. `listedMs` is how long its operators take to be listed. */
export async function askingWhy(
  plane: ControlPlane,
  kubelet: Kubelet,
  env: NodeJS.ProcessEnv,
  listedMs: number,
): Promise<Row[]> {
  await stageCrashLoop(plane, kubelet);
  await plane.apply({
    apiVersion: 'vendor0.example.com/v1',
    kind: 'Widget0',
    metadata: { namespace: NAMESPACE, name: 'stuck' },
  });
  mkdirSync(plane.path('empty'));
  const why = async (subject: string, proof: RegExp): Promise<number> =>
    (
      await runTimed(
        process.execPath,
        [CLI, 'why', subject, '-n', NAMESPACE, '--workspace', plane.path('empty')],
        env,
        proof,
      )
    ).ms;
  const describe = async (what: readonly string[], proof: RegExp): Promise<number> =>
    (
      await runTimed(
        plane.programs.kubectl,
        ['describe', ...what, '-n', NAMESPACE, '--cache-dir', plane.path('kubectl-cache')],
        env,
        proof,
      )
    ).ms;

  const runs = await repeated(RUNS, async () => ({
    kubectl:
      (await describe(['deployment', 'cart'], /NewReplicaSet/)) +
      (await describe(['pods', '-l', 'app=cart'], /CrashLoopBackOff/)),
    deployment: await why('deployment/cart', /\[service-unreachable\]/),
    resource: await why('widget0/stuck', /vendor0-6d4cf56db6/),
  }));
  const median = (figure: keyof (typeof runs)[number]): number =>
    percentile(
      runs.map((run) => run[figure]),
      50,
    );
  return [
    atMost(
      '`why` there, for a Deployment whose pods crash',
      median('deployment'),
      median('kubectl'),
      '`kubectl describe` of it, then of its pods',
      2,
    ),
    sooner(
      "`why` there, from a custom resource to its operator's pod",
      median('resource'),
      listedMs,
      'the operators listed',
      1,
    ),
  ];
}

/** No controller runs on the big cluster, so this writes what they would. */
async function stageCrashLoop(plane: ControlPlane, kubelet: Kubelet): Promise<void> {
  const labels = { app: 'cart' };
  const containers = [{ name: 'main', image: 'example.com/cart:1.0.0' }];
  const spec = {
    replicas: REPLICAS,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  };
  const create = async (kind: string, name: string, ownerReferences?: object[]) => {
    const path = `/apis/apps/v1/namespaces/${NAMESPACE}/${kind.toLowerCase()}s`;
    const { json } = await plane.request('POST', path, { metadata: { name, labels, ownerReferences }, spec });
    const created = json as { metadata: { uid: string } };
    await plane.request('PUT', `${path}/${name}/status`, {
      ...created,
      status: { observedGeneration: 1, replicas: REPLICAS },
    });
    return [{ apiVersion: 'apps/v1', kind, name, uid: created.metadata.uid, controller: true }];
  };
  const ownerReferences = await create('ReplicaSet', 'cart-5f54c9d945', await create('Deployment', 'cart'));
  const crashes = {
    ready: false,
    restartCount: 7,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 1 } },
  };
  await repeated(REPLICAS, async (index) => {
    const log = await kubelet.runPod({
      metadata: { namespace: NAMESPACE, name: `cart-5f54c9d945-${index}`, labels, ownerReferences },
      spec: { containers },
      status: {
        conditions: [{ type: 'Ready', status: 'False' }],
        containerStatuses: containers.map((container) => ({ ...container, imageID: '', ...crashes })),
      },
    });
    log.write(`${'INFO warming the cache\n'.repeat(999)}FATAL: dial tcp 10.9.8.7:5432: connect: connection refused`);
    log.restart();
  });
}
