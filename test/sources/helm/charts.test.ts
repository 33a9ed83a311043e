import { expect, test } from 'vitest';
import { repository } from '../../support/repository';

const CHART = { 'shop/Chart.yaml': 'apiVersion: v2\nname: shop' };
const inChart = (text, path = 'shop/templates/a.yaml') => repository({ ...CHART, [path]: text }).squiggles(path);

const SERVICE = `
  {{- if .Values.enabled }}
  apiVersion: v1
  kind: Service
  metadata:
    name: "{{ .Release.Name }} web"
  spec:
    prots: []
    {{- toYaml .Values.service | nindent 2 }}
  {{- end }}`;

test('the literal text of a template is checked, inside a conditional too', async () => {
  expect(await inChart(SERVICE)).toEqual(['error unknown-field 7: prots']);
  expect(await inChart(SERVICE, 'shop/templates/web/a.yaml')).toEqual(['error unknown-field 7: prots']);
});

test('a quoted expression is no error outside a chart either, and the text around it is checked', async () => {
  const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: "{{ name }}"\nimmutable: "{{ frozen }}"\ndat: {}';
  expect(await repository({ 'a.yaml': text }).squiggles('a.yaml')).toEqual(['error unknown-field 6: dat']);
});

test('a file is a template in a chart, or under the helm language', async () => {
  const text = 'apiVersion: v1\nkind: Namespace\nmetadata:\n  name: "{{ print "a" }}"';
  const repo = repository({ 'templates/a.yaml': text });
  expect(await repo.squiggles('templates/a.yaml')).toEqual([expect.stringContaining('yaml-syntax 4')]);
  expect(await repo.squiggles('templates/a.yaml', { template: true })).toEqual([]);
  repo.write('Chart.yaml', 'name: shop');
  expect(await repo.squiggles('templates/a.yaml')).toEqual([]);
});

test.each(['shop/values.yaml', 'shop/values-prod.yaml', 'shop/ci/large.yaml'])('%s gets nothing', async (path) => {
  expect(await inChart('apiVersion: apps/v1\nkind: Deployment\nreplicaCount: 2', path)).toEqual([]);
});

test('a file that only other templates include need not be whole', async () => {
  const text = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {replica: 2}';
  expect(await inChart(text, 'shop/templates/_base.yaml')).toEqual(['error unknown-field 4: replica']);
});

test('each branch of an apiVersion is checked, and a field for the other version is no error', async () => {
  expect(
    await inChart(`
      {{- if .Values.modern }}
      apiVersion: networking.k8s.io/v1
      {{- else }}
      apiVersion: extensions/v1beta1
      {{- end }}
      kind: Ingress
      metadata: {name: a}
      spec:
        rule: []
        {{- if not .Values.modern }}
        backend: {serviceName: a, servicePort: 80}
        {{- else }}
        defaultBackend: {service: {name: a, port: {number: 80}}}
        {{- end }}`),
  ).toEqual(['warning kind-not-served 4: extensions/v1beta1', 'error unknown-field 9: rule']);
});

test('a field for another version of Kubernetes is no error', async () => {
  expect(
    await inChart(`
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: a}
      {{- if semverCompare ">=1.99" .Capabilities.KubeVersion.Version }}
      future: true
      {{- else }}
      past: true
      {{- end }}
      {{- if .Values.frozen }}
      imutable: true
      {{- end }}`),
  ).toEqual(['error unknown-field 10: imutable']);
});

test('a kind that an expression chooses is checked as each kind that it could be', async () => {
  expect(
    await inChart(`
      apiVersion: apps/v1
      kind: {{ .Values.kind }}
      metadata: {name: a}
      spec:
        serviceName: a
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: a, image: a, comand: [a]}]`),
  ).toEqual(['error unknown-field 10: comand']);
});

test('under an apiVersion that an expression chooses, only a misspelt key is reported', async () => {
  expect(await inChart('apiVersion: {{ include "ingress" . }}\nkind: Ingress\nspec: {backend: {}, ruls: []}')).toEqual([
    'warning unknown-field 3: ruls',
  ]);
});

test('so it is in a branch that may be meant for another version', async () => {
  expect(
    await inChart(`
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: a}
      {{- if .Capabilities.APIVersions.Has "v2" }}
      imutable: true
      BinaryData: {}
      {{- end }}`),
  ).toEqual(['warning unknown-field 5: imutable']);
});

test('each of the objects that a conditional chooses from is checked as its own kind', async () => {
  expect(
    await inChart(`
      {{- if .Values.ingress }}
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: a}
      spec: {rules: [{host: a}], tsl: []}
      {{- else if .Values.route }}
      apiVersion: route.openshift.io/v1
      kind: Route
      metadata: {name: a}
      spec: {to: {name: a}}
      {{- else }}
      apiVersion: v1
      kind: Service
      metadata: {name: a}
      spec: {ports: [{port: 80}], rules: [a]}
      {{- end }}`),
  ).toEqual(['error unknown-field 5: tsl', 'error unknown-field 15: rules']);
});

test('an object in a named template is checked, as a part of one', async () => {
  expect(
    await inChart(`
      {{- define "shop.labels" }}
      app: shop
      {{- end }}
      {{- define "shop.deployment" }}
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec: {replica: 2}
      {{- end }}`),
  ).toEqual(['error unknown-field 8: replica']);
});

test.each(['{{ print "---" }}', '{{ if .Values.more }}---{{ end }}'])('%s starts a document', async (separator) => {
  const object = (kind) => `apiVersion: v1\nkind: ${kind}\nmetadata: {name: a}\ndat: {}\n`;
  expect(await inChart(`${object('Secret')}${separator}\n${object('ConfigMap')}`)).toEqual([
    'error unknown-field 4: dat',
    'error unknown-field 9: dat',
  ]);
});
