import { beforeAll, describe, expect, test, vi } from 'vitest';
import { waitFor } from '../../../../scripts/sandbox/processes';
import { namespaceUser } from '../../../../scripts/sandbox/users';
import { parseYaml } from '../../../../src/yaml/parse/parse';
import { overlay, project, shopChart } from '../../../cli/rendering/project';
import { openWindow } from '../../../support/catalog';
import { describeWith, useControlPlane } from '../../../support/cluster';
import { useFaultProxy } from '../../../support/servers/fault-proxy';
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
import { CHART } from '../../../support/renderers';

const namespace = 'shop';
const inShop = (one) => ({ ...one, metadata: { ...one.metadata, namespace } });
const reader = (name, key?) => deployment('web', { container: readsSecret(name, key) });
const ENFORCE = 'pod-security.kubernetes.io/enforce';
const sizedClaim = (storage, annotations?) =>
  object('v1 PersistentVolumeClaim', 'data', {
    annotations,
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
  });
const HTTP = { ports: [{ name: 'http', containerPort: 8080 }] };

describeWith('cluster', 'helm')('an install beside what the cluster holds', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  const open = (...objects) => openWindow(plane().kubeconfig, { files: { 'a.yaml': fileOf(...objects.map(inShop)) } });
  const found = async (...objects) => ofInstall(await open(...objects).squiggles('a.yaml'));
  const check = (files, ...args) =>
    project(files, { target: ['--kubeconfig', plane().kubeconfig] }).check('.', ...args);

  beforeAll(async () => {
    await plane().apply(
      object('v1 Namespace', namespace),
      object('v1 Namespace', 'strict', { labels: { [ENFORCE]: 'restricted' } }),
      ...[
        object('v1 Secret', 'login', { stringData: { word: 'sesame' } }),
        object('v1 ConfigMap', 'settings', { data: { mode: 'fast' } }),
        sizedClaim('50Gi', { 'meta.helm.sh/release-name': 'prod' }),
        service('cache', { ports: [{ port: 6379 }] }),
        deployment('orders', { container: HTTP }),
        deployment('prod-shop', { labels: { app: 'old' } }),
        object('v1 Pod', 'db-0', {
          labels: { app: 'db', role: 'leader' },
          spec: { containers: [{ name: 'db', image: 'db' }] },
        }),
      ].map(inShop),
    );
    await plane().kubectl(['apply', '-f', '-'], fileOf(deployment('old', { namespace: 'default' })));
  });

  const configured = (key) =>
    deployment('web', {
      container: { env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'settings', key } } }] },
    });
  const selecting = (selector, targetPort = 'http') => service('s', { selector, ports: [{ port: 80, targetPort }] });
  const claim = (storageClassName) => object('v1 PersistentVolumeClaim', 'c', { spec: { storageClassName } });

  test.each<[string, object[], string[]]>([
    ['a Secret that is there, whatever its key', [reader('login', 'any')], []],
    ['a Secret that is not', [reader('payments')], ['reference-missing: payments']],
    ["a key of the cluster's ConfigMap", [configured('mode')], []],
    ['a key that it lacks', [configured('level')], ['reference-missing: level']],
    [
      "a port that the cluster's Service lacks",
      [ingress({ name: 'cache', port: { number: 80 } })],
      ['port-mismatch: 80'],
    ],
    ['a workload that has no pods now', [selecting({ app: 'orders' })], []],
    ['a port that it lacks', [selecting({ app: 'orders' }, 'web')], ['port-mismatch: web']],
    ['a pod that runs', [selecting({ role: 'leader' })], []],
    ['no pod', [selecting({ app: 'billing' })], ['selector-matches-nothing: billing']],
    [
      'pods that the install relabels',
      [selecting({ app: 'old' }), deployment('prod-shop', { labels: { app: 'new' } })],
      ['selector-matches-nothing: old', 'error immutable-field: new'],
    ],
    [
      'a label that the pods may give themselves',
      [deployment('web'), ...grant(['patch'], ['pods']), selecting({ app: 'web', active: 'true' })],
      [],
    ],
    [
      'a label that they may not',
      [deployment('web'), selecting({ app: 'web', active: 'true' })],
      ['selector-matches-nothing: active'],
    ],
    [
      "an operator's pods and Secrets",
      [object('example.com/v1 Database', 'pg'), selecting({ cluster: 'pg' }), reader('pg-app')],
      [],
    ],
    [
      'a Secret that is not named after the custom resource',
      [object('example.com/v1 Database', 'pg'), reader('payments')],
      ['reference-missing: payments'],
    ],
    [
      'a Secret that the install may create',
      [...grant(['create'], ['secrets']), job('setup', 'run'), reader('payments')],
      [],
    ],
    [
      'one that only its own pod may create',
      [...grant(['create'], ['secrets']), reader('payments')],
      ['reference-missing: payments'],
    ],
    [
      'one that only people may create',
      [...grant(['create'], ['secrets'], { subject: { kind: 'Group', name: 'dev' } }), reader('payments')],
      ['reference-missing: payments'],
    ],
    [
      'one whose name a Job uses for other work',
      [job('dump', 'pg_dump', 'payments'), reader('payments')],
      ['reference-missing: payments'],
    ],
    [
      'a key, where another ConfigMap may be changed',
      [...grant(['update'], ['configmaps'], { resourceNames: ['lock'] }), job('j', 'run'), configured('level')],
      ['reference-missing: level'],
    ],
    [
      'no pod, beside an unrelated custom resource',
      [object('example.com/v1 Domain', 'shop'), selecting({ app: 'billing' })],
      ['selector-matches-nothing: billing'],
    ],
    [
      'a SealedSecret',
      [
        object('bitnami.com/v1alpha1 SealedSecret', 'payments', { spec: { encryptedData: { word: 'x' } } }),
        reader('payments'),
      ],
      [],
    ],
    [
      'the Secret of an Ingress',
      [ingress({ name: 'cache', port: { number: 6379 } }, { spec: { tls: [{ secretName: 'shop-tls' }] } })],
      [],
    ],
  ])('%s', async (_what, objects, wanted) => {
    expect(await found(...objects)).toEqual(wanted);
  });

  test("offers the cluster's near name, and completes its names", async () => {
    const window = open(reader('logn'));
    const [{ message, fixes }] = await window.findings('a.yaml');
    expect(message).toMatch(
      /^Secret logn is neither in this install nor in namespace shop of \S+, so .* Did you mean login\?$/,
    );
    expect(fixes.map(({ title }) => title)).toEqual(['Change to login']);
    const source = window.source('a.yaml');
    const { items } = await window.job.names.complete(source, parseYaml(source.text), source.text.indexOf('logn'));
    expect(items.map(({ label }) => label)).toEqual(['login']);
  });

  test('says where the install puts an object that is in the wrong namespace', async () => {
    const files = {
      'a.yaml': fileOf(object('v1 Secret', 'payments', { namespace: 'strict' }), inShop(reader('payments'))),
    };
    const [{ message }] = await openWindow(plane().kubeconfig, { files }).findings('a.yaml');
    expect(message).toContain('The install puts one in namespace strict.');
  });

  test.each<[string, object[], string]>([
    ['a sister kind', [object('v1 ConfigMap', 'payments'), reader('payments')], 'There is a ConfigMap of that name.'],
    [
      'the one that nothing uses',
      [object('v1 Secret', 'billing'), reader('payments')],
      'Nothing uses the Secret billing',
    ],
    [
      'pods with other labels, and no fix to them',
      [selecting({ app: 'billing' })],
      'Closest are the pods of Deployment',
    ],
  ])('points to %s', async (_what, objects, hint) => {
    expect(await open(...objects).findings('a.yaml')).toMatchObject([
      { message: expect.stringContaining(hint), fixes: [] },
    ]);
  });

  test("says where a selector's pods are, and does not take another environment's Secret", async () => {
    const files = {
      'dev/a.yaml': fileOf(
        inShop(selecting({ app: 'api' })),
        deployment('api', { namespace: 'default' }),
        inShop(reader('payments')),
      ),
      'prod/a.yaml': fileOf(...[object('v1 Secret', 'payments'), reader('payments')].map(inShop)),
    };
    expect(
      (await openWindow(plane().kubeconfig, { files }).findings('dev/a.yaml')).map(({ message }) => message),
    ).toEqual([
      expect.stringContaining('The pods of Deployment api do, but they are in namespace default.'),
      expect.stringContaining('Secret payments is neither'),
    ]);
  });

  test('judges a class once the cluster has any, and takes that of a volume made by hand', async () => {
    expect(await found(claim('gp2'))).toEqual([]);
    const spec = {
      storageClassName: 'manual',
      capacity: { storage: '1Gi' },
      accessModes: ['ReadWriteOnce'],
      hostPath: { path: '/data' },
    };
    await plane().apply(
      object('storage.k8s.io/v1 StorageClass', 'standard', { provisioner: 'example.com/disk' }),
      object('v1 PersistentVolume', 'data', { spec }),
    );
    expect(await found(claim('gp2'))).toEqual(['reference-missing: gp2']);
    expect([await found(claim('standard')), await found(claim('manual'))]).toEqual([[], []]);
  });

  test('a warning goes at the next refresh, once the object has been created', async () => {
    const window = open(reader('later'));
    await window.catalog.ready();
    await vi.waitFor(() => expect(window.shown('a.yaml')).toEqual(['warning reference-missing']), 20_000);
    await plane().apply(inShop(object('v1 Secret', 'later')));
    await window.catalog.refresh();
    await vi.waitFor(() => expect(window.shown('a.yaml')).toEqual([]), 20_000);
  });

  test('asks for Secrets once, by name alone, however a name or a namespace is typed', async () => {
    const window = openWindow(proxy().kubeconfig, { files: { 'a.yaml': '#' } });
    for (const [name, namespace] of [
      ['l', 'shop'],
      ['lo', 'shop'],
      ['login', 'shop'],
      ['login', 'sho'],
    ]) {
      window.write('a.yaml', fileOf(deployment('web', { namespace, container: readsSecret(name) })));
      await window.findings('a.yaml');
    }
    expect(proxy().urls(/secrets/)).toEqual(['/api/v1/namespaces/shop/secrets?includeObject=None&limit=1000']);
  });

  test('without the right to list, only a near miss within the install is a warning, and the gap is said', async () => {
    const kubeconfig = await namespaceUser(plane(), 'view', namespace);
    const files = {
      'a.yaml': fileOf(...[reader('payments'), { ...configured('level'), metadata: { name: 'other' } }].map(inShop)),
      'b.yaml': fileOf(
        ...[object('v1 Secret', 'tokens'), deployment('api', { container: readsSecret('tokns') })].map(inShop),
      ),
    };
    const { squiggles, stderr, unread } = await project(files, { target: ['--kubeconfig', kubeconfig] }).check('.');
    expect(squiggles.map((one) => one.split(' ').at(-1))).toEqual(['level', 'tokns']);
    expect(unread).toMatch(
      /^Not in the files, and not looked up: Secret payments. Some secrets of \S+ could not be read/,
    );
    expect(stderr).toContain(unread);
  });

  test('the controllers fail on what is warned of, and start the sound workload', async () => {
    const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'absent' };
    const [sound, autoscaler, insecure] = [
      inShop(deployment('sound', { container: HTTP })),
      inShop(object('autoscaling/v2 HorizontalPodAutoscaler', 'h', { spec: { maxReplicas: 2, scaleTargetRef } })),
      deployment('insecure', { namespace: 'strict' }),
    ];
    const text = fileOf(sound, autoscaler, insecure);
    expect(ofInstall(await openWindow(plane().kubeconfig, { files: { 'a.yaml': text } }).squiggles('a.yaml'))).toEqual([
      'reference-missing: absent',
      'pod-security: main',
    ]);
    await plane().apply(sound, autoscaler, insecure);
    const manager = plane().run('kube-controller-manager', [
      `--kubeconfig=${plane().kubeconfig}`,
      '--controllers=deployment,replicaset,horizontalpodautoscaling',
      '--horizontal-pod-autoscaler-sync-period=1s',
      '--leader-elect=false',
      '--secure-port=0',
    ]);
    const events = () => plane().kubectl(['get', 'events', '-A']);
    for (const outcome of [/Created pod: sound-/, /FailedGetScale.*"absent" not found/, /violates PodSecurity/]) {
      await waitFor(String(outcome), async () => outcome.test(await events()), 40_000);
    }
    manager.kill();
  });

  describe('a change to an immutable field', () => {
    const changed = (metadata) => fileOf(deployment('old', { labels: { app: 'new' }, ...metadata }));
    const severities = async (files, ...args) =>
      (await check(files, ...args)).findings
        .filter(({ code }) => code === 'immutable-field')
        .map(({ severity }) => severity);
    const sized = {
      'Chart.yaml': CHART,
      'values.yaml': 'size: 1Gi',
      'templates/claim.yaml': fileOf(sizedClaim('SIZE')).replace('SIZE', '{{ .Values.size }}'),
    };
    const flux = (force) =>
      fileOf(object('kustomize.toolkit.fluxcd.io/v1 Kustomization', 'apps', { spec: { path: './apps', force } }));

    test.each<[string, object, string[], string[]]>([
      ['is an error where the namespace is written', { 'a.yaml': changed({ namespace: 'default' }) }, [], ['error']],
      ['or is named with -n', { 'a.yaml': changed({}) }, ['-n', 'default'], ['error']],
      ["is a warning where it is only the context's", { 'a.yaml': changed({}) }, [], ['warning']],
      [
        'is nothing in a hook',
        { 'a.yaml': changed({ namespace: 'default', annotations: { 'helm.sh/hook': 'pre-upgrade' } }) },
        [],
        [],
      ],
      [
        'is nothing in a folder that Flux forces',
        { 'apps/a.yaml': changed({ namespace: 'default' }), 'flux.yaml': flux(true) },
        [],
        [],
      ],
      [
        'is nothing in an overlay that Flux forces',
        {
          'apps/a.yaml': changed({ namespace: 'default' }),
          'apps/kustomization.yaml': 'resources: [a.yaml]',
          'flux.yaml': flux(true),
        },
        [],
        [],
      ],
      [
        'is an error in one that it does not',
        {
          'apps/a.yaml': changed({ namespace: 'default' }),
          'apps/kustomization.yaml': 'resources: [a.yaml]',
          'flux.yaml': flux(false),
        },
        [],
        ['error'],
      ],
      [
        'is a warning where another file has the object too',
        {
          'dev/a.yaml': changed({ namespace: 'default' }),
          'prod/a.yaml': fileOf(deployment('old', { namespace: 'default' })),
        },
        [],
        ['warning'],
      ],
      [
        'or another overlay fits the cluster',
        {
          'base/kustomization.yaml': 'resources: [a.yaml]',
          'base/a.yaml': fileOf(deployment('old', { namespace: 'default' })),
          'prod/kustomization.yaml': 'resources: [../base]',
          'staging/kustomization.yaml':
            'resources: [../base]\nlabels: [{pairs: {env: staging}, includeSelectors: true}]',
        },
        [],
        ['warning'],
      ],
      [
        'or an upgrade prints something else',
        shopChart({ 'templates/NOTES.txt': 'Revision {{ .Release.Revision }}' }),
        ['--release', 'prod', '-n', namespace],
        ['warning'],
      ],
      ['or the release may have its own value', sized, ['--release', 'prod', '-n', namespace], ['warning']],
      [
        'but not once its values are given',
        sized,
        ['--release', 'prod', '-n', namespace, '--set', 'size=2Gi'],
        ['error'],
      ],
      ['is an error in a release that is named', shopChart(), ['--release', 'prod', '-n', namespace], ['error']],
      [
        'is nothing in a release whose name is guessed',
        shopChart({ 'templates/deployment.yaml': ['{{ include "shop.name" . }}', 'prod-shop'] }),
        ['-n', namespace],
        [],
      ],
    ])('%s', async (_what, files, args, wanted) => {
      expect(await severities(files, ...args)).toEqual(wanted);
    });
  });

  describe('in rendered output', () => {
    const withSecret = (name) =>
      shopChart({
        'values.yaml': ['env: []', `env:\n  - name: A\n    valueFrom:\n      secretKeyRef: {name: ${name}, key: word}`],
      });

    test('a missing object stands at the value that names it, once the namespace is known', async () => {
      expect((await check(withSecret('logn'), '-n', namespace)).squiggles).toEqual([
        'values.yaml:9 warning reference-missing: logn',
      ]);
      expect((await check(withSecret('login'), '-n', namespace)).squiggles).toEqual([]);
      expect(await check(withSecret('logn'))).toMatchObject({
        squiggles: [],
        unread: expect.stringMatching(/Secret logn.*give -n/),
      });
    });

    test('an object that two templates print is a duplicate', async () => {
      const files = shopChart();
      const { squiggles } = await check({ ...files, 'templates/twin.yaml': files['templates/service.yaml'] });
      expect(squiggles).toEqual([expect.stringContaining('warning duplicate-object')]);
    });

    test("an overlay's names are judged as kustomize rewrites them", async () => {
      const built = (name) =>
        overlay(
          `namespace: ${namespace}\nnamePrefix: eu-\nconfigMapGenerator: [{name: flags, literals: [a=b]}]\npatches: [{path: patch.yaml}]`,
          {
            'prod/patch.yaml': fileOf(
              object('apps/v1 Deployment', 'web', {
                spec: { template: { spec: { containers: [{ name: 'web', envFrom: [{ configMapRef: { name } }] }] } } },
              }),
            ),
          },
        );
      expect((await check(built('flags'))).squiggles).toEqual([]);
      expect((await check(built('flgs'))).squiggles).toEqual(['prod/patch.yaml:12 warning reference-missing: flgs']);
    });
  });
});
