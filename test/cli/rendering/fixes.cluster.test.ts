import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { dedent } from '../../support/screen';
import { overlay, project, shopChart } from './project';

const CONFIG = dedent(`
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: settings
  data:
    {{- toYaml .Values.config | nindent 2 }}`);

const AUTOSCALER = dedent(`
  apiVersion: autoscaling/v2beta2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    maxReplicas: 3`);

const withAutoscaler = (lines, files = {}) =>
  overlay(lines, {
    'base/kustomization.yaml': 'resources: [web.yaml, hpa.yaml]\n',
    'base/hpa.yaml': AUTOSCALER,
    ...files,
  });

describeWith('helm')('--fix on what is rendered', () => {
  test.each([
    ['an object', '{{- if .Values.config.PUBLIC }}\napiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n{{- end }}'],
    [
      'a field',
      'apiVersion: v1\nkind: Namespace\nmetadata: {name: {{ if .Values.config.PUBLIC }}a{{ else }}b{{ end }}}',
    ],
  ])('leaves a false that, once quoted, would switch on %s', async (_, template) => {
    const values = 'config: {PUBLIC: false}\n';
    const chart = project(
      shopChart({ 'values-prod.yaml': values, 'templates/config.yaml': CONFIG, 'templates/public.yaml': template }),
    );
    const { stderr } = await chart.run('--fix');
    expect(chart.read('values-prod.yaml')).toBe(values);
    expect(stderr).toContain('Not fixed: 1 finding');
  });

  test('is not held up by checksums and random values', async () => {
    const other = dedent(`
      apiVersion: v1
      kind: Namespace
      metadata:
        name: a
        annotations:
          checksum: {{ toJson .Values.config | sha256sum | quote }}
          roll: {{ randAlpha 12 | quote }}`);
    const chart = project(
      shopChart({ 'values-prod.yaml': 'config: {A: 1}\n', 'templates/config.yaml': CONFIG, 'templates/o.yaml': other }),
    );
    await chart.run('--fix');
    expect(chart.read('values-prod.yaml')).toBe('config: {A: "1"}\n');
  });

  test('moves a base to a served version', async () => {
    const files = project(withAutoscaler('namePrefix: prod-'));
    await files.run('--fix');
    expect(files.read('base/hpa.yaml')).toContain('apiVersion: autoscaling/v2\n');
  });

  test.each([
    ['its own apiVersion', 'patches: [{path: more.yaml}]', { 'prod/more.yaml': AUTOSCALER.replace('3', '30') }],
    [
      'a target',
      `patches: [{target: {version: v2beta2}, patch: '[{"op": "replace", "path": "/spec/maxReplicas", "value": 30}]'}]`,
      {},
    ],
  ])('does not move a base away from a patch that selects it by %s', async (_, lines, patch) => {
    const files = project(withAutoscaler(lines, patch));
    const { stderr } = await files.run('--fix');
    expect(files.read('base/hpa.yaml')).toBe(AUTOSCALER);
    expect(stderr).toContain('Not fixed');
  });
});
