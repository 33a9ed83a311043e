import { readFileSync } from 'node:fs';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen, waitFor } from '../../../../scripts/sandbox/processes';
import { namespaceUser } from '../../../../scripts/sandbox/users';
import { Connection } from '../../../../src/cluster/client/connection';
import { isError } from '../../../../src/model/rule';
import { openWindow } from '../../../support/catalog';
import { describeWith, useControlPlane } from '../../../support/cluster';
import { useFaultProxy } from '../../../support/servers/fault-proxy';
import { definitionOf, squiggles } from '../../../support/repository';
import { CHANGES } from './changes';

const service = (metadata, spec = 'ports: [{port: 80}]') =>
  `apiVersion: v1\nkind: Service\nmetadata: {${metadata}}\nspec: {${spec}}`;
const BAD_PORT = 'ports: [{port: 80, name: a}, {port: 70000, name: b}]';

describeWith('cluster')('the dry run', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);

  async function ask(text, { kubeconfig = proxy().kubeconfig, files = {} } = {}) {
    const window = openWindow(kubeconfig, { files: { 'a.yaml': text, ...files } });
    const source = window.source('a.yaml');
    // Without the rules' findings, so that the server's are not left out as repeats.
    const checked = { ...(await window.job.check(source)), findings: [] };
    const { findings, skipped } = await window.job.startDryRun().of(source, checked);
    return {
      marks: squiggles(source.text, findings).map((mark) => mark.replace(' rejected-by-server', '')),
      findings,
      skipped: skipped.map(({ reason }) => reason),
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
      const portless = await ask(service(`name: ${name}`, 'ports: [{targetPort: 80}]'));
      expect(portless.findings[0].message).toContain('spec.ports[0].port');
      const wrongType = await ask(service(`name: ${name}`, 'type: 5, ports: [{port: 80}]'));
      expect(wrongType.marks).toEqual(['error 4: type']);
      expect(wrongType.findings[0].message).not.toContain('managedFields');
    }
    expect((await ask(service('name: live', 'clusterIP: None, ports: [{port: 80}]'))).marks).toHaveLength(1);
    expect(writes().filter(({ url }) => !url.includes('dryRun=All'))).toEqual([]);
    expect((await plane().request('GET', '/api/v1/namespaces/default/services/new')).status).toBe(404);
  });

  test('makes of each change what kubectl apply makes of it', async () => {
    const spec = { size: { type: 'integer' }, tags: { type: 'array', items: { type: 'string' } } };
    await plane().apply(definitionOf('Widget', { v1: { spec } }));
    const [before, after] = [0, 1].map((index) =>
      Object.entries(CHANGES)
        .map(([name, pair]) => {
          const { metadata, ...manifest } = pair[index] as { metadata?: object };
          return JSON.stringify({ ...manifest, metadata: { ...metadata, name } });
        })
        .join('\n---\n'),
    );
    await plane().kubectl(['apply', '-f', '-'], `---\n${before}`);
    const theirs = await plane().kubectl(['apply', '--dry-run=server', '-o', 'json', '-f', '-'], `---\n${after}`);

    const request = vi.spyOn(Connection.prototype, 'request');
    onTestFinished(() => request.mockRestore());
    const { findings, skipped } = await ask(after);
    expect([findings.filter(isError), skipped]).toEqual([[], []]);
    // An object's last answer is the one to its patch, if it needs one.
    const answers = request.mock.settledResults.map(({ value }) => JSON.parse(value?.text ?? '{}'));
    const byName = (objects) =>
      Object.fromEntries(
        objects
          .filter(({ metadata }) => metadata?.name in CHANGES)
          .map((object) => [object.metadata.name, { ...object, metadata: { ...object.metadata, managedFields: [] } }]),
      );
    expect(byName(answers)).toEqual(byName(JSON.parse(theirs).items));
    expect(proxy().urls(/unchanged\?dryRun/)).toEqual([]);
  });

  test('refuses a change to TCP and UDP on one port where kubectl does, or leaves it unchecked', async () => {
    const [tcp, udp] = ['{name: t, port: 53, protocol: TCP}', '{name: u, port: 53, protocol: UDP}'];
    const dns = (...ports) => service('name: dns', `ports: [${ports.join(', ')}]`);
    await plane().kubectl(['apply', '-f', '-'], dns(udp, tcp));
    for (const [text, words] of [
      [dns(tcp), 'Required value'],
      [dns(tcp, udp), 'Duplicate value'],
    ] as const) {
      await expect(plane().kubectl(['apply', '--dry-run=server', '-f', '-'], text)).rejects.toMatchObject({
        stderr: expect.stringContaining(words),
      });
      expect((await ask(text)).findings[0]).toMatchObject({
        severity: 'error',
        message: expect.stringContaining(words),
      });
    }
    expect(await ask(dns(udp))).toMatchObject({ marks: [], skipped: ['ambiguousList'] });
  });

  test('a list that only a patch cannot merge is no fault of an object that is applied server-side', async () => {
    const pod = (name, image) =>
      `apiVersion: v1\nkind: PodTemplate\nmetadata: {name: ${name}}\n` +
      `template: {spec: {imagePullSecrets: [{name: ""}], containers: [{name: a, image: ${image}}]}}`;
    await plane().apply(pod('applied', 'a'));
    await plane().kubectl(['apply', '-f', '-'], pod('patched', 'a'));
    const { findings, skipped } = await ask(pod('applied', 'b'));
    expect([findings.filter(isError), skipped]).toEqual([[], ['ambiguousList']]);
    expect((await ask(pod('patched', 'b'))).marks).toContain('error 2: PodTemplate');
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

  test('counts what cannot be sent', async () => {
    const bad = service('name: a', BAD_PORT);
    const skipped = [
      `${bad}\nsops: {mac: x}`,
      `# kube-triage: partial\n${bad}`,
      service('name: "${NAME}"', BAD_PORT),
      'apiVersion: example.com/v1\nkind: Gadget\nmetadata: {name: a}',
      'apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec: {activeDeadlineSeconds: 9223372036854775807}',
    ];
    expect((await ask(skipped.join('\n---\n'))).skipped).toEqual([
      'encrypted',
      'patch',
      'placeholder',
      'notServed',
      'hugeNumber',
    ]);
    expect((await ask(bad.replace('{name: a}', '\n  name: {{ .name }}'))).skipped).toEqual(['unrendered']);
    const files = { 'kustomization.yaml': 'namespace: shop\nresources: [a.yaml]' };
    expect((await ask(bad, { files })).skipped).toEqual(['unrendered']);
    expect((await ask(bad, { files: { 'kustomization.yaml': 'resources: []' } })).skipped).toEqual(['unlisted']);
    expect(writes()).toEqual([]);
  });

  test('a missing namespace is a warning, and unchecked if one of the files creates it', async () => {
    const text = service('name: a, namespace: later');
    expect((await ask(text)).marks).toEqual(['warning 3: namespace']);
    const namespace = 'apiVersion: v1\nkind: Namespace\nmetadata: {name: later}';
    const unchecked = { marks: [], skipped: ['prerequisite'] };
    expect(await ask(`${namespace}\n---\n${text}`)).toMatchObject(unchecked);
    expect(await ask(text, { files: { 'namespace.yaml': namespace } })).toMatchObject(unchecked);
    const namesake = namespace.replace('Namespace', 'ConfigMap');
    expect((await ask(`${text}\n---\n${namesake}`)).marks).toEqual(['warning 3: namespace']);
  });

  test("the user's own lack of permission is no verdict, and is told", async () => {
    const kubeconfig = await namespaceUser(plane(), 'view', 'shop');
    const { marks, findings } = await ask(service('name: a', BAD_PORT), { kubeconfig });
    expect(marks).toEqual(['info 2: Service']);
    expect(findings[0].message).toMatch(/could not check it: .* cannot create resource "services"/);
  });

  test('a request that fails leaves its own object unchecked, and no other', async () => {
    const text = `${service('name: a', BAD_PORT)}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}`;
    proxy().inject({ status: 500 }, { match: /configmaps.*dryRun/ });
    const { marks, skipped } = await ask(text);
    expect(marks).toContain('error 4: port');
    expect(skipped).toEqual(['noAnswer']);
  });

  test('a port that cannot be allocated is a refusal, though its status is 500', async () => {
    const spec = 'type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30111';
    const { findings } = await ask(service('name: a', `${spec}, ports: [{port: 80, nodePort: 30111}]`));
    expect(findings).toMatchObject([{ severity: 'error', message: expect.stringContaining('already allocated') }]);
  });

  test('a refusal is a warning if the files change what it depends on, and only then', async () => {
    const object = (kind, metadata, spec = '') => `apiVersion: v1\nkind: ${kind}\nmetadata: {${metadata}}\n${spec}`;
    const level = (name) => object('Namespace', `name: eased, labels: {pod-security.kubernetes.io/enforce: ${name}}`);
    const inside = (kind, spec) => object(kind, 'name: a, namespace: eased', `spec: {${spec}}`);
    const range = (size) => inside('LimitRange', `limits: [{type: PersistentVolumeClaim, max: {storage: ${size}}}]`);
    const quota = (count) => inside('ResourceQuota', `hard: {configmaps: ${count}}`);
    const onNode = 'type: NodePort, ports: [{port: 80, nodePort: 30400}]';
    const cases = [
      [level('restricted'), level('baseline'), inside('Pod', 'containers: [{name: a, image: a}]')],
      [
        range('1Gi'),
        range('9Gi'),
        inside('PersistentVolumeClaim', 'accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}'),
      ],
      [quota(0), quota(5), object('ConfigMap', 'name: a, namespace: eased')],
      [
        service('name: old', onNode),
        service('name: old', 'type: ClusterIP, ports: [{port: 80}]'),
        service('name: heir', onNode),
      ],
    ] as const;
    await plane().kubectl(['apply', '-f', '-'], cases.map(([live]) => live).join('\n---\n'));
    const status = JSON.stringify({ status: { hard: { configmaps: '0' }, used: { configmaps: '0' } } });
    await plane().kubectl(['patch', 'quota/a', '-n', 'eased', '--subresource=status', '--type=merge', '-p', status]);
    const severities = async (text, files = {}) =>
      (await ask(text, { files })).findings
        .filter(({ message }) => message.includes('refuses'))
        .map(({ severity }) => severity);
    for (const [live, changed, refused] of cases) {
      await waitFor('the setting', async () => (await severities(refused)).length > 0);
      expect(await severities(`${live}\n---\n${refused}`)).toEqual(['error']);
      expect(await severities(`${changed}\n---\n${refused}`)).toEqual(['warning']);
      expect(await severities(refused, { 'b.yaml': changed })).toEqual(['warning']);
    }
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
      'apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: tight}\n' +
      'spec: {hostPID: true, containers: [{name: a, image: a}]}';
    const { marks, findings } = await ask(pod);
    expect(marks).toEqual(['error 4: hostPID']);
    expect(findings[0].message).toContain('violates PodSecurity');
  });

  test('takes a change whose removals only the server-side manager knows, and says so', async () => {
    const budget = (field) => `apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {${field}}`;
    await plane().apply(budget('minAvailable: 1'));
    expect(await ask(budget('maxUnavailable: 1'))).toMatchObject({ marks: [], skipped: ['removals'] });
    expect((await ask(budget('minAvailable: -1'))).marks).toEqual(['error 4: minAvailable']);
  });

  test('counts the copy that kubectl apply keeps towards the size of an object', async () => {
    for (const [kind, key] of [
      ['ConfigMap', 'data'],
      ['Secret', 'stringData'],
    ]) {
      const text = (metadata) =>
        `apiVersion: v1\nkind: ${kind}\nmetadata: {${metadata}}\n${key}: {a: "${'<'.repeat(50_000)}"}`;
      const { marks, findings } = await ask(text('name: large'));
      expect(marks).toEqual(['error 3: metadata']);
      expect(findings[0].message).toContain('kubectl apply --server-side');
      expect(
        (await ask(text('name: large, annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}'))).marks,
      ).toEqual([]);
    }
  });

  test("does not quote the live object's values in a refusal", async () => {
    const pod = (image) => `{restartPolicy: Never, containers: [{name: a, image: a, args: [${image}]}]}`;
    for (const [type, specOf] of [
      ['batch/v1\nkind: Job', (spec) => `{template: {spec: ${spec}}}`],
      ['v1\nkind: Pod', (spec) => spec],
    ] as const) {
      const text = (word) => `apiVersion: ${type}\nmetadata: {name: once}\nspec: ${specOf(pod(word))}`;
      await plane().kubectl(['apply', '-f', '-'], text('sesame'));
      const { findings } = await ask(text('barley'));
      expect(findings).toMatchObject([
        { severity: 'error', message: expect.stringMatching(/immutable|may not change/) },
      ]);
      expect(findings[0].message).not.toMatch(/sesame|barley/);
    }
  });

  test("passes on the server's warnings, at the field", async () => {
    const labels = { 'pod-security.kubernetes.io/warn': 'baseline' };
    await plane().apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'wary', labels } });
    const pod = (container) =>
      `apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: wary}\n` +
      `spec: {containers: [{name: a, image: a, ${container}}]}`;
    await waitFor('the label', async () => (await ask(pod('securityContext: {privileged: true}'))).marks.length > 0);
    expect((await ask(pod('securityContext: {privileged: true}'))).marks).toEqual([
      'warning pod-security 4: privileged',
    ]);
    expect((await ask(pod('resources: {requests: {memory: 100m}}'))).marks).toEqual(['warning 4: memory']);
    expect((await ask('apiVersion: v1\nkind: Endpoints\nmetadata: {name: a}')).marks).toEqual([
      'warning api-deprecated 1: v1',
    ]);
  });

  test("reports a webhook's answer, and neither reads a live Secret nor shows its data", async () => {
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: hunter2}';
    await plane().apply(secret);
    expect(await ask(secret)).toMatchObject({ marks: [], skipped: ['secret'] });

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
    // The webhook judges only creates, so it would not see a change to the live Secret.
    expect((await ask(secret)).marks).toEqual(['warning 4: password']);
    const { marks, findings } = await ask(secret.replace('login', 'new'));
    expect(marks).toEqual(['error 4: password']);
    expect(findings[0].message).toMatch(/denied the request: stringData.password is weak: \*\*\*$/);
    const reads = proxy().requests.filter(({ url, method }) => /secrets/.test(url) && method !== 'POST');
    expect(new Set(reads.map(({ url, headers }) => `${url.split('?')[1]} ${headers.accept.split(';')[1]}`))).toEqual(
      new Set(['includeObject=None as=Table']),
    );
  });
});
