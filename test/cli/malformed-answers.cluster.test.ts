import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { describeWith, useControlPlane } from '../support/cluster';
import { folderWith, kubeTriage, kubeTriageJson } from '../support/command';
import { useFaultProxy } from '../support/servers/fault-proxy';

const FILES = {
  'job.yaml': 'apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\n# kube-triage: partial',
  'widget.yaml': 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}',
};
const APIS = /^\/apis$/;
const VERSION = { groupVersion: 'example.com/v1' };
const legacy = (groups) => ({ kind: 'APIGroupList', groups });
const aggregated = (items) => ({ kind: 'APIGroupDiscoveryList', items });
const withResources = (resources) =>
  aggregated([{ metadata: { name: 'example.com' }, versions: [{ version: 'v1', resources }] }]);

describeWith('cluster')('the command line, on a server that answers', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  const answer = (match, body) => proxy().inject({ status: 200, body }, { match });
  /** A context of its own has an empty cache. */
  const options = () => ({
    cwd: folderWith(FILES),
    env: { KUBECONFIG: proxy().writeKubeconfig({ context: randomUUID() }) },
  });
  const doctor = () => kubeTriageJson(['doctor'], options());

  describe('with null for a list, takes the list for empty', () => {
    test.each([
      legacy(null),
      legacy([{ name: 'batch', versions: null, preferredVersion: null }]),
      aggregated(null),
      aggregated([{ metadata: { name: 'batch' }, versions: null }]),
      withResources(null),
      withResources([
        { resource: 'a', responseKind: { kind: 'A' }, verbs: null, shortNames: null, subresources: null },
      ]),
    ])('in discovery: %j', async (body) => {
      answer(APIS, body);
      expect(await kubeTriageJson(['check', 'job.yaml'], options())).toMatchObject({
        status: 1,
        stderr: '',
        basis: { source: 'live' },
        findings: [{ code: 'kind-not-served' }],
      });
      expect(await doctor()).toMatchObject({ status: 0, stderr: '', findings: [] });
    });

    test.each([
      [null, 1],
      [[{ name: 'widgets', kind: 'Widget', namespaced: true, verbs: null, shortNames: null }], 0],
    ])("in one version's resources: %j", async (resources, status) => {
      answer(APIS, legacy([{ versions: [VERSION] }]));
      answer(/^\/apis\/example.com\/v1$/, { resources });
      const result = await kubeTriageJson(['check', 'widget.yaml'], options());
      expect(result).toMatchObject({ status, basis: { source: 'live' } });
    });

    test("in a CRD's versions", async () => {
      const crd = { metadata: { name: 'widgets.example.com' } };
      const spec = { group: 'example.com', names: { kind: 'Widget', plural: 'widgets' }, versions: null };
      const whole = { ...crd, spec, status: { conditions: null } };
      answer(/customresourcedefinitions\?/, { items: [whole] });
      answer(/customresourcedefinitions\//, whole);
      expect(await kubeTriageJson(['check', 'widget.yaml'], options())).toMatchObject({ status: 1, stderr: '' });
      expect(await doctor()).toMatchObject({ status: 1, stderr: '', findings: [{ code: 'crd-not-established' }] });
    });

    test('in every list of objects', async () => {
      answer(/limit=/, { items: null, metadata: null });
      expect(await doctor()).toMatchObject({ status: 0, stderr: '', findings: [] });
      expect(await kubeTriageJson(['operators'], options())).toMatchObject({ status: 0, operators: [] });
    });

    test("in the doctor's objects", async () => {
      const service = { namespace: 'default', name: 'gone' };
      const rules = [
        { operations: null, apiGroups: null, resources: null },
        { operations: ['*'], apiGroups: ['*'], resources: ['*'] },
      ];
      const webhooks = [
        { name: 'a', clientConfig: { service }, rules },
        { name: 'b', clientConfig: {}, rules: null },
      ];
      const status = { conditions: null, containerStatuses: null, initContainerStatuses: null };
      answer(/validatingwebhook/, { items: [{ webhooks: null }, { webhooks }] });
      answer(/nodes|pods|apiservices/, { items: [{ metadata: { name: 'a' }, spec: { taints: null }, status }] });
      answer(/selfsubjectreviews/, { status: { userInfo: { username: 'me', groups: null } } });
      expect(await doctor()).toMatchObject({
        status: 1,
        stderr: '',
        findings: [{ code: 'webhook-unavailable' }, { code: 'node-not-ready' }, { code: 'unschedulable' }],
      });
    });
  });

  describe('in the wrong shape, blames the server', () => {
    test.each([
      ['groups: none', 'The answer for /apis is not JSON'],
      [{}, 'The answer for /apis is malformed: groups is missing'],
      [legacy('batch'), 'groups is not a list'],
      [withResources([{ resource: 'a', verbs: 'get' }]), 'items[0].versions[0].resources[0].verbs is not a list'],
    ])('in discovery: %j', async (body, cause) => {
      answer(APIS, body);
      const { status, stderr } = await kubeTriage(['check'], options());
      expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
      expect(stderr).not.toContain('bug');
      expect(await doctor()).toMatchObject({
        status: 1,
        stderr: '',
        findings: [{ message: expect.stringContaining(cause) }],
      });
    });

    test.each([
      [/^\/openapi\/v3$/, { paths: 'none' }],
      [/^\/openapi\/v3\//, { openapi: '3.0.0', components: { schemas: 'none' } }],
      [/^\/openapi\//, 'not JSON'],
    ])('in OpenAPI at %s: %j', async (match, body) => {
      answer(match, body);
      const { stderr } = await kubeTriage(['check', 'job.yaml'], options());
      expect(stderr).toMatch(/^The cluster's schema of batch\/v1 .*\n$/);
    });

    test("in the doctor's objects", async () => {
      answer(/nodes/, { items: [{ status: { conditions: 'Ready' } }] });
      answer(/apiservices/, { items: 'none' });
      expect((await doctor()).findings.map(({ message }) => message)).toEqual([
        expect.stringContaining('items is not a list'),
        expect.stringContaining('items[0].status.conditions is not a list'),
      ]);
    });
  });
});
