import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { project, shopChart } from './project';

const PROD = 'values-prod.yaml';
const check = (edits, ...args) => project(shopChart(edits)).check(...args);

describeWith('helm')('a slip that Helm takes without complaint', () => {
  test.each([
    ['1.10', '1.1'],
    ['2.0', '2'],
    ['20240101', '2.0240101e+07'],
  ])('the image tag %s, which is read as a number', async (tag, printed) => {
    const { squiggles, findings } = await check({ [PROD]: `image:\n  tag: ${tag}\n` });
    expect(squiggles).toEqual([`${PROD}:2 warning wrong-type: ${tag}`]);
    expect(findings).toMatchObject([
      { message: expect.stringContaining(`the tag ${printed}.`), fixes: [{ title: 'Quote the value' }] },
    ]);
  });

  test.each(['1.27', '16', '"1.10"'])('is not the image tag %s, which is printed as it is written', async (tag) => {
    expect((await check({ [PROD]: `image:\n  tag: ${tag}\n` })).squiggles).toEqual([]);
  });

  test('a key that is written twice, once for all the renderings', async () => {
    const { squiggles } = await check({
      'values.yaml': ['port: 80', 'port: 81\nport: 80\nreplicas: 1'],
      [PROD]: 'image:\n  tag: v2\nreplicas: 2\nimage:\n  pullPolicy: Never\n',
    });
    expect(squiggles).toEqual([`${PROD}:1 warning duplicate-key: image`, 'values.yaml:3 warning duplicate-key: port']);
  });
});

describeWith('helm')('a slip that Helm words badly', () => {
  test('indent for nindent stands on the include, and not in the named template', async () => {
    const action = '{{- include "shop.labels" . | indent 4 }}';
    const { squiggles, findings } = await check({
      'templates/_labels.tpl': '{{- define "shop.labels" -}}\napp: shop\nteam: a\n{{- end }}\n',
      'templates/service.yaml': ['selector: {app: shop}', `selector:\n    ${action}`],
    });
    expect(squiggles).toEqual([`templates/service.yaml:9 error render-failed: ${action}`]);
    expect(findings[0].message).toContain('write nindent');
  });

  test('a missing end is named', async () => {
    const { findings } = await check({ 'templates/ingress.yaml': ['{{- end }}', ''] });
    expect(findings).toMatchObject([{ message: expect.stringContaining('has no {{ end }}') }]);
  });

  test('a list of strings where the template reads maps', async () => {
    const { squiggles, findings } = await check({
      'templates/service.yaml': ['spec:', '{{- range .Values.hosts }}\n# {{ .host }}\n{{- end }}\nspec:'],
      [PROD]: 'hosts: [a.example.com]\n',
    });
    expect([squiggles.length, findings[0].file]).toEqual([1, PROD]);
    expect(findings[0].message).toContain('reads .host of a value that is not a map');
  });
});
