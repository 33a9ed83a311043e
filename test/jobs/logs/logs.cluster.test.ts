import { beforeAll, expect, test } from 'vitest';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { scanLog } from '../../../src/diagnostics/logs/scan';
import { describeWith } from '../../support/cluster';
import { ROOT } from '../../support/memory-files';
import {
  accountWith,
  containerStatus,
  namespaceOf,
  openTriage,
  refusal,
  rule,
  useClusterWithPods,
} from '../../support/servers/operators';
import { definitionOf } from '../../support/repository';

const noMatch = (version) => `error: no matches for kind "Training" in version "example.com/${version}"`;
const webhookDown = (name, cause = 'no endpoints available for service "hook"') =>
  `Error from server (InternalError): failed calling webhook "${name}": failed to call webhook: Post "https://hook.shop.svc:443/check?timeout=10s": ${cause}`;
const METRICS_DOWN =
  'error: unable to retrieve the complete list of server APIs: metrics.example.com/v1: the server is currently unable to handle the request';

describeWith('cluster')('confirming the findings of a log', () => {
  const { plane, kubelet, proxy } = useClusterWithPods();

  async function confirm(log, { kubeconfig = plane().kubeconfig, files = {}, offline = false } = {}) {
    const [finding] = await openTriage(kubeconfig, files, { offline }).logs.confirm(scanLog(log));
    return { ...finding, outcome: `${finding.severity} ${finding.state}: ${finding.evidence?.join(' ') ?? ''}` };
  }
  const outcomeOf = async (log, options?) => (await confirm(log, options)).outcome;

  beforeAll(() => plane().apply(namespaceOf('shop'), definitionOf('Training', { v1: {}, v1beta2: {} })));

  test('a kind that is not served names the served versions, and the manifests that use the old one', async () => {
    const manifest = (version) => `apiVersion: example.com/${version}\nkind: Training\n`;
    const files = { 'jobs.yaml': `${manifest('v1')}---\n${manifest('v1beta1')}`.replaceAll('\n', '\r\n') };
    const range = { start: { line: 3, character: 12 }, end: { line: 3, character: 31 } };
    expect(await confirm(noMatch('v1beta1'), { files })).toMatchObject({
      state: 'active',
      message: expect.stringContaining('sandbox serves Training as example.com/v1 and example.com/v1beta2, not'),
      related: [{ uri: `${ROOT}/jobs.yaml`, range }],
    });
  });

  test('a kind that is served after all blames the client', async () => {
    expect(await outcomeOf(noMatch('v1beta2'))).toBe(
      "info resolved: sandbox serves Training as example.com/v1beta2 after all: the client's discovery cache is stale, or it used another cluster.",
    );
  });

  test('a kind that is served is active again for a pod that goes on failing to find it', async () => {
    const { logs } = openTriage(plane().kubeconfig);
    const pod = { namespace: 'shop', name: 'trainer', serviceAccount: 'default' };
    const stateAt = async (time) => {
      const log = `${new Date(time).toISOString()} ${noMatch('v1')}`;
      return (await logs.confirm(scanLog(log), { pod }))[0].state;
    };
    expect([await stateAt(Date.now()), await stateAt(Date.now() + 60_000)]).toEqual(['resolved', 'active']);
  });

  test('an expired login is never "not served"', async () => {
    const kubeconfig = plane().writeKubeconfig({ user: { token: 'expired' } });
    expect(await outcomeOf(noMatch('v1beta1'), { kubeconfig })).toMatch(
      /^error unverified: The cluster could not be asked/,
    );
  });

  test('a resource type is looked for in discovery', async () => {
    const outcomeFor = (type) => outcomeOf(`error: the server doesn't have a resource type "${type}"`);
    expect(await outcomeFor('pods')).toMatch(
      /^error unverified: sandbox serves pods in v1: the client reached another/,
    );
    expect(await outcomeFor('training')).toMatch(
      /^info resolved: sandbox serves trainings in example.com\/v1 after all/,
    );
    expect(await outcomeFor('gadgets')).toBe('error active: sandbox has no resource type gadgets either.');
  });

  test('a webhook is followed to its Service and endpoints, by an administrator and by a viewer', async () => {
    const metadata = { namespace: 'shop', name: 'hook' };
    const webhook = { name: 'check.example.com', clientConfig: { service: metadata }, sideEffects: 'None' };
    await plane().apply(
      { apiVersion: 'v1', kind: 'Service', metadata, spec: { ports: [{ port: 443 }] } },
      {
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'ValidatingWebhookConfiguration',
        metadata: { name: 'check' },
        webhooks: [{ ...webhook, admissionReviewVersions: ['v1'] }],
      },
    );
    const log = webhookDown(webhook.name);
    const kubeconfig = await namespaceUser(plane(), 'view', 'shop');
    expect(await outcomeOf(log)).toBe('error active: Service shop/hook has no endpoints.');
    expect(await outcomeOf(log, { kubeconfig })).toBe('error active: Service shop/hook has no endpoints.');
    expect(await outcomeOf(webhookDown('old.example.com'))).toMatch(/^info resolved: No webhook old.example.com is/);

    await plane().apply({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { ...metadata, labels: { 'kubernetes.io/service-name': 'hook' } },
      addressType: 'FQDN',
      endpoints: [{ addresses: ['hook.localhost'] }],
    });
    expect(await outcomeOf(log)).toBe('info resolved: Service shop/hook has 1 of 1 endpoints ready.');
    const untrusted = webhookDown(webhook.name, 'x509: certificate signed by unknown authority');
    expect(await outcomeOf(untrusted)).toMatch(/^error unverified: .* its certificate/);
  });

  test('a namespace is asked whether it is still being deleted', async () => {
    await plane().apply(namespaceOf('leaving'));
    await plane().request('DELETE', '/api/v1/namespaces/leaving');
    const outcomeFor = (name) =>
      outcomeOf(
        `Error from server (Forbidden): unable to create new content in namespace ${name} because it is being terminated`,
      );
    expect(await outcomeFor('leaving')).toBe('error active: Namespace leaving is still Terminating.');
    expect(await outcomeFor('shop')).toBe('info resolved: Namespace shop is Active again.');
    expect(await outcomeFor('gone')).toBe('info resolved: Namespace gone is gone.');
  });

  test('a pod that could not run is asked whether it does now', async () => {
    const log = `E0102 03:04:05.000000 1 pod_workers.go:1301] "Error syncing pod, skipping" err="failed to \\"StartContainer\\" for \\"manager\\" with ImagePullBackOff: \\"Back-off pulling image\\"" pod="shop/web"`;
    const status = containerStatus({ waiting: { reason: 'ImagePullBackOff' } });
    await kubelet().runPod({ metadata: { namespace: 'shop', name: 'web' }, status });
    expect(await outcomeOf(log)).toMatch(/^error active: Pod shop\/web is ImagePullBackOff/);
    await kubelet().setStatus('shop', 'web', {
      ...containerStatus({ running: {} }),
      conditions: [{ type: 'Ready', status: 'True' }],
    });
    expect(await outcomeOf(log)).toBe('info resolved: Pod shop/web is Running.');
  });

  test('a symptom follows the state of its cause', async () => {
    const log = `${refusal('shop/sync', 'list', 'secrets')}\nE0102 03:04:06.000000 1 main.go:9] timed out waiting for cache to be synced`;
    const symptom = (severity, state) => ({ state, symptoms: [{ code: 'cache-sync-timeout', severity, state }] });
    expect(await confirm(log)).toMatchObject(symptom('error', 'active'));
    await plane().apply(...accountWith('shop', 'sync', [rule('', 'secrets', 'get', 'list', 'watch')]));
    await expect.poll(() => confirm(log)).toMatchObject(symptom('info', 'resolved'));
  });

  test('nothing is sent offline, or for a finding that needs nothing', async () => {
    const { kubeconfig } = proxy();
    expect(await confirm('panic: assignment to entry in nil map', { kubeconfig })).toMatchObject({
      state: 'unverified',
    });
    for (const log of [noMatch('v1beta1'), webhookDown('check.example.com'), METRICS_DOWN]) {
      expect(await confirm(log, { kubeconfig, offline: true })).toMatchObject({ state: 'unverified' });
    }
    expect(proxy().urls()).toEqual([]);
  });

  test('findings stay unverified while the cluster is away', async () => {
    proxy().stop();
    for (const log of [noMatch('v1beta1'), webhookDown('check.example.com'), refusal('shop/a', 'list', 'pods')]) {
      expect(await outcomeOf(log, { kubeconfig: proxy().kubeconfig })).toMatch(/^error unverified/);
    }
  });

  // Last, because a dead API group makes kubectl complain.
  test('an APIService is followed to its Service', async () => {
    expect(await outcomeOf(METRICS_DOWN)).toMatch(/active: No APIService v1.metrics.example.com is registered/);
    const kubeconfig = await namespaceUser(plane(), 'view', 'shop');
    await plane().request('POST', '/apis/apiregistration.k8s.io/v1/apiservices', {
      metadata: { name: 'v1.metrics.example.com' },
      spec: {
        ...{ group: 'metrics.example.com', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1 },
        service: { namespace: 'shop', name: 'metrics' },
      },
    });
    const soon = (options?) => expect.poll(() => outcomeOf(METRICS_DOWN, options), { timeout: 30_000 });
    await soon().toMatch(
      /active: APIService v1.metrics.example.com is not available: .* Service shop\/metrics does not exist/,
    );
    await soon({ kubeconfig }).toMatch(/active: metrics.example.com\/v1 does not answer on sandbox/);
  });
});
