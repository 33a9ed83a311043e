// Without a cluster, where only what the install itself shows can be a finding.
import { describe, expect, test } from 'vitest';
import { applyTextEdits } from '../../../../src/yaml/text';
import {
  deployment,
  fileOf,
  grant,
  ingress,
  job,
  object,
  ofInstall,
  readsSecret,
  service,
} from '../../../support/installs';
import { repository } from '../../../support/repository';

const squigglesOf = async (...objects) =>
  ofInstall(await repository({ 'a.yaml': fileOf(...objects) }).squiggles('a.yaml'));

/** The one finding is at `slip`, and its fix gives the install that `make` makes of `right`, which is quiet. */
async function expectMended(make, code, slip, right) {
  const repo = repository({ 'a.yaml': fileOf(...make(slip)) });
  expect(ofInstall(await repo.squiggles('a.yaml'))).toEqual([`${code}: ${slip}`]);
  const { uri, text } = repo.source('a.yaml');
  const [fix] = (await repo.findings('a.yaml')).find((finding) => finding.code === code).fixes;
  expect(applyTextEdits(text, fix.edits[uri])).toBe(fileOf(...make(right)));
  expect(await repo.fixed('a.yaml')).toBe(text);
  expect(await squigglesOf(...make(right))).toEqual([]);
}

const RBAC = 'rbac.authorization.k8s.io';
const inPod = (pod) => deployment('web', { pod });
const volume = (source) => inPod({ volumes: [{ name: 'v', ...source }] });
const binding = (roleRef, subjects = []) =>
  object(`${RBAC}/v1 RoleBinding`, 'b', { roleRef: { apiGroup: RBAC, ...roleRef }, subjects });
const secret = (rest = {}) => object('v1 Secret', 'login', { stringData: { word: 'x' }, ...rest });
const reader = (name, key?) => deployment('web', { container: readsSecret(name, key) });

describe('a misspelt name', () => {
  test.each<[string, string, (name: string) => object]>([
    ['a variable', 'v1 Secret', (name) => reader(name)],
    ['envFrom', 'v1 ConfigMap', (name) => deployment('web', { container: { envFrom: [{ configMapRef: { name } }] } })],
    [
      'an init container',
      'v1 Secret',
      (name) => inPod({ initContainers: [{ name: 'i', image: 'i', ...readsSecret(name) }] }),
    ],
    ['a volume', 'v1 Secret', (secretName) => volume({ secret: { secretName } })],
    ['a projection', 'v1 ConfigMap', (name) => volume({ projected: { sources: [{ configMap: { name } }] } })],
    ['a claim', 'v1 PersistentVolumeClaim', (claimName) => volume({ persistentVolumeClaim: { claimName } })],
    ['an account', 'v1 ServiceAccount', (serviceAccountName) => inPod({ serviceAccountName })],
    ['the old field for an account', 'v1 ServiceAccount', (serviceAccount) => inPod({ serviceAccount })],
    [
      "a StatefulSet's Service",
      'v1 Service',
      (serviceName) => object('apps/v1 StatefulSet', 's', { spec: { serviceName } }),
    ],
    ['a pull secret', 'v1 Secret', (name) => inPod({ imagePullSecrets: [{ name }] })],
    ['a priority', 'scheduling.k8s.io/v1 PriorityClass', (priorityClassName) => inPod({ priorityClassName })],
    ["a binding's role", `${RBAC}/v1 Role`, (name) => binding({ kind: 'Role', name })],
    [
      'a subject',
      'v1 ServiceAccount',
      (name) => binding({ kind: 'ClusterRole', name: 'view' }, [{ kind: 'ServiceAccount', name }]),
    ],
    ['an Ingress', 'v1 Service', (name) => ingress({ name, port: { number: 80 } })],
    [
      'a route',
      'v1 Service',
      (name) =>
        object('gateway.networking.k8s.io/v1 HTTPRoute', 'r', { spec: { rules: [{ backendRefs: [{ name }] }] } }),
    ],
    [
      'a webhook',
      'v1 Service',
      (name) =>
        object('admissionregistration.k8s.io/v1 MutatingWebhookConfiguration', 'w', {
          webhooks: [{ clientConfig: { service: { name, namespace: 'shop' } } }],
        }),
    ],
    [
      'an APIService',
      'v1 Service',
      (name) =>
        object('apiregistration.k8s.io/v1 APIService', 'v1.example.com', {
          spec: { service: { name, namespace: 'shop' } },
        }),
    ],
    [
      'a scale target',
      'apps/v1 StatefulSet',
      (name) =>
        object('autoscaling/v2 HorizontalPodAutoscaler', 'h', {
          spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'StatefulSet', name } },
        }),
    ],
    [
      "a claim's class",
      'storage.k8s.io/v1 StorageClass',
      (storageClassName) => object('v1 PersistentVolumeClaim', 'c', { spec: { storageClassName } }),
    ],
    [
      "a custom workload's pod",
      'v1 Secret',
      (name) => ({ ...reader(name), apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout' }),
    ],
  ])('in %s', (_where, type, refer) =>
    expectMended((name) => [object(type, 'orders'), refer(name)], 'reference-missing', 'ordrs', 'orders'),
  );

  test('of a key', () => expectMended((key) => [secret(), reader('login', key)], 'reference-missing', 'wrod', 'word'));

  test('of what a controller makes', () => {
    const certificate = object('cert-manager.io/v1 Certificate', 'c', { spec: { secretName: 'shop-tls' } });
    return expectMended((name) => [certificate, reader(name, 'tls.key')], 'reference-missing', 'shp-tls', 'shop-tls');
  });

  test('is one finding however often an object has it, and one fix', () => {
    const twice = (name) =>
      deployment('web', { container: { ...readsSecret(name), envFrom: [{ secretRef: { name } }] } });
    return expectMended((name) => [secret(), twice(name)], 'reference-missing', 'logn', 'login');
  });

  test('can be ignored', async () => {
    const text = fileOf(secret(), reader('logn')).replace('name: logn', '$& # kube-triage-ignore: reference-missing');
    expect(await repository({ 'a.yaml': text }).squiggles('a.yaml')).toEqual([]);
  });
});

test('a key that the Secret lacks is said with those that it has', async () => {
  const [finding] = await repository({ 'a.yaml': fileOf(secret(), reader('login', 'token')) }).findings('a.yaml');
  expect(finding.message).toBe('Secret login has no key token, so the container will not start. It has word.');
});

test.each<[string, object[]]>([
  ['a name that is like none in the install', [secret(), reader('payments')]],
  ['an optional reference', [secret(), volume({ secret: { secretName: 'logn', optional: true } })]],
  [
    'a near name in another namespace',
    [secret({ namespace: 'other' }), deployment('web', { namespace: 'shop', container: readsSecret('logn') })],
  ],
  ['a placeholder', [secret(), reader('${LOGN}')]],
  [
    'a Secret that a hook makes',
    [
      secret(),
      reader('logins'),
      object('batch/v1 Job', 'j', {
        spec: { template: { spec: { containers: [{ name: 'j', args: ['--secret-name=logins'] }] } } },
      }),
    ],
  ],
  [
    'a Secret that a custom resource names',
    [secret(), reader('logins'), object('example.com/v1 Database', 'd', { spec: { writeTo: 'logins' } })],
  ],
  ['a key of a Secret that is there to be filled', [object('v1 Secret', 'login'), reader('login', 'token')]],
  [
    'a key that the install may add',
    [secret(), ...grant(['update'], ['secrets']), job('fill', 'run'), reader('login', 'token')],
  ],
  [
    'a key of an ExternalSecret that takes them all',
    [
      object('external-secrets.io/v1 ExternalSecret', 'login', {
        spec: { data: [{ secretKey: 'word' }], dataFrom: [] },
      }),
      reader('login', 'token'),
    ],
  ],
  ['a selector that is like no label', [deployment('web'), service('s', { selector: { app: 'database' } })]],
  [
    'a selector of one pod of a StatefulSet',
    [deployment('web'), service('s', { selector: { app: 'web', 'statefulset.kubernetes.io/pod-name': 'web-0' } })],
  ],
  [
    'the selector of an ExternalName',
    [deployment('webs'), service('s', { selector: { app: 'web' }, type: 'ExternalName', externalName: 'a' })],
  ],
  ['an action of the AWS controller', [service('web'), ingress({ name: 'web', port: { name: 'use-annotation' } })]],
])('nothing is said of %s', async (_what, objects) => {
  expect(await squigglesOf(...objects)).toEqual([]);
});

describe('a selector', () => {
  test("with a slip in a label's value", () =>
    expectMended(
      (app) => [deployment('orders'), service('s', { selector: { app } })],
      'selector-matches-nothing',
      'ordrs',
      'orders',
    ));

  test("with a slip in a label's key", () =>
    expectMended(
      (key) => [deployment('web', { labels: { tier: 'web' } }), service('s', { selector: { [key]: 'web' } })],
      'selector-matches-nothing',
      'teir',
      'tier',
    ));

  test('of a disruption budget', () => {
    const budget = (app) =>
      object('policy/v1 PodDisruptionBudget', 'b', { spec: { selector: { matchLabels: { app } } } });
    return expectMended((app) => [deployment('orders'), budget(app)], 'selector-matches-nothing', 'ordrs', 'orders');
  });
});

describe('a port', () => {
  const ports = [{ name: 'http', containerPort: 8080 }];
  const served = (port, container = {}, spec = {}) => [
    deployment('web', { container: { ports, ...container } }),
    service('web', { selector: { app: 'web' }, ports: [{ port: 80, ...port }], ...spec }),
  ];
  const probed = (port, container = {}) => [
    deployment('web', { container: { ports, readinessProbe: { httpGet: { port } }, ...container } }),
  ];

  test('that a Service names', () =>
    expectMended((targetPort) => served({ targetPort }), 'port-mismatch', 'web', 'http'));
  test('that a Service numbers', () =>
    expectMended((targetPort) => served({ targetPort }), 'port-mismatch', 3000, 8080));
  test('that a probe names', () => expectMended(probed, 'port-mismatch', 'htp', 'http'));
  test('that a probe numbers', () => expectMended(probed, 'port-mismatch', 8008, 8080));

  test("of a backend, where the Service's targetPort was taken for its port", () =>
    expectMended(
      (number) => [...served({ targetPort: 8080 }), ingress({ name: 'web', port: { number } })],
      'port-mismatch',
      8080,
      80,
    ));

  test('of another protocol', async () => {
    expect(await squigglesOf(...served({ targetPort: 'http', protocol: 'UDP' }))).toEqual(['port-mismatch: http']);
  });

  test('is doubted beside a port for metrics, and though the program calls another host on it', async () => {
    const container = { ports: [...ports, { name: 'metrics', containerPort: 9090 }], args: ['http://api:80'] };
    expect(await squigglesOf(...served({}, container))).toEqual(['port-mismatch: port']);
  });

  test('that a Service leaves to its default', async () => {
    const [finding] = await repository({ 'a.yaml': fileOf(...served({})) }).findings('a.yaml');
    expect(finding.message).toContain(
      'port 80, since there is no targetPort, but Deployment web declares only http (8080)',
    );
  });

  test.each<[string, object[]]>([
    ['its arguments open it', served({ targetPort: 9443 }, { args: ['--listen=:9443'] })],
    ['it declares none', served({ targetPort: 9443 }, { ports: undefined })],
    [
      'it declares only its metrics',
      served({ targetPort: 9443 }, { ports: [{ name: 'metrics', containerPort: 8080 }] }),
    ],
    ['the Service is headless', served({ targetPort: 1 }, {}, { clusterIP: 'None' })],
    ['a mesh adds it', served({ targetPort: 'http-envoy-prom' })],
    [
      'only its sidecar declares one',
      [
        deployment('web', { pod: { containers: [{ name: 'db' }, { name: 'exporter', ports }] } }),
        served({ targetPort: 6379 })[1],
      ],
    ],
    ['it is the next one, for health', probed(8081)],
  ])('need not be declared where %s', async (_why, objects) => {
    expect(await squigglesOf(...objects)).toEqual([]);
  });
});

describe('the same object twice', () => {
  test('is a finding on the later one', async () => {
    const repo = repository({ 'a.yaml': fileOf(object('v1 ConfigMap', 'a'), object('v1 ConfigMap', 'a')) });
    expect(await repo.squiggles('a.yaml')).toEqual(['warning duplicate-object 9: a']);
  });

  test.each<[string, object]>([
    ['in another namespace', object('v1 ConfigMap', 'a', { namespace: 'other' })],
    ['as a hook', object('v1 ConfigMap', 'a', { annotations: { 'helm.sh/hook': 'pre-install' } })],
    ['as another kind', object('v1 Secret', 'a')],
  ])('is none %s', async (_how, other) => {
    expect(await squigglesOf(object('v1 ConfigMap', 'a'), other)).toEqual([]);
  });

  test('is none in two files', async () => {
    const text = fileOf(object('v1 ConfigMap', 'a'));
    expect(await repository({ 'a.yaml': text, 'b.yaml': text }).squiggles('b.yaml')).toEqual([]);
  });
});
