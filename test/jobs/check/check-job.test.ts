import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyTextEdits } from '../../../src/yaml/text';
import { repository, squiggles, squigglesOf } from '../../support/repository';
import { dedent } from '../../support/screen';

const SERVICE = dedent(`
  apiVersion: v1
  kind: Service
  metadata:
    name: web
  spec:
    prots:
      - port: 80
    ports:
      - port: 80`);
const SLIP = 'error unknown-field 6: prots';

describe('which documents are manifests', () => {
  test.each([
    ['a kustomization', 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization'],
    ['an early kustomization', 'apiVersion: v1beta1\nkind: Kustomization'],
    ['a file that SOPS encrypted whole', 'apiVersion: ENC[a]\nkind: ENC[b]\nmetadata:\n  name: ENC[c]\nsops: {mac: d}'],
    ['a kind cluster', 'kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4'],
    ['a kubeadm config', 'apiVersion: kubeadm.k8s.io/v1beta3\nkind: InitConfiguration'],
    ['a skaffold config', 'apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: a}'],
    ['a kustomize plugin', 'apiVersion: builtin\nkind: LabelTransformer\nmetadata: {name: a}'],
    ['a kubeconfig', 'apiVersion: v1\nkind: Config\nclusters: []'],
    ['an encryption config', 'apiVersion: v1\nkind: EncryptionConfig'],
    ['a Talos machine', 'apiVersion: v1alpha1\nkind: KmsgLogConfig\nname: a'],
    ["the scheduler's policy", 'apiVersion: v1\nkind: Policy\npredicates: []'],
    ["a controller's own config", 'apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\nprofiles: []'],
    ["an installer's config", 'apiVersion: v1\nmetadata: {name: a}\nbaseDomain: example.com'],
    ['an Azure resource', 'apiVersion: "2019-12-01"\nkind: StorageV2'],
    ['a chart', 'apiVersion: v2\nname: shop'],
    ['a pipeline', 'kind: pipeline\nsteps: ['],
    ['a broken workflow', 'on: push\njobs:\n  a: [\n'],
    ['a broken kubeconfig', 'apiVersion: v1\nkind: Config\nclusters: ['],
    ['a broken playbook', '- k8s:\n    apiVersion: v1\n    kind: Pod\n    metadata: ['],
    ['broken JSON that quotes an object', '{\n  "a": {\n    "apiVersion": "v1",\n    "kind": "Pod"\n  ]'],
    ['a local config', SERVICE.replace('name: web', 'annotations: {config.kubernetes.io/local-config: "true"}')],
  ])('%s gets nothing', async (_, text) => {
    expect(await squigglesOf(text)).toEqual([]);
  });

  test('every document is checked, in its own lines, with its object', async () => {
    const repo = repository({
      'a.yaml': `---\n# empty\n---\n${SERVICE}---\n${SERVICE.replace('name: web', 'name: api')}`,
    });
    expect(await repo.squiggles('a.yaml')).toEqual(['error unknown-field 9: prots', 'error unknown-field 19: prots']);
    const [{ object, message }] = await repo.findings('a.yaml');
    expect(object).toEqual({ kind: 'Service', name: 'web' });
    expect(message).toMatch(/Checked against Kubernetes 1\.\d+ \(bundled catalog\)\.$/);
  });

  test('the items of a List are checked, and an alias adds no second squiggle', async () => {
    expect(
      await squigglesOf(`
        apiVersion: v1
        kind: List
        items:
          - &first {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, dat: {}}
          - *first
          - {apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: b}}`),
    ).toEqual([
      'warning duplicate-object 4: a',
      'error unknown-field 4: dat',
      'error kind-not-served 6: batch/v1beta1',
    ]);
  });

  test("an item of a typed list has the list's type, unless it names its own", async () => {
    expect(
      await squigglesOf(`
        apiVersion: v1
        kind: ConfigMapList
        items:
          - {metadata: {name: a}, dat: {}}
          - {metadata: {name: b}, data: {}}
          - {apiVersion: v1, kind: Secret, metadata: {name: c}, stringData: {}}`),
    ).toEqual(['error unknown-field 4: dat']);
  });

  test('a custom kind is unchecked without a cluster', async () => {
    expect(await squigglesOf('apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: A_b}')).toEqual([]);
  });

  test('a kind that a CRD defines is an object, even if it is named like a config and lacks metadata', async () => {
    const crd = `
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      spec:
        group: example.com
        names: {kind: MailConfig, plural: mailconfigs}
        versions: [{name: v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}}]`;
    const repo = repository({ 'crd.yaml': crd, 'a.yaml': 'apiVersion: example.com/v1\nkind: MailConfig\nspce: {}' });
    expect(await repo.squiggles('a.yaml')).toContain('error unknown-field 3: spce');
  });

  test('a migration works in a file whose lines end in a lone CR', async () => {
    const text =
      'apiVersion: extensions/v1beta1\rkind: Ingress\rmetadata: {name: a}\rspec:\r  backend:\r    serviceName: a\r    servicePort: 80\r';
    const { job } = repository({});
    const fixed = applyTextEdits(text, await job.fixAll({ uri: 'untitled:1', text }));
    expect(fixed).toContain('defaultBackend');
    expect((await job.check({ uri: 'untitled:1', text: fixed })).findings).toEqual([]);
  });

  test.each(['\r\n', '\r'])('the line end %j changes nothing', async (lineEnd) => {
    const text = `a: b\n---\n${SERVICE}`.replaceAll('\n', lineEnd);
    const { findings } = await repository({}).job.check({ uri: 'untitled:1', text });
    expect(squiggles(text, findings)).toEqual(['error unknown-field 8: prots']);
  });
});

describe('the text itself', () => {
  test.each([
    ['after the type', 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: [a'],
    ['that hides the type', 'metadata: {name: "a\napiVersion: v1\nkind: Pod'],
    ['in the kind', 'apiVersion: v1\n kind: Pod\nmetadata:\n  name: a'],
    ['in JSON', '{"metadata": {"name": "a" "b"], "apiVersion": "v1", "kind": "Pod"}'],
    ['above JSON', '// pod\n{\n  "apiVersion": "v1",\n  "kind": "Pod"\n}'],
    ['in another document of the file', 'apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n---\nb: ['],
  ])('a syntax error %s is the only finding', async (_, text) => {
    expect(await squigglesOf(text)).toEqual([expect.stringMatching(/^error yaml-syntax/)]);
  });

  test('a document past a limit is refused by name, and the next is still checked', async () => {
    const deep = `apiVersion: v1\nkind: Pod\nspec: ${'['.repeat(500)}${']'.repeat(500)}\n`;
    const codes = (await repository({ 'a.yaml': `${deep}---\n${SERVICE}` }).findings('a.yaml')).map(({ code }) => code);
    expect(codes).toEqual(['limit-exceeded', 'unknown-field']);
  });

  test('a duplicate key is a warning if it drops a value', async () => {
    expect(
      await squigglesOf(`
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: a}
        data:
          same: x
          same: x
          other: x
          other: z`),
    ).toEqual(['info duplicate-key 5: same', 'warning duplicate-key 7: other']);
  });

  test.each([
    ['kind: Service\nmetadata: {name: a}', ['error missing-field 1: kind']],
    ['apiversion: v1\nkind: Service\nmetadata: {name: a}', ['error missing-field 1: apiversion']],
    ['apiVersion: apps/v1\nmetadata: {name: a}', ['error missing-field 1: apiVersion']],
    ['kind: Deployment\nreplicaCount: 2', []],
    ['kind: Dashboard\nmetadata: {name: a}', []],
    ['# kube-triage: partial\nkind: Service\nmetadata: {name: a}', []],
  ])('a missing apiVersion or kind counts only where it is certain: %j', async (text, expected) => {
    expect(await squigglesOf(text)).toEqual(expected);
  });

  test('of a SOPS document only the type is checked, and it is never edited', async () => {
    const repo = repository({
      'a.yaml': `
        apiVersion: batch/v1beta1
        kind: CronJob
        metadata: {name: a}
        sops: {mac: x}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: a}
        data: {key: "ENC[AES256_GCM,data:x]"}
        sops: {mac: x}`,
    });
    expect(await repo.findings('a.yaml')).toMatchObject([{ code: 'kind-not-served', fixes: undefined }]);
    expect(await repo.job.fixAll(repo.source('a.yaml'))).toEqual([]);
  });

  test.each(['${ PORT }', '<%= port %>', '((port))', '<+input>'])('%s is a placeholder', async (port) => {
    const text = `apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports:\n    - port: ${port}`;
    expect(await squigglesOf(text)).toEqual([]);
  });

  test('an export, a generateName and a placeholder are fine', async () => {
    expect(
      await squigglesOf(`
        apiVersion: v1
        kind: Pod
        metadata:
          generateName: web-
          creationTimestamp: "2024-01-01T00:00:00Z"
          managedFields: [{manager: kubectl, operation: Update, fieldsType: FieldsV1, fieldsV1: {"f:spec": {}}}]
        spec:
          activeDeadlineSeconds: \${DEADLINE}
          containers: [{name: web, image: "\${IMAGE}"}]
        status: {phase: Running}`),
    ).toEqual([]);
  });
});

describe('comments and settings', () => {
  const PATCH = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {replica: 2}';

  test('in a patch, unknown fields count and missing ones do not', async () => {
    expect(await squigglesOf(PATCH)).toContainEqual(expect.stringContaining('missing-field'));
    expect(await squigglesOf(PATCH, { partial: true })).toEqual(['error unknown-field 4: replica']);
    expect(await squigglesOf(`# kube-triage: partial\n${PATCH}`)).toEqual(['error unknown-field 5: replica']);
    expect(await squigglesOf(`# kube-triage: partial\n---\n${PATCH}`)).toEqual(['error unknown-field 6: replica']);
    expect(await squigglesOf(`#@ load("@ytt:data", "data")\n${PATCH}`)).toEqual(['error unknown-field 5: replica']);
  });

  test.each([
    ['prots: # kube-triage-ignore: unknown-field', []],
    ['# kube-triage-ignore: wrong-type, unknown-field\n  prots:', []],
    ['prots: # kube-triage-ignore: wrong-type', [SLIP]],
    ['# kube-triage-ignore: unknown-field\n\n  prots:', ['error unknown-field 8: prots']],
  ])('the ignore comment names a code, for its line or the next: %j', async (line, expected) => {
    expect(await squigglesOf(SERVICE.replace('prots:', line))).toEqual(expected);
  });
});

describe('safe fixes', () => {
  const CRON_JOB = dedent(`
    apiVersion: batch/v1beta1 # nightly
    kind: CronJob
    metadata: {name: a}
    spec:
      schedule: "@daily"
      jobTemplate:
        spec:
          template:
            spec:
              restartPolicy: Never
              containers: [{name: a, image: a, args: [sleep]}]`);
  const SWITCHED = CRON_JOB.replace('v1beta1', 'v1');

  test('fix-all makes a small edit in each document', async () => {
    const repo = repository({ 'a.yaml': `${CRON_JOB}---\n${CRON_JOB}` });
    expect(await repo.fixed('a.yaml')).toBe(`${SWITCHED}---\n${SWITCHED}`);
    expect((await repo.job.fixAll(repo.source('a.yaml'))).map(({ newText }) => newText)).toEqual([
      'batch/v1',
      'batch/v1',
    ]);
  });

  test('a switch that brings an error is offered, and not applied', async () => {
    const text = CRON_JOB.replace('schedule:', 'bygone: true\n  schedule:');
    const repo = repository({ 'a.yaml': text });
    expect((await repo.findings('a.yaml'))[0].fixes).toMatchObject([{ safe: false }]);
    expect(await repo.fixed('a.yaml')).toBe(text);
  });

  test('a slip that the pod template had all along holds no switch back, and is fixed in turn', async () => {
    const repo = repository({ 'a.yaml': CRON_JOB.replace('[sleep]', '[60]') });
    expect(await repo.fixed('a.yaml')).toBe(SWITCHED.replace('[sleep]', '["60"]'));
  });

  test('one bad item of a List holds back no other', async () => {
    const item = (extra) =>
      `- {apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 1, selector: {matchLabels: {a: b}}${extra}}}`;
    const items = [item(''), item(', bygone: 1'), item('')];
    const fixed = await repository({ 'a.yaml': `apiVersion: v1\nkind: List\nitems:\n${items.join('\n')}` }).fixed(
      'a.yaml',
    );
    expect(fixed.match(/policy\/\w+/g)).toEqual(['policy/v1', 'policy/v1beta1', 'policy/v1']);
  });

  test('an ignored finding is not fixed', async () => {
    const text = `# kube-triage-ignore: kind-not-served\n${CRON_JOB}`;
    expect(await repository({ 'a.yaml': text }).fixed('a.yaml')).toBe(text);
  });

  test('no edit of a manifest crashes a check, and fix-all changes nothing the second time', async () => {
    const { job } = repository({});
    const base = `${CRON_JOB.replace('[sleep]', '[60]')}---\n${SERVICE}`;
    const pieces = fc.constantFrom(
      '',
      ' ',
      '\n',
      ':',
      '- ',
      '{{ .a }}',
      '{{ if .a }}\n',
      '"',
      '[',
      '\n---\n',
      '*a',
      '8',
      '😀',
    );
    const edit = fc.tuple(fc.nat(base.length), fc.nat(6), pieces);
    await fc.assert(
      fc.asyncProperty(fc.array(edit, { maxLength: 3 }), async (edits) => {
        const text = edits.reduce(
          (now, [at, length, piece]) => now.slice(0, at) + piece + now.slice(at + length),
          base,
        );
        const once = applyTextEdits(text, await job.fixAll({ uri: 'untitled:1', text }));
        expect(await job.fixAll({ uri: 'untitled:1', text: once })).toEqual([]);
      }),
      { numRuns: 100 },
    );
  });
});

describe('a slip that is often made says its way out', () => {
  const findingsIn = (text) => repository({ 'a.yaml': text }).findings('a.yaml');

  test.each([
    ['512MB', ['Change to 512Mi']],
    ['1.5 GiB', ['Change to 1.5Gi']],
    ['lots', []],
  ])('the quantity %s', async (size, titles) => {
    const [{ fixes = [] }] = await findingsIn(
      `apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: a}\nspec:\n  hard:\n    memory: ${size}`,
    );
    expect(fixes.map(({ title }) => title)).toEqual(titles);
  });

  test("matchLabels in a Service's selector", async () => {
    const findings = await findingsIn(SERVICE.replace(/prots:\n.*/, 'selector: {matchLabels: {app: web}}'));
    expect(findings).toMatchObject([{ message: expect.stringContaining('takes the labels directly') }]);
  });
});

describe('while typing', () => {
  test('only the changed document is judged again, and the others move with their lines', async () => {
    const repo = repository({ 'a.yaml': `${SERVICE}---\n${SERVICE.replace('name: web', 'name: api')}` });
    const source = repo.source('a.yaml');
    expect(repo.job.checkNow(source).findings).toEqual([]);
    await Promise.all([repo.job.check(source), repo.workspace.stores.settled()]);
    const before = repo.job.checkNow(source);

    const text = `# new\n${source.text}`;
    const after = repo.job.checkNow({ ...source, text }, before);
    expect(squiggles(text, after.findings)).toEqual(['error unknown-field 7: prots', 'error unknown-field 17: prots']);
    expect(after.findings.map(({ object }, index) => object === before.findings[index].object)).toEqual([false, true]);
  });
});
