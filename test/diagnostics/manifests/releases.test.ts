import { expect, test } from 'vitest';
import { SavedCatalog } from '../../../src/cluster/targets/saved-catalog';
import { FLOW_SCHEMA, pod, widget } from '../../cli/check/manifests';
import { definitionOf, repository } from '../../support/repository';

const of = (apiVersion, kind, rest = '') => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: a}\n${rest}`;
const MANIFESTS = {
  'flowcontrol v1beta3': FLOW_SCHEMA,
  'flowcontrol v1': FLOW_SCHEMA.replace('beta3', ''),
  'flowcontrol v1beta2': FLOW_SCHEMA.replace('beta3', 'beta2'),
  'flowcontrol v1beta1': FLOW_SCHEMA.replace('beta3', 'beta1'),
  'an old Ingress': of('extensions/v1beta1', 'Ingress'),
  'a kind of 1.33': of('networking.k8s.io/v1', 'ServiceCIDR', 'spec: {cidrs: [10.0.0.0/24]}'),
  'a misspelt kind': of('v1', 'ConfigMapp'),
  'a field of 1.26': pod('schedulingGates: [{name: a}]'),
  'a field of 1.34': pod('hostnameOverride: a'),
  'a field of 1.35': of('storage.k8s.io/v1', 'CSIDriver', 'spec: {serviceAccountTokenInSecrets: true}'),
  'a value of 1.35': pod('tolerations: [{key: a, operator: Gt, value: "9"}]'),
  'a field that is gone': of('v1', 'Service', 'spec: {ports: [{port: 80}], topologyKeys: [a]}'),
  'a misspelt field': pod('hostNetwrok: true'),
  'a wrong value': pod('tolerations: [{key: a, operator: Greater}]'),
  'a wrong type': pod('hostNetwork: "yes"'),
  'a custom kind': widget(),
  'a StatefulSet without containers': of(
    'apps/v1',
    'StatefulSet',
    'spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {}}}',
  ),
  'a misspelt sidecar': pod('initContainers: [{name: b, image: b, restartPolicy: always}]'),
};

async function verdictOn(files, version?: string) {
  const catalog = version && SavedCatalog.ofRelease(version);
  const findings = await repository(files, catalog ? { catalog } : {}).findings('a.yaml');
  return findings.map(({ severity, code }) => `${severity} ${code}`).join();
}

test.each([
  ['1.31', 'flowcontrol v1beta3', 'warning api-deprecated'],
  ['v1.32.7', 'flowcontrol v1beta3', 'error kind-not-served'],
  ['1.25', 'flowcontrol v1beta3', 'error kind-not-served'],
  ['1.32', 'a kind of 1.33', 'error kind-not-served'],
  ['1.33', 'a kind of 1.33', ''],
  ['1.33', 'a field of 1.34', 'error unknown-field'],
  ['1.34', 'a field of 1.34', ''],
  ['1.34', 'a field of 1.35', 'error unknown-field'],
  ['1.34', 'a value of 1.35', 'error invalid-value'],
  ['1.34', 'a custom kind', ''],
  ['1.33', 'a StatefulSet without containers', 'warning missing-field'],
  ['1.34', 'a StatefulSet without containers', 'error missing-field'],
  ['1.33', 'a misspelt sidecar', 'error invalid-value'],
  ['1.34', 'a misspelt sidecar', 'warning invalid-value'],
  // Between two bundled releases.
  ['1.27', 'flowcontrol v1beta1', 'error kind-not-served'],
  ['1.27', 'flowcontrol v1beta2', 'warning api-deprecated'],
  ['1.27', 'flowcontrol v1beta3', ''],
  ['1.27', 'flowcontrol v1', 'warning kind-not-served'],
  ['1.27', 'a kind of 1.33', 'error kind-not-served'],
  ['1.27', 'a field of 1.26', 'warning unknown-field'],
  ['1.27', 'a field of 1.34', 'error unknown-field'],
  ['1.27', 'a wrong value', 'error invalid-value'],
  // Before the first, and after the last.
  ['1.21', 'an old Ingress', 'warning api-deprecated'],
  ['1.22', 'an old Ingress', 'error kind-not-served'],
  ['1.21', 'a field that is gone', 'warning unknown-field'],
  ['1.36', 'flowcontrol v1beta3', 'error kind-not-served'],
  ['1.36', 'a misspelt kind', 'warning kind-not-served'],
  ['1.36', 'a misspelt field', 'warning unknown-field'],
  ['1.36', 'a value of 1.35', 'warning invalid-value'],
  ['1.36', 'a wrong type', 'error wrong-type'],
  // With no version at all.
  [undefined, 'a field of 1.35', 'warning unknown-field'],
  [undefined, 'a value of 1.35', 'warning invalid-value'],
  [undefined, 'a field that is gone', 'error unknown-field'],
  [undefined, 'a misspelt field', 'error unknown-field'],
  [undefined, 'a wrong value', 'error invalid-value'],
])('on %s, %s gives "%s"', async (version, name, verdict) => {
  expect(await verdictOn({ 'a.yaml': MANIFESTS[name] }, version)).toBe(verdict);
});

test("a workspace's CRD is as sure on a release that is not bundled", async () => {
  const files = { 'a.yaml': widget('a', '{sise: 1}'), 'crd.json': JSON.stringify(definitionOf('Widget', { v1: {} })) };
  expect(await verdictOn(files, '1.36')).toBe('error unknown-field');
});

test.each([
  ['1.19', 'batch/v1beta1'],
  ['1.21', 'batch/v1'],
])('on %s, --fix leaves a CronJob at %s', async (version, apiVersion) => {
  const job = '{spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: b}]}}}}';
  const files = { 'a.yaml': of('batch/v1beta1', 'CronJob', `spec: {schedule: "@daily", jobTemplate: ${job}}`) };
  const fixed = await repository(files, { catalog: SavedCatalog.ofRelease(version) as never }).fixed('a.yaml');
  expect(fixed).toContain(`apiVersion: ${apiVersion}\n`);
});
