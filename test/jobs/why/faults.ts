// Everyday faults. Each is staged twice under one name: as it is in `broken`, and put right in `healthy`.
import { accountWith, rule } from '../../support/servers/operators';

interface Fault {
  readonly name: string;
  readonly kind: string;
  /** The root cause. */
  readonly code: string;
  readonly says: RegExp;
  readonly objects: (isBroken: boolean, name: string) => object[];
  /** It is staged in namespaces of its own, with these labels. */
  readonly alone?: object;
}

const tolerations = [{ key: 'pool', operator: 'Exists' }];

function template(name: string, container: object = {}, spec: object = {}) {
  const containers = [
    { name: 'app', image: 'example.com/shop:1', ports: [{ name: 'http', containerPort: 8080 }], ...container },
  ];
  return { metadata: { labels: { app: name } }, spec: { tolerations, containers, ...spec } };
}

export function deployment(name: string, container?: object, podSpec?: object, spec: object = {}, kind = 'Deployment') {
  const selector = { matchLabels: { app: name } };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name },
    spec: { selector, template: template(name, container, podSpec), ...spec },
  };
}

export const running = (program: string, isBroken = true) => ({
  image: `example.com/${isBroken ? program : 'shop'}:2`,
});
const core = (kind: string, name: string, rest: object = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name },
  ...rest,
});
const variable = (source: string, name: string, key: string) => ({
  env: [{ name: 'A', valueFrom: { [source]: { name, key } } }],
});
const service = (name: string, app = name, targetPort: string | number = 'http') =>
  core('Service', name, { spec: { selector: { app }, ports: [{ port: 80, targetPort }] } });
const jobSpec = (name: string, isBroken: boolean) => ({
  backoffLimit: 0,
  template: template(name, running('no-database', isBroken), { restartPolicy: 'Never' }),
});
const ingress = (name: string, backend: string, number = 80) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: { name },
  spec: { defaultBackend: { service: { name: backend, port: { number } } } },
});
const mounting = (name: string, claimName: string) =>
  deployment(name, {}, { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });
const storage = { accessModes: ['ReadWriteOnce'] };
const claim = (name: string, storageClassName: string) =>
  core('PersistentVolumeClaim', name, {
    spec: { ...storage, storageClassName, resources: { requests: { storage: '1Gi' } } },
  });
const volume = (name: string) =>
  core('PersistentVolume', name, {
    spec: { ...storage, storageClassName: name, capacity: { storage: '1Gi' }, hostPath: { path: '/data' } },
  });
const RESTRICTED = {
  runAsNonRoot: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

function fault(subject: string, code: string, says: RegExp, objects: Fault['objects'], alone?: object): Fault {
  const [kind = '', name = ''] = subject.split('/');
  return { kind, name, code, says, objects, alone };
}

/** What the pods of both namespaces can use. */
export const SHARED = [
  core('Secret', 'database', { stringData: { password: 'hunter2hunter2' } }),
  core('ConfigMap', 'settings', { data: { colour: 'red' } }),
  core('ServiceAccount', 'checkout'),
  deployment('backend'),
  service('backend'),
];

export const FAULTS: readonly Fault[] = [
  fault(
    'deploy/quota',
    'quota-exceeded',
    /ResourceQuota small/,
    (bad, name) => [
      core('ResourceQuota', 'small', { spec: { hard: { 'requests.cpu': '1' } } }),
      deployment(name, { resources: { requests: { cpu: bad ? '2' : '1' } } }),
    ],
    {},
  ),
  fault(
    'deploy/security',
    'pod-security',
    /restricted/,
    (bad, name) => [deployment(name, bad ? {} : { securityContext: RESTRICTED })],
    {
      'pod-security.kubernetes.io/enforce': 'restricted',
    },
  ),
  fault('deploy/account', 'reference-missing', /ServiceAccount chekout.*Did you mean checkout/, (bad, name) => [
    deployment(name, {}, { serviceAccountName: bad ? 'chekout' : 'checkout' }),
  ]),
  fault('deploy/secret', 'reference-missing', /Secret databse.*Did you mean database/, (bad, name) => [
    deployment(name, variable('secretKeyRef', bad ? 'databse' : 'database', 'password'), {}, { replicas: 3 }),
  ]),
  fault('deploy/secret-key', 'reference-missing', /key passwd of Secret/, (bad, name) => [
    deployment(name, variable('secretKeyRef', 'database', bad ? 'passwd' : 'password')),
  ]),
  fault('deploy/key', 'reference-missing', /no key color.*Did you mean colour/, (bad, name) => [
    deployment(name, variable('configMapKeyRef', 'settings', bad ? 'color' : 'colour')),
  ]),
  fault('daemonset/mount', 'reference-missing', /Secret tls/, (bad, name) => [
    deployment(
      name,
      {},
      { volumes: [{ name: 'tls', secret: { secretName: bad ? 'tls' : 'database' } }] },
      {},
      'DaemonSet',
    ),
  ]),
  fault('deploy/claim', 'reference-missing', /PersistentVolumeClaim uploads/, (bad, name) => [
    mounting(name, 'uploads'),
    ...(bad ? [] : [volume('local'), claim('uploads', 'local')]),
  ]),
  fault('deploy/class', 'reference-missing', /StorageClass fast/, (bad, name) => [
    mounting(name, 'index'),
    ...(bad ? [claim('index', 'fast')] : [volume('slow'), claim('index', 'slow')]),
  ]),
  fault('deploy/cpu', 'unschedulable', /Insufficient cpu/, (bad, name) => [
    deployment(name, { resources: { requests: { cpu: bad ? '100' : '1' } } }),
  ]),
  fault('deploy/selector', 'unschedulable', /affinity\/selector/, (bad, name) => [
    deployment(name, {}, { nodeSelector: { disk: bad ? 'nvme' : 'ssd' } }),
  ]),
  fault('deploy/taint', 'unschedulable', /untolerated taint/, (bad, name) => [
    deployment(name, {}, bad ? { tolerations: [] } : {}),
  ]),
  fault('sts/image', 'image-pull', /example.com\/absent:2/, (bad, name) => [
    deployment(name, running('absent', bad), {}, {}, 'StatefulSet'),
  ]),
  fault('deploy/crash', 'service-unreachable', /10\.9\.8\.7:5432/, (bad, name) => [
    deployment(name, running('no-database', bad), {}, { replicas: 10 }),
  ]),
  fault('deploy/role', 'rbac-forbidden', /may not list secrets/, (bad, name) => {
    const [, role, binding] = accountWith(
      bad ? 'broken' : 'healthy',
      'checkout',
      [rule('', 'configmaps', 'get')],
      'Role',
    );
    return [deployment(name, running('refused', bad), { serviceAccountName: 'checkout' }), role, binding];
  }),
  fault('deploy/silent', 'crash-loop', /exit code 3/, (bad, name) => [deployment(name, running('silent', bad))]),
  fault('deploy/memory', 'oom-killed', /limit of 64Mi/, (bad, name) => [
    deployment(name, { ...running('greedy', bad), resources: { limits: { memory: '64Mi' } } }),
  ]),
  fault('deploy/readiness', 'probe-failed', /readiness.*503/, (bad, name) => [
    deployment(name, running('unready', bad)),
  ]),
  fault('deploy/liveness', 'probe-failed', /liveness/, (bad, name) => [deployment(name, running('hanging', bad))]),
  fault('job/migrate', 'service-unreachable', /5432/, (bad, name) => [
    { apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, spec: jobSpec(name, bad) },
  ]),
  fault('cronjob/report', 'service-unreachable', /5432/, (bad, name) => [
    {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name },
      spec: { schedule: '0 0 29 2 *', jobTemplate: { spec: jobSpec(name, bad) } },
    },
  ]),
  fault('svc/no-pods', 'selector-matches-nothing', /Closest are the pods of Deployment backend/, (bad, name) => [
    service(name, bad ? 'backedn' : 'backend'),
  ]),
  fault('svc/port', 'port-mismatch', /port named web/, (bad, name) => [service(name, 'backend', bad ? 'web' : 'http')]),
  fault('svc/port-number', 'port-mismatch', /port 8008/, (bad, name) => [service(name, 'backend', bad ? 8008 : 8080)]),
  fault('svc/account', 'reference-missing', /ServiceAccount chekout/, (_, name) => [service(name)]),
  fault('ing/backend', 'reference-missing', /Service bakend/, (bad, name) => [
    ingress(name, bad ? 'bakend' : 'backend'),
  ]),
  fault('ing/port', 'port-mismatch', /no port 8080/, (bad, name) => [ingress(name, 'backend', bad ? 8080 : 80)]),
  fault('ing/memory', 'oom-killed', /64Mi/, (_, name) => [ingress(name, name), service(name)]),
  fault('cm/finalizer', 'stuck-finalizer', /example.com\/archive/, (_, name) => [
    { ...core('ConfigMap', name), metadata: { name, finalizers: ['example.com/archive'] } },
  ]),
  // The healthy twin starts with the bad image, so that it has an old ReplicaSet with a history of trouble.
  fault('deploy/rollout', 'image-pull', /absent/, (bad, name) => [
    deployment(name, running('absent', !bad), {}, { progressDeadlineSeconds: 1 }),
  ]),
];
