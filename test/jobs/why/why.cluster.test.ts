import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { waitFor } from '../../../scripts/sandbox/processes';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { flatten } from '../../../src/diagnostics/health/symptoms';
import { describeWith, useControlPlane } from '../../support/cluster';
import { folderWith, kubeTriage, kubeTriageJson } from '../../support/command';
import { openTriage } from '../../support/servers/operators';
import { FAULTS } from './faults';
import { NAMESPACE, stageResources } from './resources';
import { namespaceFor, stageFaults } from './stage';

const faultNamed = (subject: string) => FAULTS.find(({ kind, name }) => `${kind}/${name}` === subject);
const manifestOf = (subject: string) => {
  const { objects, name } = faultNamed(subject);
  return objects(true, name)
    .map((object) => stringify(object))
    .join('---\n');
};

describeWith('cluster')("why, on Kubernetes' own controllers and scheduler", () => {
  const plane = useControlPlane({ checksAccounts: true });
  let cluster: Awaited<ReturnType<typeof stageFaults>>;
  beforeAll(async () => {
    cluster = await stageFaults(plane());
  });
  afterAll(() => cluster?.kubelet.stop());

  const why = (...args: string[]) => ['why', '--kubeconfig', plane().kubeconfig, '-n', 'broken', ...args];
  /** The controllers work at their own pace, so each question is asked until they have caught up. */
  const settled = async (fault, isBroken: boolean, holds: (answer) => boolean) => {
    const job = openTriage(plane().kubeconfig).why;
    const subject = { ...fault, namespace: namespaceFor(fault, isBroken) };
    const ask = () => cluster.runPods().then(() => job.explain(subject));
    return waitFor(
      'the controllers',
      async () => {
        const answer = await ask();
        return holds(answer) && answer;
      },
      40_000,
    ).catch(ask);
  };

  test.each(FAULTS)('$kind/$name has the one root cause $code, and its twin is healthy', async (fault) => {
    const { findings } = await settled(
      fault,
      true,
      ({ findings: [first, other] }) => !other && first?.code === fault.code && fault.says.test(first.message),
    );
    expect(findings).toMatchObject([{ code: fault.code, message: expect.stringMatching(fault.says) }]);
    const twin = await settled(fault, false, ({ health }) => health === 'healthy');
    expect(twin).toMatchObject({ health: 'healthy', findings: [], omissions: [], chain: [{ depth: 0 }] });
  });

  test('ten replicas with one fault are one finding, and the crash loop is its symptom', async () => {
    await settled(faultNamed('deploy/crash'), true, ({ chain }) => chain.at(-1).state.includes('9 more'));
    const { status, findings, chain } = await kubeTriageJson(why('deployments.apps/crash'));
    expect(status).toBe(1);
    expect(findings).toMatchObject([
      { code: 'service-unreachable', previous: true, container: 'app' },
      { code: 'crash-loop', causedBy: 'service-unreachable' },
      { code: 'condition-failed', causedBy: 'service-unreachable', object: { kind: 'Deployment' } },
    ]);
    expect(chain).toMatchObject([
      { kind: 'Deployment', name: 'crash', namespace: 'broken', state: '0/10 ready', health: 'failing', depth: 0 },
      { kind: 'ReplicaSet', depth: 1, relation: 'owned' },
      { kind: 'Pod', depth: 2, state: 'CrashLoopBackOff, 7 restarts (and 9 more like it)' },
    ]);
  });

  test('a stalled rollout is a symptom, although the old pod still serves', async () => {
    const { findings, chain } = await settled(faultNamed('deploy/rollout'), true, ({ chain }) =>
      chain[0].state.includes('stalled'),
    );
    expect(chain[0].state).toBe('1/1 ready, rollout stalled');
    expect(flatten(findings).map(({ code }) => code)).toEqual(['image-pull', 'condition-failed']);
  });

  test('the text is a tree, the cause, and the line to change', async () => {
    const cwd = folderWith({ 'deploy/secret.yaml': manifestOf('deploy/secret') });
    const { status, stdout } = await kubeTriage(why('-f', 'deploy'), { cwd });
    expect(status).toBe(1);
    expect(stdout.replace(/secret-\w+(-\w+)?/g, 'secret-…')).toBe(`✗ Deployment secret: 0/3 ready
└─ ✗ ReplicaSet secret-…: 0/3 ready
   └─ ✗ Pod secret-…: CreateContainerConfigError (and 2 more like it)
      └─ ✗ Secret databse: not found

error: Pod secret-… needs Secret databse, which is not in namespace broken. Did you mean database? [reference-missing]
  see:    deploy/secret.yaml:27 This names Secret databse.
  effect: Deployment secret has 0 of 3 pods ready. [condition-failed]
  fix:    Change to database
`);
  });

  test.each([
    ['deploy/memory', 'memory: 64Mi'],
    ['ing/memory', 'memory: 64Mi'],
    ['sts/image', 'image: example.com/absent:2'],
    ['deploy/selector', 'nodeSelector:'],
    ['deploy/key', 'key: color'],
    ['svc/no-pods', 'app: backedn'],
    ['svc/port', 'targetPort: web'],
    ['deploy/class', 'storageClassName: fast'],
  ])('%s ends at the line "%s"', async (subject, line) => {
    const text = [...new Set([subject, 'deploy/memory'])].map(manifestOf).join('---\n');
    const { findings } = await openTriage(plane().kubeconfig, { 'all.yaml': text }).why.explain({
      ...faultNamed(subject),
      namespace: 'broken',
    });
    expect(text.split('\n')[findings[0].related[0].range.start.line].trim()).toBe(line);
  });

  test('--fix writes the grant that a crashed pod was refused', async () => {
    const cwd = folderWith({ 'role.yaml': manifestOf('deploy/role') });
    const { status, fixed } = await kubeTriageJson(why('deploy/role', '--fix', '--grant', 'list:secrets'), { cwd });
    expect([status, fixed]).toEqual([1, ['role.yaml']]);
    expect(readFileSync(join(cwd, 'role.yaml'), 'utf8')).toContain('secrets');
  });

  test('a healthy object gets one line and status 0, and a warning status 1', async () => {
    const healthy = await kubeTriage(why('deploy', 'backend'));
    expect(healthy).toEqual({ status: 0, stdout: '✓ Deployment backend: 1/1 ready\n', stderr: '' });
    const { status, stdout } = await kubeTriage(why('svc/port-number', 'Deployment/backend', '--format', 'sarif'));
    expect([status, JSON.parse(stdout).runs[0].results]).toMatchObject([
      1,
      [{ ruleId: 'port-mismatch', level: 'warning' }],
    ]);
  });

  test('a namespace gives each cause once, and the cluster all of them', async () => {
    const job = openTriage(plane().kubeconfig).why;
    const causesIn = async (namespace?: string) =>
      new Set((await job.survey(namespace)).answers.flatMap(({ findings }) => findings.map(({ id }) => id))).size;
    // A Service and an Ingress share the faults of their Deployments.
    expect(await causesIn()).toBe(FAULTS.length - 2);
    expect(await causesIn('broken')).toBe(FAULTS.length - 4);
    expect(await kubeTriage(why('-n', 'healthy'))).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^✓ No trouble among \d+ objects in namespace healthy.*\n$/),
    });
  });

  test('view in one namespace finds every cause there, and says what it may not read', async () => {
    const job = openTriage(await namespaceUser(plane(), 'view', 'broken')).why;
    for (const fault of FAULTS.filter(({ alone }) => !alone)) {
      expect(
        (await job.explain(fault)).findings.map(({ code }) => code),
        fault.name,
      ).toEqual([fault.code]);
    }
    expect((await job.explain(faultNamed('deploy/secret'))).omissions).toEqual([
      'You may not get secrets in namespace broken.',
    ]);
    expect(await job.explain({ kind: 'deploy', namespace: 'healthy', name: 'secret' })).toMatchObject({
      health: 'unknown',
      findings: [],
    });
    const twins = openTriage(await namespaceUser(plane(), 'view', 'healthy')).why;
    expect(await twins.survey('healthy')).toMatchObject({ answers: [], omissions: [] });
  });

  test('a custom resource is followed by its status, its references and what it owns', async () => {
    await stageResources(plane());
    const expected = {
      'source/good': 'healthy: Source',
      'application/plain': 'healthy: Application',
      'monitor/plain': 'healthy: Monitor',
      'sync/plain': 'no-controller: Sync Controller',
      'note/plain': 'unknown: Note',
      'application/synced': 'healthy: Application',
      'database/recovered': 'healthy: Database',
      'application/degraded': 'image-pull: Application Deployment ReplicaSet Pod',
      'database/orders': 'oom-killed: Database Deployment ReplicaSet Pod',
      'database/terse': 'reference-missing: Database Controller',
      'database/untouched': 'no-controller: Database Controller',
      'release/shop': 'dns-failed: Release Release Source Controller',
      'release/cart': 'image-pull: Release Deployment ReplicaSet Pod',
      'release/typo': 'reference-missing: Release Source',
      'release/hen': 'dependency-not-ready: Release Release Controller',
    };
    const job = openTriage(plane().kubeconfig).why;
    const ask = async (subject: string) => {
      const [kind, name] = subject.split('/');
      const { health, findings, chain } = await job.explain({ kind, name, namespace: NAMESPACE });
      return [
        subject,
        `${findings.map(({ code }) => code).join() || health}: ${chain.map(({ object }) => object.kind).join(' ')}`,
      ];
    };
    const askAll = async () => {
      await cluster.runPods();
      return Object.fromEntries(await Promise.all(Object.keys(expected).map(ask)));
    };
    await expect.poll(askAll, { timeout: 40_000, interval: 200 }).toEqual(expected);
  });

  test('many causes are a count and a short list', async () => {
    const { stdout } = await kubeTriage(why());
    expect(stdout).toMatch(/^\d+ causes of trouble among \d+ objects in namespace broken/);
    expect(stdout).toMatch(/^✗ Deployment secret: 0\/3 ready\n {2}error: .* needs Secret databse/m);
    expect(stdout).not.toMatch(/└─|effect:/);
  });

  test('what two objects lead to is drawn once', async () => {
    const { stdout } = await kubeTriage(why('ing/memory', 'svc/memory'));
    expect(stdout.match(/✗ Pod /g)).toHaveLength(1);
    expect(stdout).toMatch(/^✗ Service memory: .* \(as above\)$/m);
  });

  test('operators points to why where it finds no operator', async () => {
    const { stdout } = await kubeTriage(['operators', '--kubeconfig', plane().kubeconfig, '-n', 'default']);
    expect(stdout).toMatch(/0 operator pods.*\n.*kube-triage why -n default\n$/);
  });

  test('a namespace that is being deleted waits for what is left in it', async () => {
    const metadata = { name: 'held', namespace: 'old', finalizers: ['example.com/cleanup'] };
    await plane().apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'old' } });
    await plane().apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
    await plane().request('DELETE', '/api/v1/namespaces/old/configmaps/held');
    await plane().request('DELETE', '/api/v1/namespaces/old');
    const { findings } = await openTriage(plane().kubeconfig).why.explain({ kind: 'ns', name: 'old' });
    expect(findings).toMatchObject([
      {
        code: 'stuck-finalizer',
        object: { kind: 'ConfigMap', name: 'held' },
        symptoms: [{ message: 'Namespace old is being deleted, and waits until nothing is left in it.' }],
      },
    ]);
  });

  test('a missing object that the spec names comes before the lack of a controller', async () => {
    const group = 'gateway.networking.k8s.io';
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const definitions = ['Gateway', 'HTTPRoute'].map((kind) => ({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: {
        name: `${kind.toLowerCase()}s.${group}`,
        annotations: { 'api-approved.kubernetes.io': 'unapproved' },
      },
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind, plural: `${kind.toLowerCase()}s` },
        versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }],
      },
    }));
    await plane().apply(...definitions);
    await plane().kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
    const route = { kind: 'HTTPRoute', namespace: 'default', name: 'lost' };
    await plane().apply({
      apiVersion: `${group}/v1`,
      kind: route.kind,
      metadata: { namespace: route.namespace, name: route.name },
      spec: { parentRefs: [{ name: 'absent' }] },
    });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 10 * 60_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const { findings } = await openTriage(plane().kubeconfig).why.explain(route);
    expect(findings.map(({ severity, code }) => `${severity} ${code}`)).toEqual([
      'error reference-missing',
      'error no-controller',
    ]);
  });

  test.each([
    [['deploy/bakend'], 'There is no Deployment bakend in namespace broken of sandbox. Did you mean backend?'],
    [['deplyment/web'], 'sandbox has no resource type deplyment. Did you mean deployment?'],
    [['web'], 'Write web as KIND/NAME'],
    [['-n', 'nowhere'], 'There is no namespace nowhere'],
  ])('%j cannot be answered', async (args, complaint) => {
    expect(await kubeTriage(why(...args))).toMatchObject({ status: 2, stderr: expect.stringContaining(complaint) });
  });
});
