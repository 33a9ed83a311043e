import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { BASE, overlay, project } from './project';

const TOP = 'prod/kustomization.yaml';
const squigglesOf = async (files, ...args) => (await project(files).check(...args)).squiggles;
const inBase = (before, after) => ({ 'base/web.yaml': BASE['base/web.yaml'].replace(before, after) });
const patch = (container) => ({
  'prod/patch.yaml': `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n    spec:\n      containers:\n        - ${container}\n`,
});
const PATCHED = 'namePrefix: prod-\npatches: [{path: patch.yaml}]';
const operation = (text) => `patches:\n  - target: {kind: Deployment}\n    patch: |-\n      - ${text}`;

describeWith('helm')('an overlay', () => {
  test.each([
    ['namespace: Shop_1', '2 error invalid-value: Shop_1'],
    ['namePrefix: Prod_', '2 error invalid-value: Prod_'],
    ['labels:\n  - pairs: {team: a b}\n    includeSelectors: true', '3 error invalid-value: a b'],
    ['replicas: [{name: web, count: -1}]', '2 error invalid-value: -1'],
    ['configMapGenerator:\n  - name: Settings_\n    literals: [a=b]', '3 error invalid-value: Settings_'],
    [operation('{op: add, path: /spec/replicas, value: two}'), '5 error wrong-type: two'],
    [operation('{op: add, path: /spec/replcas, value: 2}'), '5 error unknown-field: /spec/replcas'],
    [
      operation('{op: add, path: /spec/template/spec/containers/-, value: {name: a, image: a, tty: 1}}'),
      '5 error wrong-type: 1',
    ],
    [operation('{op: replace, path: /spec/absent/a, value: 2}'), '5 error render-failed: /spec/absent/a'],
    ['replicas: [{name: wbe, count: 1}]', '2 error render-failed: wbe'],
    ['configMapGenerator: [{name: absent, behavior: merge}]', '2 error render-failed: absent'],
    [
      'replacements: [{source: {kind: Deploy, name: web}, targets: [{select: {name: web}}]}]',
      '2 error render-failed: Deploy',
    ],
    ['replacements: [{source: {knd: Deployment}}]', '2 error unknown-field: knd'],
    ['components: [../absent]', '2 error render-failed: ../absent'],
    ['namePrefx: a', '2 error unknown-field: namePrefx'],
    ['images: [{name: nginx, newTag: 1.28}]', '2 error wrong-type: 1.28'],
    ['images: [', '2 error yaml-syntax: ['],
    ['commonLabels: {a: b}', '2 info api-deprecated: commonLabels'],
    ['images: [{name: ngnix, newTag: a}]', '2 warning patch-unused: ngnix'],
    [operation('{op: remove, path: /spec}').replace('Deployment', 'Deploymnet'), '3 warning patch-unused: Deploymnet'],
  ])('has its finding on its own line in %j', async (lines, squiggle) => {
    expect(await squigglesOf(overlay(lines))).toEqual([`${TOP}:${squiggle}`]);
  });

  test.each([
    'NamePrefix: a-',
    'images: [{name: nginx, newName: proxy}, {name: proxy, newTag: a}]',
    'labels: [{pairs: {a: b}}]\npatches:\n  - target: {name: w.*, labelSelector: "!tier"}\n    patch: "- {op: add, path: /spec/paused, value: true}"',
  ])('has none in %j', async (lines) => {
    expect(await squigglesOf(overlay(lines))).toEqual([]);
  });

  test.each([
    ['{name: web, imagePullPolicy: always}', 'prod/patch.yaml:8 error invalid-value: always'],
    ['{name: web, comand: [a]}', 'prod/patch.yaml:8 error unknown-field: comand'],
    ['{name: wbe, tty: true}', 'prod/patch.yaml:8 error missing-field: name'],
    ['{name: web, image: "nginx:1.27"}', `${TOP}:3 warning patch-unused: path`],
  ])('has the finding of the patch %s', async (container, squiggle) => {
    expect(await squigglesOf(overlay(PATCHED, patch(container)))).toEqual([squiggle]);
  });

  test('warns of an item that kustomize drops from a patch, and blames a patch for an object that is not there', async () => {
    const dropped = patch('name: web\n          env: [{nme: A, value: b}, {name: B, value: c}]');
    expect(await squigglesOf(overlay(PATCHED, dropped))).toEqual([
      expect.stringMatching(/^prod\/patch.yaml:9 \w+ unknown-field: nme$/),
    ]);
    const stray = { 'prod/patch.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: wbe}\n' };
    const { squiggles, findings } = await project(overlay(PATCHED, stray)).check();
    expect(squiggles).toEqual(['prod/patch.yaml:3 error render-failed: wbe']);
    expect(findings[0].message).toContain('this patch is for Deployment wbe, which is not among the resources');
  });

  test('has one finding in a base that several overlays use, also when only an overlay is checked', async () => {
    const files = overlay(PATCHED, {
      ...patch('{name: side, image: a}'),
      ...inBase('image:', 'tty: 1\n          image:'),
      'dev/kustomization.yaml': 'resources: [../base]\n',
    });
    for (const path of ['.', 'prod', 'base', 'base/web.yaml']) {
      expect(await squigglesOf(files, path)).toEqual(['base/web.yaml:14 error wrong-type: 1']);
    }
    expect((await project(files).check('prod')).findings).toMatchObject([
      { rendering: { kustomization: 'prod' }, object: { name: 'prod-web' } },
    ]);
  });

  test('decides for a base, a patch or a component that is checked alone', async () => {
    const files = {
      ...BASE,
      ...inBase('image: nginx:1.27', 'tty: true'),
      'image/kustomization.yaml':
        'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: patch.yaml}]\n',
      'image/patch.yaml': patch('{name: web, image: a, imagePullPolicy: never}')['prod/patch.yaml'],
      [TOP]: 'resources: [../base]\ncomponents: [../image]\n',
    };
    expect(await squigglesOf(files, 'base')).toEqual([]);
    expect(await squigglesOf(files, 'image/patch.yaml')).toEqual(['image/patch.yaml:8 error invalid-value: never']);
  });

  test('that does not build is named when its base is checked alone', async () => {
    expect(await project(overlay('namePrefx: a')).check('base')).toMatchObject({
      findings: [],
      unrendered: [expect.stringContaining('prod does not build')],
    });
  });

  test('reads YAML as kustomize does, not as kubectl', async () => {
    expect(await squigglesOf(overlay('', inBase('image:', 'env: [{name: A, value: yes}]\n          image:')))).toEqual(
      [],
    );
    const { findings } = await project(overlay('', inBase('image:', 'tty: yes\n          image:'))).check();
    expect(findings).toMatchObject([
      { line: 14, severity: 'error', message: expect.stringContaining('yes is a string: write true') },
    ]);
    expect(await squigglesOf(overlay('', inBase('image:', 'name: a\n          image:')))).toEqual([
      'base/web.yaml:13 error duplicate-key: name',
    ]);
  });

  test('is fixed in an inline patch, and not where kustomize has no quarrel', async () => {
    const lines = operation(
      'op: add\n        path: /spec/template/spec/containers/0/env\n        value: [{name: A, value: 80}]',
    );
    const base = inBase('name: web\n', 'name: web\n  annotations: {scrape: true}\n');
    const shop = project(overlay(lines, base));
    expect((await shop.check('--fix')).squiggles).toEqual([]);
    expect(shop.read(TOP)).toBe(`resources: [../base]\n${lines.replace('80', '"80"')}\n`);
    expect(shop.read('base/web.yaml')).toBe(base['base/web.yaml']);
  });

  test('has its finding on a var that refers to nothing', async () => {
    const files = overlay('vars: [{name: HOST, objref: {apiVersion: apps/v1, kind: Deployment, name: wbe}}]');
    expect(await squigglesOf(files)).toContain(`${TOP}:2 error render-failed: HOST`);
  });

  test('that includes itself has an error, not a hang', async () => {
    const { status } = await project(overlay('', { 'base/kustomization.yaml': 'resources: [../prod]\n' })).check();
    expect(status).toBe(1);
  });

  test("shows no literal of a Secret's generator", async () => {
    const { status, stdout } = await project(overlay('secretGenerator: [{name: a, literals: [x5550123]}]')).run();
    expect([status, stdout]).toEqual([1, expect.not.stringContaining('5550123')]);
  });
});
