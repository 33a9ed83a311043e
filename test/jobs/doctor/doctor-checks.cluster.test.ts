import { execFile } from 'node:child_process';
import { rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { waitFor } from '../../../scripts/sandbox/processes';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { readService } from '../../../src/cluster/objects/services';
import { describeBackend } from '../../../src/diagnostics/health/confirm/service';
import { describeWith, useControlPlane } from '../../support/cluster';
import { folderWith, open } from '../../support/servers/connections';
import { adviceOf, doctor, failures, stepOf } from '../../support/diagnosis';
import { useFaultProxy } from '../../support/servers/fault-proxy';

const MERGE = { 'content-type': 'application/merge-patch+json' };

function definition(plural: string, kind: string, version = 'v1') {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.training.example.com` },
    spec: {
      group: 'training.example.com',
      scope: 'Namespaced',
      names: { plural, kind },
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
    },
  };
}

describeWith('cluster')("the doctor's checks", () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  const asAdmin = () => doctor({ kubeconfig: proxy().kubeconfig });
  const failuresIn = async (step: string) => failures(await asAdmin()).filter((line) => line.startsWith(step));

  test("kubectl's discovery cache, from before a CRD changed", async () => {
    const { kubeconfig, programs } = plane();
    const env = { HOME: folderWith()() };
    const check = async () => stepOf(await doctor({ kubeconfig, env }), 'kubectl cache');
    await plane().apply(definition('oldjobs', 'OldJob', 'v1beta1'));
    await waitFor('the cache', async () => {
      const { stdout } = await promisify(execFile)(programs.kubectl, ['--kubeconfig', kubeconfig, 'api-resources'], {
        env,
      });
      return stdout.includes('OldJob');
    });
    expect((await check()).outcome).toBe('passed');

    await plane().kubectl(['delete', 'crd', 'oldjobs.training.example.com']);
    await plane().apply(definition('trainjobs', 'TrainJob'));
    const folder = join(env.HOME, '.kube', 'cache', 'discovery', `127.0.0.1_${plane().port}`);
    await expect
      .poll(async () => (await check()).findings, { timeout: 30_000 })
      .toMatchObject([
        {
          code: 'stale-discovery-cache',
          explanation: { nextStep: `kubectl rebuilds it if you delete the folder ${folder}` },
          message: expect.stringContaining(
            'lacks TrainJob in training.example.com/v1, which the server serves, and still lists OldJob in ' +
              'training.example.com/v1beta1, which the server does not serve.',
          ),
        },
      ]);

    const index = join(folder, 'servergroups.json');
    utimesSync(index, 0, 0);
    expect((await check()).outcome).toBe('skipped');
    writeFileSync(index, '{"groups": 1}');
    expect((await check()).outcome).toBe('skipped');
    rmSync(folder, { recursive: true });
    expect((await check()).outcome).toBe('skipped');
  });

  describe('on a broken cluster', () => {
    const service = (name: string) => ({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name, namespace: 'default' },
      spec: { selector: { app: name }, ports: [{ port: 443 }] },
    });
    const slice = (name: string, ready: boolean) => ({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { name, namespace: 'default', labels: { 'kubernetes.io/service-name': name } },
      addressType: 'FQDN',
      endpoints: [{ addresses: ['pod.test.invalid'], conditions: { ready } }],
    });
    const webhook = (name: string, failurePolicy = 'Fail') => ({
      name: `${name}.example.com`,
      failurePolicy,
      clientConfig: { service: { namespace: 'default', name } },
      rules: [
        { operations: ['CREATE', 'UPDATE'], apiGroups: ['apps'], apiVersions: ['*'], resources: ['deployments'] },
      ],
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    });

    beforeAll(async () => {
      await plane().apply(
        definition('trainjobs', 'TrainJob'),
        ...['empty', 'starting', 'working'].map(service),
        slice('starting', false),
        slice('working', true),
        {
          apiVersion: 'admissionregistration.k8s.io/v1',
          kind: 'MutatingWebhookConfiguration',
          metadata: { name: 'policy' },
          webhooks: [webhook('empty'), webhook('starting', 'Ignore'), webhook('working')],
        },
        {
          apiVersion: 'apiregistration.k8s.io/v1',
          kind: 'APIService',
          metadata: { name: 'v1beta1.metrics.k8s.io' },
          spec: {
            group: 'metrics.k8s.io',
            version: 'v1beta1',
            groupPriorityMinimum: 100,
            versionPriority: 100,
            service: { namespace: 'kube-system', name: 'metrics-server' },
          },
        },
      );
      await plane().request(
        'POST',
        '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
        definition('rivals', 'TrainJob'),
      );
      const message = 'container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady';
      await plane().request('POST', '/api/v1/nodes', {
        metadata: { name: 'node-1' },
        status: { conditions: [{ type: 'Ready', status: 'False', reason: 'KubeletNotReady', message }] },
      });
      const pods = '/api/v1/namespaces/kube-system/pods';
      for (const name of ['dns-a', 'dns-b']) {
        await plane().request('POST', pods, {
          metadata: { name },
          spec: { containers: [{ name: 'dns', image: 'dns' }] },
        });
        const unschedulable = {
          type: 'PodScheduled',
          status: 'False',
          message: '0/1 nodes are available: 1 node(s) had untolerated taint(s).',
        };
        await plane().request('PATCH', `${pods}/${name}/status`, { status: { conditions: [unschedulable] } }, MERGE);
      }
      const conditions = () => plane().kubectl(['get', 'apiservices,crds', '-o=jsonpath={..reason}']);
      await waitFor('the conditions', async () => /ServiceNotFound.*KindConflict/.test(await conditions()));
      const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
      await waitFor('discovery', async () =>
        (await plane().request('GET', '/apis', undefined, { accept })).text.includes('Stale'),
      );
    });

    test('an APIService is followed to its Service', async () => {
      expect(stepOf(await asAdmin(), 'API services').findings).toMatchObject([
        {
          code: 'apiservice-unavailable',
          message: expect.stringContaining('not available (ServiceNotFound'),
          explanation: { nextStep: expect.stringContaining('kubectl delete apiservice v1beta1.metrics.k8s.io') },
          evidence: ['Service kube-system/metrics-server does not exist.'],
        },
      ]);
    });

    test('a CRD that is not established', async () => {
      expect(await failuresIn('CRDs')).toEqual([
        expect.stringMatching(
          /crd-not-established: CRD rivals.training.example.com is not established \(\w+Conflict: "\w+" is already in use/,
        ),
      ]);
    });

    test('webhooks without endpoints, and what they block', async () => {
      expect(stepOf(await asAdmin(), 'Webhooks').findings.map((one) => `${one.severity}: ${adviceOf(one)}`)).toEqual([
        'error: Webhook empty.example.com cannot be called. Service default/empty has no endpoints: no running pod matches ' +
          'app=empty. That blocks create/update of deployments.apps. Get the pods behind Service default/empty ready, or, ' +
          'if they are gone for good, delete MutatingWebhookConfiguration policy.',
        expect.stringMatching(
          /^warning: .*0 of 1 endpoints ready. With failurePolicy Ignore, create\/update of deployments.apps goes unchecked/,
        ),
      ]);
    });

    test('DNS pods are Pending on a node without a network plugin', async () => {
      expect(failures(await asAdmin()).slice(-2)).toEqual([
        expect.stringMatching(
          /^Nodes: node-not-ready: Node node-1 is not ready \(KubeletNotReady: .*Install a network plugin/,
        ),
        expect.stringMatching(
          /^System pods: unschedulable: Pods dns-a, dns-b in kube-system are Pending \(0\/1 nodes.*Install a network plugin.*extensions\/v1beta1/,
        ),
      ]);
    });

    test('a user with view in one namespace is told what was left out', async () => {
      const kubeconfig = await namespaceUser(plane(), 'view', 'shop');
      const diagnosis = await doctor({ kubeconfig });
      expect(diagnosis.usable).toBe(true);
      expect(stepOf(diagnosis, 'Identity').evidence[0]).toContain('You are system:serviceaccount:shop:view-user');
      expect(failures(diagnosis)).toEqual([
        expect.stringContaining('apiservice-unavailable: The server lists metrics.k8s.io/v1beta1'),
      ]);
      expect(diagnosis.steps.slice(-4).map(({ outcome, evidence }) => `${outcome}: ${evidence}`)).toEqual([
        'skipped: This user may not read CRDs.',
        'skipped: This user may not read webhook configurations.',
        'skipped: This user may not read nodes.',
        'skipped: This user may not read pods in kube-system.',
      ]);
      const service = { namespace: 'default', name: 'empty' };
      expect(describeBackend(service, await readService(open({ kubeconfig }), service))).toEqual({
        ready: undefined,
        evidence: 'Service default/empty was not checked: this user may not read it.',
      });
    });
  });
});
