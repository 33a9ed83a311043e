import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { helmPrograms } from '../../../scripts/sandbox/programs';
import { describeWith } from '../../support/cluster';
import { CHART } from '../../support/renderers';
import { project, shopChart } from './project';

const PROD = 'values-prod.yaml';
const squigglesOf = async (edits, ...args) => (await project(shopChart(edits)).check(...args)).squiggles;
const schema = (body) => JSON.stringify({ type: 'object', ...body });

describeWith('helm')('a chart', () => {
  test('that deploys has no finding, and nothing unrendered', async () => {
    const { findings, unrendered, status } = await project(shopChart({ [PROD]: 'replicas: 3\n' })).check();
    expect({ findings, unrendered, status }).toEqual({ findings: [], unrendered: undefined, status: 0 });
  });

  test.each([
    ['a scalar', 'replicas: many', '1 error wrong-type: many'],
    ['a scalar that a named template prints', 'image:\n  pullPolicy: always', '2 error invalid-value: always'],
    ['a key in a copied map', 'resources:\n  limit: {cpu: 1}', '2 error unknown-field: limit'],
    ['one of two equal values', 'env:\n  - {name: A, value: "80"}\n  - {name: B, value: 80}', '3 error wrong-type: 80'],
    ['one of several booleans', 'podLabels:\n  a: "true"\n  spot: true', '3 error wrong-type: true'],
    ["a label's key", 'podLabels:\n  a b: c', '2 error invalid-value: a b'],
    ['an item that lacks a field', 'env:\n  - {name: A}\n  - value: b', '3 error missing-field: value'],
    ['a part of a name', 'replicas: 2\nnameOverride: My_Shop', '2 error invalid-value: My_Shop'],
    ['a value that a template chokes on', 'replicas: 2\nimage: nginx', '2 error render-failed: nginx'],
    ['a switch that needs more', 'port: 81\ningress:\n  enabled: true\nreplicas: 2', '3 error render-failed: true'],
    ['a syntax error', 'port: 81\nreplicas: 2\n  env: []', '2 error render-failed: 2'],
  ])('has its finding in the override, on %s', async (_, values, squiggle) => {
    expect(await squigglesOf({ [PROD]: `${values}\n` })).toEqual([`${PROD}:${squiggle}`]);
  });

  test.each([
    ['a list where it goes through a map', '[{name: A}]', '1 error wrong-type: extra'],
    ['a number whose quotes it would drop', '{A: 1}', '1 error wrong-type: 1'],
  ])('has its finding in the override for %s, with no fix there', async (_, value, squiggle) => {
    const variables =
      'env:\n{{- range $name, $value := .Values.extra }}\n  - name: {{ $name }}\n    value: {{ if true }}{{ VALUE }}{{ end }}\n{{- end }}\nresources:';
    const edit = ['resources:', variables.replace('VALUE', value.startsWith('[') ? '$value.name' : '$value')];
    const { squiggles, findings } = await project(
      shopChart({ 'templates/_helpers.tpl': edit, [PROD]: `extra: ${value}\n` }),
    ).check();
    expect([squiggles, findings[0].fixes]).toEqual([[`${PROD}:${squiggle}`], []]);
  });

  test('has its finding on a value that is left empty, and inside one that is YAML in a string', async () => {
    const edit = ['name: shop\n', 'name: {{ .Values.container }}\n{{ .Values.more }}\n'];
    const values = 'container: ""\nmore: |\n  stdin: true\n  ttty: true\n';
    expect(
      await squigglesOf({ 'templates/_helpers.tpl': edit, 'values.yaml': ['replicas', `${values}replicas`] }),
    ).toEqual(['values.yaml:1 warning missing-field: ""', 'values.yaml:4 error unknown-field: ttty']);
  });

  test('has one finding for a value that spoils several objects in several renderings', async () => {
    const files = shopChart({
      'values.yaml': ['port: 80', 'nameOverride: A_\nport: 80'],
      [PROD]: 'port: 81\n',
      'ci/a-values.yaml': '',
    });
    const { findings, squiggles } = await project(files).check();
    expect(squiggles).toEqual(['values.yaml:3 error invalid-value: A_']);
    expect(findings[0].message).toMatch(/In (Service|Deployment) release-name-A_ and 1 more object\.$/);
  });

  test('names the rendering and the object, and links the template line', async () => {
    const { findings } = await project(shopChart({ [PROD]: 'resources: {limit: {}}\n' }, 'shop/')).check();
    expect(findings).toMatchObject([
      {
        rendering: { chart: 'shop', values: [`shop/${PROD}`] },
        object: { kind: 'Deployment', name: 'release-name-shop' },
        related: [{ file: 'shop/templates/_helpers.tpl', line: 12 }],
      },
    ]);
  });

  test.each([
    ['templates/_helpers.tpl', 'imagePullPolicy', 'imagePulPolicy', '7 error unknown-field: imagePulPolicy'],
    ['templates/_helpers.tpl', '.resources | nindent 2', '.resources | nindent 0', '12 error unknown-field: resources'],
    [
      'templates/_helpers.tpl',
      '.Values.image.tag',
      '.Values.imge.tag',
      '6 error render-failed: {{ .Values.imge.tag }}',
    ],
    ['templates/service.yaml', ' | quote', '', '6 error wrong-type: {{ .Values.port }}'],
    [
      'templates/service.yaml',
      '- port: {{ .Values.port }}',
      '- port: "{{ .Values.port }}"',
      '10 error wrong-type: "{{ .Values.port }}"',
    ],
    ['templates/service.yaml', 'shop.name', 'shop.nme', '4 error render-failed: {{ include "shop.nme" . }}'],
    ['templates/deployment.yaml', 'apps/v1', 'apps/v1beta2', '1 error kind-not-served: apps/v1beta2'],
  ])('has its finding in %s when %s becomes %s', async (path, before, after, squiggle) => {
    const values = ['resources: {}', 'resources: {limits: {cpu: 1}}'];
    expect(await squigglesOf({ 'values.yaml': values, [path]: [before, after] })).toEqual([`${path}:${squiggle}`]);
  });

  test('has a warning for a slip in a branch that no values render, and an error once some do', async () => {
    const slip = { 'templates/ingress.yaml': ['rules:', 'rule:'] };
    expect(await squigglesOf(slip)).toEqual(['templates/ingress.yaml:8 warning unknown-field: rule']);
    expect(await squigglesOf({ ...slip, [PROD]: 'ingress: {enabled: true, host: a.example}\n' })).toContain(
      'templates/ingress.yaml:8 error unknown-field: rule',
    );
  });

  test('that asks for a value has a warning, and an error only where the values are named', async () => {
    const shop = project(shopChart({ 'values.yaml': ['enabled: false', 'enabled: true'], [PROD]: 'port: 81\n' }));
    const place = 'render-failed: {{ required "Set ingress.host." .Values.ingress.host }}';
    expect(await shop.check()).toMatchObject({ status: 0, squiggles: [`templates/ingress.yaml:9 warning ${place}`] });
    expect((await shop.check('-f', PROD)).squiggles).toEqual([`templates/ingress.yaml:9 error ${place}`]);
    expect((await shop.check('-f', PROD, '--set', 'ingress.host=a.example')).squiggles).toEqual([]);
  });

  test('whose defaults are mended by every values file has a warning for them', async () => {
    const edits = { 'values.yaml': ['replicas: 1', 'replicas: CHANGE'], [PROD]: 'replicas: 2\n' };
    expect(await squigglesOf(edits)).toEqual(['values.yaml:1 warning wrong-type: CHANGE']);
  });

  test('is rendered as -f, --set, --release and -n say', async () => {
    const shop = project({
      ...shopChart({}, 'shop/'),
      'a,b.yaml': 'replicas: one\nport: none\n',
      'b.yaml': 'port: 81\n',
    });
    expect((await shop.check('shop', '-f', 'a,b.yaml', '-f', 'b.yaml')).squiggles).toEqual([
      'a,b.yaml:1 error wrong-type: one',
    ]);
    const { findings } = await shop.check('shop', '--set', 'replicas=-1', '--release', 'blue');
    expect(findings).toMatchObject([
      { file: 'shop/templates/deployment.yaml', line: 6, object: { name: 'blue-shop' } },
    ]);
    expect(findings[0].message).toContain('It comes from replicas in --set.');
    const inNamespace = project(
      shopChart({ 'templates/service.yaml': ['metadata:', 'metadata:\n  labels: {a: "{{ .Release.Namespace }}"}'] }),
    );
    expect((await inNamespace.check('-n', 'a'.repeat(64))).status).toBe(1);
  });

  test.each([
    [['-f', 'absent.yaml'], 'there is no such file'],
    [['--set', 'a=b'], 'for one chart, and the paths hold 2'],
    [['a', '--set', 'a'], 'KEY=VALUE'],
    [['a', '--set', 'a=b', '--no-render'], 'cannot be used with --no-render'],
    [['--release', 'No'], 'lower-case'],
  ])('refuses %s', async (args, words) => {
    const { status, stderr } = await project({ ...shopChart({}, 'a/'), ...shopChart({}, 'b/') }).run(...args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
  });

  test('is checked through one values file, which hears of the template that it switches on', async () => {
    const shop = project(
      shopChart({
        'templates/ingress.yaml': ['- host:', '- hots:'],
        [PROD]: 'ingress: {enabled: true, host: a}\n',
        'values-dev.yaml': 'port: x\n',
      }),
    );
    expect((await shop.check(PROD)).squiggles).toEqual(['templates/ingress.yaml:9 error unknown-field: hots']);
  });

  test('is judged by its values.schema.json, on each line that breaks it', async () => {
    const properties = {
      port: { maximum: 99 },
      image: { additionalProperties: false, properties: { repository: {}, tag: { type: 'string' }, pullPolicy: {} } },
    };
    const { squiggles, findings } = await project(
      shopChart({
        'values.schema.json': schema({ properties }),
        [PROD]: 'port: 100\nimage:\n  tag: 1.1\n  repositry: a\n',
      }),
    ).check();
    expect(squiggles).toEqual([
      `${PROD}:1 error render-failed: 100`,
      `${PROD}:3 error render-failed: 1.1`,
      `${PROD}:4 error render-failed: repositry`,
    ]);
    expect(findings[1].message).toContain('image.tag must be of type string, not number');
    expect(findings[2].fixes).toMatchObject([{ title: 'Rename to repository' }]);
    expect(await squigglesOf({ 'values.schema.json': schema({ required: ['domain'] }) })).toEqual([
      'values.yaml:1 warning render-failed: replicas: 1',
    ]);
  });

  test.each(['folder', 'archive'])(
    'has the findings of a subchart in a %s at the values that cause them',
    async (form) => {
      const parent = {
        'Chart.yaml': `${CHART.replace('shop', 'mall')}dependencies: [{name: shop, version: 1.0.0, alias: store}]\n`,
        'values.yaml': 'store:\n  replicas: x\n',
        [PROD]: 'store:\n  replicas: 1\n  prot: 1\n  port: 70000\n',
        'values-dev.yaml': '',
      };
      const mall = project({ ...parent, ...shopChart({}, 'charts/shop/') });
      if (form === 'archive') {
        execFileSync((await helmPrograms()).helm, ['package', 'shop'], { cwd: join(mall.cwd, 'charts') });
        rmSync(join(mall.cwd, 'charts/shop'), { recursive: true });
      }
      expect((await mall.check()).squiggles).toEqual([
        `${PROD}:3 warning value-unused: prot`,
        `${PROD}:4 error invalid-value: 70000`,
        'values.yaml:2 error wrong-type: x',
      ]);
    },
  );

  test('knows the kinds that its own templates define', async () => {
    const files = shopChart({
      'templates/crd.yaml': `
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: "carts.{{ .Chart.Name }}.example"}
        spec:
          group: "{{ .Chart.Name }}.example"
          scope: Namespaced
          names: {kind: Cart, plural: carts}
          versions:
            - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: string}}}}}`,
      'templates/cart.yaml':
        'apiVersion: shop.example/v1\nkind: Cart\nmetadata: {name: a}\nsize: {{ .Values.replicas }}\n',
    });
    expect((await project(files).check()).squiggles).toContain('values.yaml:1 error wrong-type: 1');
  });

  test('has a warning where a value adds a key that the template writes too', async () => {
    expect(
      await squigglesOf({
        [PROD]: 'podLabels: {tier: b}\n',
        'templates/deployment.yaml': ['app: shop\n', 'app: shop\n        tier: a\n'],
      }),
    ).toEqual([`${PROD}:1 warning duplicate-key: tier`]);
  });

  test.each([PROD, 'templates/service.yaml'])('says that helm does not read %s in UTF-16', async (path) => {
    const files = shopChart({ [PROD]: 'replicas: 2\r\n' });
    const { stdout } = await project({ ...files, [path]: Buffer.from(`\uFEFF${files[path]}`, 'utf16le') }).run();
    expect(stdout).toMatch(new RegExp(`^${path}:.* error: .*Save it as UTF-8`));
  });

  test('heeds an ignore comment in a values file', async () => {
    expect(await squigglesOf({ [PROD]: 'replicas: x # kube-triage-ignore: wrong-type\n' })).toEqual([]);
  });

  test.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', (text) => `\uFEFF${text}`],
    ['an empty document first', (text) => text.replace('# production', '---')],
  ])('has the same findings in files with %s', async (_, saved) => {
    const files = shopChart({ [PROD]: saved('# production\nreplicas: x\nprot: 1\n') });
    expect((await project(files).check()).squiggles).toEqual([
      `${PROD}:2 error wrong-type: x`,
      `${PROD}:3 warning value-unused: prot`,
    ]);
  });
});

describeWith('helm')('a key of an override', () => {
  test.each([
    ['replica: 2', 'replica', 'Rename to replicas'],
    ['image:\n  pulPolicy: Never', 'pulPolicy', 'Rename to pullPolicy'],
    ['metrics:\n  enabled: true\n  port: 1', 'metrics', undefined],
  ])('is unused in %j', async (values, key, fix) => {
    const { findings, squiggles } = await project(shopChart({ [PROD]: `${values}\n` })).check();
    expect(squiggles).toEqual([expect.stringMatching(new RegExp(`warning value-unused: ${key}$`))]);
    expect(findings[0].fixes?.[0].title).toBe(fix);
  });

  test.each([
    ['it is for a feature that is off', 'ingress: {host: a.example, annotations: {a: b}}', ''],
    ['it only holds an anchor', 'shared: &size {cpu: 1}\nresources: {limits: *size}', ''],
    ['another value reads it', 'domain: a\nnote: "{{ .Values.domain }}"', '# {{ tpl (.Values.note | default "") . }}'],
    ['its name is computed', 'shop-size: 2', '# {{ index .Values (printf "%s-size" .Chart.Name) }}'],
  ])('is not unused if %s', async (_, values, template) => {
    const edit = ['spec:', `${template}\nspec:`];
    expect(await squigglesOf({ [PROD]: `${values}\n`, 'templates/service.yaml': edit })).toEqual([]);
  });

  test('is unused although the chart prints something random', async () => {
    const edits = { [PROD]: 'replica: 2\n', 'templates/service.yaml': ['spec:', '# {{ randAlphaNum 20 }}\nspec:'] };
    expect(await squigglesOf(edits)).toEqual([`${PROD}:1 warning value-unused: replica`]);
  });
});

describeWith('helm')('--fix in a chart', () => {
  test('quotes a number in the values, and in the template where that drops the quotes', async () => {
    const shop = project(
      shopChart({
        [PROD]: 'env:\n  - name: A\n    value: 1.10 # pinned\n',
        'templates/service.yaml': [' | quote', ''],
      }),
    );
    expect((await shop.check('--fix')).squiggles).toEqual([]);
    expect(shop.read(PROD)).toBe('env:\n  - name: A\n    value: "1.10" # pinned\n');
    expect(shop.read('templates/service.yaml')).toBe(shopChart()['templates/service.yaml']);
  });

  test('switches a served version where it is written, in the values or in the template', async () => {
    const lease = (version, name = 'a') => `apiVersion: ${version}\nkind: Lease\nmetadata: {name: ${name}}\n`;
    const old = 'coordination.k8s.io/v1beta1';
    const edits = {
      'templates/a.yaml': lease(old),
      'templates/b.yaml': lease('{{ .Values.api }}', 'b'),
      'values.yaml': ['port:', `api: ${old}\nport:`],
    };
    const shop = project(shopChart(edits));
    expect((await shop.check('--fix')).squiggles).toEqual([]);
    expect(shop.read('templates/a.yaml')).toBe(lease('coordination.k8s.io/v1'));
    expect(shop.read('values.yaml')).toContain('api: coordination.k8s.io/v1\n');
  });

  test('leaves a value that another field needs as a number', async () => {
    const values = 'podLabels: {size: 2}\n';
    const shop = project(
      shopChart({
        [PROD]: values,
        'templates/deployment.yaml': ['.Values.replicas', '.Values.podLabels.size | default 1 | toJson'],
      }),
    );
    expect((await shop.check('--fix')).squiggles).toEqual([`${PROD}:1 error wrong-type: 2`]);
    expect(shop.read(PROD)).toBe(values);
  });
});

describeWith('helm')('a password in values', () => {
  test.each([
    ['a variable', 'env:\n  - name: DB_PASSWORD\n    value: 5550123\n', {}],
    ['the same line', 'env: [{name: A, value: 1}, {name: API_TOKEN, value: "5550123"}]\n', {}],
    [
      "the chart's own complaint",
      'auth: {adminPassword: x5550123}\n',
      { 'templates/a.yaml': '{{ with .Values.auth }}{{ fail (printf "%s is weak" .adminPassword) }}{{ end }}' },
    ],
    [
      "the schema's complaint",
      'token: x5550123\n',
      { 'values.schema.json': schema({ properties: { token: { pattern: '^a' } } }) },
    ],
    ["Go's complaint", 'secret: x5550123\n', { 'templates/a.yaml': '{{ range .Values.secret }}{{ end }}' }],
  ])('is shown in no format, in %s', async (_, values, more) => {
    const shop = project(shopChart({ [PROD]: values, ...more }));
    for (const format of ['text', 'json', 'sarif']) {
      const { status, stdout, stderr } = await shop.run('--format', format);
      expect([status, stdout + stderr]).toEqual([1, expect.not.stringContaining('5550123')]);
    }
  });
});
