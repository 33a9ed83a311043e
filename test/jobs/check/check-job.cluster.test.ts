import { beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { openWindow, resourceOf } from '../../support/catalog';
import { describeWith, useControlPlane } from '../../support/cluster';
import { useFaultProxy } from '../../support/servers/fault-proxy';
import { definitionOf } from '../../support/repository';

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

    async function findingsBeside(file, versions, spec = undefined) {
      const files = { [file]: stringify(definitionOf('Widget', versions)), 'a.yaml': resourceOf('Widget', 'v1', spec) };
      const findings = await open(files).findings('a.yaml');
      return findings.map(({ severity, code, message }) => `${severity} ${code}: ${message}`);
    }

    test('says that Helm leaves the CRDs in crds/ as they are', async () => {
      const spec = { colour: { type: 'string' } };
      expect(await findingsBeside('shop/crds/widget.yaml', { v1: { spec } }, '{colour: red}')).toEqual([
        expect.stringMatching(/^warning unknown-field: .* shop\/crds\/widget.yaml .* older.* Helm does not upgrade/),
      ]);
    });

    test('is quiet where it is the same as the cluster has', async () => {
      expect(await findingsBeside('crd.yaml', { v1: {} })).toEqual([]);
    });

    test('warns of what it refuses and the cluster takes', async () => {
      expect(await findingsBeside('crd.yaml', { v1: { spec: { size: { type: 'integer', minimum: 2 } } } })).toEqual([
        expect.stringMatching(/^warning invalid-value: size must be at least 2. The CRD in crd.yaml says so/),
      ]);
    });

    test('leaves an error where both refuse, each for its own reason', async () => {
      const spec = { colour: { type: 'string' } };
      expect(await findingsBeside('crd.yaml', { v1: { spec } }, '{colour: 5}')).toEqual([
        expect.stringMatching(/^error unknown-field/),
      ]);
    });

    test('warns of a version that it no longer serves', async () => {
      expect(await findingsBeside('crd.yaml', { v2: {} })).toEqual([
        'warning api-deprecated: The cluster serves Widget as example.com/v1, but the CRD in crd.yaml does not.',
      ]);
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
});
