import { beforeAll, expect, test } from 'vitest';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { scanLog } from '../../../src/diagnostics/logs/scan';
import { describeWith, useControlPlane } from '../../support/cluster';
import { useFaultProxy } from '../../support/servers/fault-proxy';
import { namespaceOf, openTriage } from '../../support/servers/operators';

const inShop = (kind, name, more = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { namespace: 'shop', name, ...metadata },
  ...more,
});
const missing = (what) => `Error: MountVolume.SetUp failed for volume "v" : ${what} not found pod="shop/web-0"`;
const taken = (kind, name) =>
  `Error: ${kind} "${name}" in namespace "shop" exists and cannot be imported into the current release: invalid ownership metadata; annotation validation error: key "meta.helm.sh/release-name" must equal "blue": current value is "green"`;
const ofRelease = (release) => ({
  labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': 'shop' },
});

describeWith('cluster')('confirming an entry that names an object', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);

  async function outcomeOf(log, { kubeconfig = proxy().kubeconfig, ...source } = {}) {
    const [finding] = await openTriage(kubeconfig).logs.confirm(scanLog(log), source);
    return `${finding.state}: ${finding.evidence?.join(' ') ?? ''}`;
  }

  beforeAll(() => plane().apply(namespaceOf('shop')));

  test.each([
    ['Secret', 'secret'],
    ['ConfigMap', 'configmap'],
  ])('a missing %s is there now', async (kind, word) => {
    expect(await outcomeOf(missing(`${word} "late"`))).toBe(`active: ${kind} shop/late does not exist.`);
    await plane().apply(inShop(kind, 'late'));
    expect(await outcomeOf(missing(`${word} "late"`))).toBe(`resolved: ${kind} shop/late exists now.`);
  });

  test('of a Secret, only the name is asked for', async () => {
    await plane().apply(inShop('Secret', 'db', { stringData: { password: 'swordfish' } }, ofRelease('blue')));
    expect(await outcomeOf("Error: couldn't find key user in Secret shop/db")).toMatch(/^unverified: .* exists/);
    expect(await outcomeOf(taken('Secret', 'db'))).toMatch(/^unverified: .* exists/);
    const requests = proxy().requests.filter(({ url }) => url.includes('/secrets/db'));
    expect(requests).toHaveLength(2);
    for (const { url, headers } of requests) {
      expect(url).toContain('includeObject=None');
      expect(headers.accept).toBe('application/json;as=Table;v=v1;g=meta.k8s.io');
    }
  });

  test('what may not be read, or has no namespace, is not called missing', async () => {
    const kubeconfig = await namespaceUser(plane(), 'view', 'shop');
    expect(await outcomeOf(missing('secret "none"'), { kubeconfig })).toMatch(/^unverified: You may not read/);
    expect(await outcomeOf('Error: secret "none" not found')).toMatch(/^unverified: .* namespace/);
  });

  test('a Service is not there, then has no endpoints, then has one', async () => {
    const unknown = 'Error: dial tcp: lookup db.shop.svc.cluster.local on 10.43.0.10:53: no such host';
    const refused = 'Error: Get "http://db:8080/": dial tcp 10.43.0.8:8080: connect: connection refused';
    const pod = { namespace: 'shop', name: 'web-0', serviceAccount: 'default' };
    expect(await outcomeOf(unknown)).toBe('active: Service shop/db does not exist.');

    await plane().apply(inShop('Service', 'db', { spec: { selector: { app: 'db' }, ports: [{ port: 8080 }] } }));
    expect(await outcomeOf(refused, { pod })).toBe(
      'active: Service shop/db has no endpoints: no running pod matches app=db.',
    );
    expect(await outcomeOf(refused)).toBe('unverified: ');

    const slice = { apiVersion: 'discovery.k8s.io/v1', addressType: 'IPv4', endpoints: [{ addresses: ['10.1.0.7'] }] };
    await plane().apply(inShop('EndpointSlice', 'db', slice, { labels: { 'kubernetes.io/service-name': 'db' } }));
    expect(await outcomeOf(unknown)).toMatch(/^resolved: .* 1 of 1 endpoints ready/);
    expect(await outcomeOf(refused, { pod })).toMatch(/^unverified: .* 1 of 1 endpoints ready/);
  });

  test.each([
    ['theirs', ofRelease('green'), 'active: ConfigMap shop/theirs belongs to release green in namespace shop.'],
    ['ours', ofRelease('blue'), 'resolved: ConfigMap shop/ours belongs to release blue in namespace shop now.'],
    ['stray', {}, 'active: ConfigMap shop/stray exists, and belongs to no release.'],
    ['gone', undefined, 'resolved: ConfigMap shop/gone is gone, so the release can make it.'],
  ])("the release's object is %s", async (name, metadata, outcome) => {
    if (metadata) await plane().apply(inShop('ConfigMap', name, {}, metadata));
    expect(await outcomeOf(taken('ConfigMap', name))).toBe(outcome);
  });
});
