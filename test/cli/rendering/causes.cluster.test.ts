import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { BASE, overlay, project, shopChart } from './project';

const squigglesOf = async (files, ...args) => (await project(files).check('.', ...args)).squiggles;
const configMap = (data) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  ${data}\n`;

describeWith('helm')('a fix in a chart', () => {
  test.each([
    ['an alias', 'port: &port 8080\nenv:\n  - name: PORT\n    value: *port\n'],
    ['a value that has an alias', 'env:\n  - name: PORT\n    value: &port 8080\nport: *port\n'],
  ])('does not quote %s', async (_, values) => {
    const { findings } = await project(shopChart({ 'values-prod.yaml': values })).check('.');
    expect(findings.map(({ code, fixes = [] }) => [code, fixes])).toEqual([['wrong-type', []]]);
  });

  test.each(['1.10', '10000000'])('does not ship another spelling of %s', async (written) => {
    const template = configMap('version: {{ .Values.version }}');
    const chart = project(
      shopChart({ 'values.yaml': ['port: 80', `port: 80\nversion: ${written}`], 'templates/settings.yaml': template }),
    );
    const { findings } = await chart.check('.');
    expect(findings[0].message).toContain('both the value and the template need quotes');
    await chart.run('.', '--fix');
    expect(chart.read('templates/settings.yaml')).toBe(template);
  });

  test.each(['1.10', `'"1.10"'`])('does not quote in a template what another file sets to %s', async (written) => {
    const template = configMap('version: {{ .Values.version }}');
    const chart = project(
      shopChart({
        'values.yaml': ['port: 80', 'port: 80\nversion: 2'],
        'values-prod.yaml': `version: ${written}\n`,
        'templates/settings.yaml': template,
      }),
    );
    await chart.run('.', '--fix');
    expect(chart.read('templates/settings.yaml')).toBe(template);
  });
});

describeWith('helm')('a finding in a chart', () => {
  test('stands on its own item, among many that are alike', async () => {
    const items = Array.from({ length: 250 }, (_, at) => `  - {name: V${at}, value: true}\n`);
    const { findings } = await project(shopChart({ 'values-prod.yaml': `env:\n${items.join('')}` })).check('.');
    expect(findings.map(({ file, line }) => `${file}:${line}`)).toEqual(
      items.map((_, at) => `values-prod.yaml:${at + 2}`),
    );
  });
});

describeWith('helm')('an overlay', () => {
  test('has no fix that quotes an alias', async () => {
    const web = `${BASE['base/web.yaml'].trimEnd()}\n          ports: [{containerPort: &port 80}]\n          env: [{name: PORT, value: *port}]\n`;
    const { findings } = await project(overlay('', { 'base/web.yaml': web })).check('.');
    expect(findings.map(({ code, fixes = [] }) => [code, fixes])).toEqual([['wrong-type', []]]);
  });
});

describeWith('helm')('a manifest that a template includes', () => {
  test.each([
    '{{ tpl (.Files.Get "files/extra.yaml") . }}',
    '{{ range $path, $_ := .Files.Glob "files/*.yaml" }}\n---\n{{ $.Files.Get $path }}\n{{ end }}',
  ])('has its finding once, with %j', async (template) => {
    const files = shopChart({ 'templates/extra.yaml': template, 'files/extra.yaml': configMap('port: 80') });
    expect(await squigglesOf(files)).toEqual(['files/extra.yaml:6 error wrong-type: 80']);
  });
});

describeWith('helm')('a loop over a map', () => {
  test('has each finding on its key, through a template whose name is computed', async () => {
    const files = shopChart({
      'templates/all.yaml': `
        {{- range $name, $kind := .Values.objects }}
        ---
        {{ include (printf "class.%s" $kind.class) $name }}
        {{- end }}`,
      'templates/_classes.tpl': `
        {{- define "class.map" -}}
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: {{ . }}
        {{- end }}`,
      'values-prod.yaml': 'objects:\n  A_1: {class: map}\n  B_2: {class: map}\n',
    });
    expect(await squigglesOf(files)).toEqual([
      'values-prod.yaml:2 error invalid-value: A_1',
      'values-prod.yaml:3 error invalid-value: B_2',
    ]);
  });
});

describeWith('helm')('a value is unused', () => {
  test('in spite of a checksum of all values, if it is misspelt', async () => {
    const files = shopChart({
      'templates/sum.yaml': configMap('sum: {{ toYaml .Values | sha256sum | quote }}'),
      'values-prod.yaml': 'replicsa: 2\nrestartedAt: noon\n',
    });
    expect(await squigglesOf(files)).toEqual(['values-prod.yaml:1 warning value-unused: replicsa']);
  });

  test('in what a chart gives its subchart', async () => {
    const files = {
      ...shopChart({}, 'charts/shop/'),
      'Chart.yaml': 'apiVersion: v2\nname: mall\nversion: 1.0.0\n',
      'values.yaml': 'shared: &shared {colour: red}\nshop:\n  <<: *shared\n  replicsa: 2\n',
    };
    expect(await squigglesOf(files)).toEqual(['values.yaml:4 warning value-unused: replicsa']);
  });

  test('in --set', async () => {
    const { findings } = await project(shopChart()).check('.', '--set', 'replicsa=2,port=81');
    expect(findings.map(({ message }) => message)).toEqual([
      'No template reads replicsa from --set, so it has no effect. Did you mean "replicas"?',
    ]);
  });
});

describeWith('helm')('a value that a replacement copies', () => {
  const replacement = (fieldPath) => `replacements:
  - source: {kind: ConfigMap, name: settings, fieldPath: "${fieldPath}"}
    targets:
      - select: {kind: Deployment}
        fieldPaths: [spec.template.spec.containers.0.name]`;

  test('has its finding in the source', async () => {
    const files = overlay(replacement('data.[app.name]'), {
      'base/kustomization.yaml': 'resources: [web.yaml, settings.yaml]\n',
      'base/settings.yaml': configMap('app.name: My_App'),
    });
    expect(await squigglesOf(files)).toEqual(['base/settings.yaml:6 error invalid-value: My_App']);
  });

  test("has its finding on a generator's literal", async () => {
    const files = overlay(
      `configMapGenerator:\n  - {name: settings, literals: [app=My_App]}\n${replacement('data.app')}`,
    );
    expect(await squigglesOf(files)).toEqual(['prod/kustomization.yaml:3 error invalid-value: app=My_App']);
  });
});
