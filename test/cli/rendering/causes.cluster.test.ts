import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { BASE, overlay, project, shopChart } from './project';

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
});

describeWith('helm')('a finding in a chart', () => {
  test('stands on its own item, among many that are alike', async () => {
    const items = Array.from({ length: 30 }, (_, at) => `  - {name: V${at}, value: true}\n`);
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
