import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { CHART } from '../../support/renderers';
import { overlay, project, shopChart } from './project';

const configMap = (value) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: ${value}\n`;

describeWith('helm')('what a chart gets only when it is installed', () => {
  test.each([
    ['the YAML', ['tag: "1.0"', 'tag: ""'], 'values.yaml:2 warning render-failed: ""'],
    ['an object', ['port: 80', 'port:'], 'values.yaml:3 warning missing-field: port'],
  ])('is a warning on the empty default that spoils %s, and an error once values are named', async (_, edit, seen) => {
    const chart = project(shopChart({ 'values.yaml': edit }));
    expect((await chart.check()).squiggles).toEqual([seen]);
    expect((await chart.check('--set', 'replicas=2')).squiggles).toEqual([seen.replace('warning', 'error')]);
  });

  test('does not excuse a template that only fails while a value is empty', async () => {
    const template = `{{- if not .Values.existing }}\n${configMap('b: c')}{{- end }}\n# {{ .Values.existing }}\n`;
    const chart = project(
      shopChart({ 'values.yaml': ['port: 80', 'port: 80\nexisting: ""'], 'templates/a.yaml': template }),
    );
    expect((await chart.check()).findings).toMatchObject([{ file: 'templates/a.yaml', severity: 'error' }]);
  });

  test('is a warning where a lookup would find it', async () => {
    const template = `{{- $old := lookup "v1" "ConfigMap" "a" "b" }}\n${configMap('{{ $old.data.a }}')}`;
    const { findings } = await project(shopChart({ 'templates/a.yaml': template })).check();
    expect(findings).toMatchObject([{ severity: 'warning', message: expect.stringContaining('lookup finds nothing') }]);
  });

  test('is a warning where a chart that depends on this one may supply it', async () => {
    const shop = shopChart({ 'templates/a.yaml': configMap('{{ .Values.global.region }}') }, 'shop/');
    const parent = `${CHART}\ndependencies:\n  - {name: shop, version: 1.0.0, repository: "file://../shop/"}\n`;
    expect((await project(shop).check()).findings).toMatchObject([{ severity: 'error' }]);
    expect((await project({ ...shop, 'all/Chart.yaml': parent }).check()).findings).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('It is a dependency of all') },
    ]);
  });

  test('takes a reference to a vault as unknown, and a locked git-crypt file as unchecked', async () => {
    const { findings, unrendered } = await project(
      shopChart({ 'values-a.yaml': 'port: ref+vault://shop/port\n', 'values-b.yaml': '\0GITCRYPT\0\u0001: [' }),
    ).check();
    expect(findings).toEqual([]);
    expect(JSON.stringify(unrendered)).toContain('values-b.yaml is encrypted');
  });

  test('reads values from a pipe', async () => {
    const chart = project(shopChart({}, 'shop/'));
    execFileSync('mkfifo', [join(chart.cwd, 'values.pipe')]);
    spawn('sh', ['-c', 'echo "replicas: two" > values.pipe'], { cwd: chart.cwd });
    expect((await chart.run('shop', '-f', 'values.pipe')).stdout).toContain('replicas must be an integer');
  });

  test('says that no rendering uses a file that has the keys of its values', async () => {
    const chart = project(shopChart({ 'env/prod.yaml': 'replicas: two\n', 'files/app.yaml': 'level: debug\n' }));
    const said = JSON.stringify((await chart.check()).unrendered);
    expect(said).toContain('No rendering uses env/prod.yaml');
    expect(said).not.toContain('app.yaml');
  });
});

describeWith('helm')('passwords among values', () => {
  test.each([
    ['a misspelt key', 'pasword: hunter22', 'value-unused'],
    ['a short key', 'adminPass: hunter22', 'value-unused'],
    ['a misspelt field of a variable', 'env: [{name: API_TOKEN, vaule: hunter22}]', 'unknown-field'],
    ['what reads as an alias once printed', 'password: "*hunter22"', 'render-failed'],
  ])('are not shown under %s', async (_, values, code) => {
    const edits = code === 'render-failed' ? { 'templates/a.yaml': configMap('{{ .Values.password }}') } : {};
    const { stdout } = await project(shopChart({ 'values-prod.yaml': `${values}\n`, ...edits })).run();
    expect(stdout).toContain(`[${code}]`);
    expect(stdout).not.toContain('hunter22');
  });

  test('are not shown from a patch that kustomize cannot read', async () => {
    const patch = JSON.stringify('kind: Secret\nmetadata:\n name: db\n  stringData: {db: hunter22}');
    const { findings } = await project(overlay(`patches:\n  - patch: ${patch}`)).check();
    expect(findings).toMatchObject([{ code: 'render-failed', message: expect.not.stringContaining('hunter22') }]);
  });

  test('are not shown from a --set that helm cannot read, which fails the check', async () => {
    const { stdout, stderr, status } = await project(shopChart()).run('--set', 'password=a,hunter22');
    expect([status, `${stdout}${stderr}`.includes('hunter22')]).toEqual([1, false]);
  });
});
