import { readFileSync } from 'node:fs';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { listen, waitFor } from '../../../scripts/sandbox/processes';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { openWindow, resourceOf } from '../../support/catalog';
import { describeWith, useControlPlane } from '../../support/cluster';
import { useFaultProxy } from '../../support/fault-proxy';
import { definitionOf, squiggles } from '../../support/repository';

const service = (metadata, spec = 'ports: [{port: 80}]') =>
  `apiVersion: v1\nkind: Service\nmetadata: {${metadata}}\nspec: {${spec}}`;
const BAD_PORT = 'ports: [{port: 80, name: a}, {port: 70000, name: b}]';

describeWith('cluster')('manifests on a cluster', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  const open = (files) => openWindow(plane().kubeconfig, { files });

  beforeAll(async () => {
    const wider = { size: { type: 'integer' }, colour: { type: 'string' } };
    await plane().apply(
      definitionOf('Widget', { v1: {}, v1beta1: { spec: wider, deprecated: true }, v1alpha1: { served: false } }),
    );
  });

  describe('a CRD in the workspace', () => {
    test('makes a warning of what it accepts and the cluster does not', async () => {
      const spec = { size: { type: 'integer' }, colour: { type: 'string' } };
      const window = open({
        'crd.yaml': stringify(definitionOf('Widget', { v1: { spec } })),
        'a.yaml': resourceOf('Widget', 'v1', '{colour: red, shape: round}'),
      });
      expect(await window.squiggles('a.yaml')).toEqual([
        'warning unknown-field 4: colour',
        'error unknown-field 4: shape',
      ]);
      expect((await window.findings('a.yaml'))[0].message).toContain('The CRD in crd.yaml accepts it');
    });

    test('refuses nothing that the cluster takes', async () => {
      const files = {
        'crd.yaml': stringify(definitionOf('Widget', { v1: { spec: {} } })),
        'a.yaml': resourceOf('Widget', 'v1'),
      };
      expect(await open(files).squiggles('a.yaml')).toEqual([]);
    });

    test('decides for a kind that is not served yet', async () => {
      const window = open({
        'crd.yaml': stringify(definitionOf('Gadget', { v1: {} })),
        'a.yaml': resourceOf('Gadget', 'v1', '{size: big}'),
      });
      expect(await window.squiggles('a.yaml')).toEqual([
        'warning kind-not-served 1: example.com/v1',
        'error wrong-type 4: big',
      ]);
    });
  });

  test.each([
    ['v1alpha1', '{size: 1}', 'v1'],
    ['v1alpha1', '{colour: red}', 'v1alpha1'],
    ['v1beta1', '{size: 1}', 'v1'],
    ['v1beta1', '{colour: red}', 'v1beta1'],
    ['v1beta1', '{size: big}', 'v1beta1'],
  ])('fix-all leaves a Widget %s with %s at %s', async (version, spec, after) => {
    const fixed = await open({ 'a.yaml': resourceOf('Widget', version, spec) }).fixed('a.yaml');
    expect(fixed.trim()).toBe(resourceOf('Widget', after, spec));
  });

  test('a switch to a schema that could not be fetched is not safe', async () => {
    proxy().inject({ status: 403 }, { match: /^\/openapi/ });
    const window = openWindow(proxy().kubeconfig, { files: { 'a.yaml': resourceOf('Widget', 'v1alpha1') } });
    expect((await window.findings('a.yaml'))[0].fixes.map(({ safe }) => safe)).not.toContain(true);
  });

  describe('the dry run', () => {
    async function ask(text, { kubeconfig = proxy().kubeconfig, files = {} } = {}) {
      const window = openWindow(kubeconfig, { files: { 'a.yaml': text, ...files } });
      const source = window.source('a.yaml');
      const findings = await window.job.dryRun(source);
      return {
        marks: squiggles(source.text, findings).map((mark) => mark.replace(' rejected-by-server', '')),
        findings,
      };
    }
    const writes = () => proxy().requests.filter(({ method }) => method !== 'GET');

    test('marks the field that the server names, on a new object and on one that exists', async () => {
      await plane().apply(service('name: live'));
      for (const name of ['new', 'live']) {
        expect((await ask(service(`name: ${name}`))).marks).toEqual([]);
        expect((await ask(service(`name: ${name}`, BAD_PORT))).marks).toContain('error 4: port');
        const { marks, findings } = await ask(service(`name: ${name}`, 'ports: [{port: 80, nme: a}]'));
        expect(marks).toEqual(['error 4: nme']);
        expect(findings[0].message).toBe('sandbox refuses it: unknown field "spec.ports[0].nme"');
        const wrongType = await ask(service(`name: ${name}`, 'type: 5, ports: [{port: 80}]'));
        expect(wrongType.marks).toEqual(['error 4: type']);
        expect(wrongType.findings[0].message).not.toContain('managedFields');
      }
      expect((await ask(service('name: live', 'clusterIP: None, ports: [{port: 80}]'))).marks).toHaveLength(1);
      expect(writes().filter(({ url }) => !url.includes('dryRun=All'))).toEqual([]);
      expect((await plane().request('GET', '/api/v1/namespaces/default/services/new')).status).toBe(404);
    });

    test('takes generateName, and an export whose object has changed since', async () => {
      expect((await ask(service('generateName: web-'))).marks).toEqual([]);
      await plane().apply(service('name: exported'));
      const exported = await plane().kubectl(['get', 'service/exported', '-o', 'yaml', '--show-managed-fields']);
      await plane().kubectl(['label', 'service/exported', 'changed=since']);
      expect((await ask(exported)).marks).toEqual([]);
      await plane().kubectl(['delete', 'service/exported']);
      expect((await ask(exported)).marks).toEqual([]);
    });

    test('skips what is not sent as it is written', async () => {
      const bad = service('name: a', BAD_PORT);
      const skipped = [
        `${bad}\nsops: {mac: x}`,
        `# kube-triage: partial\n${bad}`,
        service('name: "${NAME}"', BAD_PORT),
      ];
      await ask(skipped.join('\n---\n'));
      await ask(bad.replace('{name: a}', '\n  name: {{ .name }}'));
      await ask(bad, { files: { 'kustomization.yaml': 'namespace: shop\nresources: [a.yaml]' } });
      expect(writes()).toEqual([]);
    });

    test('a missing namespace is a warning, and nothing if the file creates it', async () => {
      const text = service('name: a, namespace: later');
      expect((await ask(text)).marks).toEqual(['warning 3: namespace']);
      expect((await ask(`apiVersion: v1\nkind: Namespace\nmetadata: {name: later}\n---\n${text}`)).marks).toEqual([]);
    });

    test("the user's own lack of permission is no verdict, and is told", async () => {
      const kubeconfig = await namespaceUser(plane(), 'view', 'shop');
      const { marks, findings } = await ask(service('name: a', BAD_PORT), { kubeconfig });
      expect(marks).toEqual(['info 2: Service']);
      expect(findings[0].message).toMatch(/could not check it: .* cannot create resource "services"/);
    });

    test('a server that gives no answer is no verdict either', async () => {
      proxy().inject({ status: 503 }, { match: /dryRun/ });
      await expect(ask(service('name: a'))).rejects.toMatchObject({ status: 503 });
    });

    test('reports a quota and a policy', async () => {
      const hard = { services: '0' };
      const quota = {
        apiVersion: 'v1',
        kind: 'ResourceQuota',
        metadata: { name: 'q', namespace: 'tight' },
        spec: { hard },
      };
      const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
      await plane().apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'tight', labels } }, quota);
      const path = '/api/v1/namespaces/tight/resourcequotas/q/status';
      await plane().request('PUT', path, { ...quota, status: { hard, used: hard } });
      await waitFor('the quota', async () =>
        /exceeded quota/.test((await ask(service('name: a, namespace: tight'))).findings[0].message),
      );

      const pod =
        'apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: tight}\nspec: {hostPID: true, containers: [{name: a, image: a}]}';
      const { marks, findings } = await ask(pod);
      expect(marks).toEqual(['error 2: Pod']);
      expect(findings[0].message).toContain('violates PodSecurity');
    });

    test("reports a webhook's answer, and neither reads a live Secret nor shows its data", async () => {
      const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: hunter2}';
      await plane().apply(secret);
      expect((await ask(secret)).marks).toEqual([]);

      const cert = readFileSync(plane().certificateFile);
      const webhook = https.createServer({ cert, key: readFileSync(plane().keyFile) }, async (request, response) => {
        const review = (await json(request)) as { request: { uid: string; object: { data: { password: string } } } };
        const status = { message: `stringData.password is weak: ${review.request.object.data.password}` };
        response.setHeader('content-type', 'application/json');
        response.end(JSON.stringify({ ...review, response: { uid: review.request.uid, allowed: false, status } }));
      });
      onTestFinished(() => webhook.close().closeAllConnections());
      await plane().apply({
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'ValidatingWebhookConfiguration',
        metadata: { name: 'passwords' },
        webhooks: [
          {
            ...{ name: 'passwords.example.com', sideEffects: 'None', admissionReviewVersions: ['v1'] },
            clientConfig: { url: `https://127.0.0.1:${await listen(webhook)}`, caBundle: cert.toString('base64') },
            rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'], operations: ['CREATE'] }],
          },
        ],
      });
      await waitFor('the webhook', async () => (await ask(secret)).marks.length > 0);
      const { marks, findings } = await ask(secret);
      expect(marks).toEqual(['error 4: password']);
      expect(findings[0].message).toMatch(/denied the request: stringData.password is weak: \*\*\*$/);
      expect(
        new Set(
          proxy()
            .requests.filter(({ url }) => /secrets/.test(url))
            .map(({ method }) => method),
        ),
      ).toEqual(new Set(['POST']));
    });
  });
});
