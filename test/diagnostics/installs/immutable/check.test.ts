import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { checkImmutable, hasImmutableFields } from '../../../../src/diagnostics/installs/immutable/check';
import { isRecreated } from '../../../../src/diagnostics/installs/immutable/recreated';
import { customResourceSchema } from '../../../../src/model/target/openapi';
import { expectFix, expectProblems, findingsOf, objectOf } from '../../../support/screen';
import { DEFINITION } from './changes';

/** The rule for a cluster that holds `live`, with `applied` as its last-applied annotation. */
function holding(live, { applied = undefined, ...server } = {}) {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': applied && JSON.stringify(parse(applied)) };
  return (object) =>
    checkImmutable(object, { kind: object.kind, metadata: { annotations }, ...parse(live) }, 'prod', server);
}

const JOB = 'apiVersion: batch/v1\nkind: Job\n';
const running = (container) => `spec: {template: {spec: {containers: [{name: a, ${container}}]}}}`;
const messages = (rule, text, options = {}) => findingsOf(rule, {}, text, options).map(({ message }) => message);

test('restores a selector together with the label that it must match', () => {
  const fix = expectFix(
    holding('spec: {selector: {matchLabels: {app: web}}}'),
    {},
    {
      before: `
        apiVersion: apps/v1
        kind: Deployment
        spec:
          selector:
            matchLabels:
              app: shop
              #    ^^^^ immutable-field: app is web in prod (and 1 more difference), and a Deployment's selector cannot
              track: stable
          template:
            metadata:
              labels: {app: shop, track: stable}`,
      after: `
        apiVersion: apps/v1
        kind: Deployment
        spec:
          selector:
            matchLabels:
              app: web
          template:
            metadata:
              labels: {app: web, track: stable}`,
    },
  );
  expect(fix.safe).toBe(false);
});

test("says how to keep a StatefulSet's pods", () => {
  expectProblems(
    holding('spec: {serviceName: db, volumeClaimTemplates: [{spec: {resources: {requests: {storage: 1Gi}}}}]}'),
    {},
    `
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      serviceName: postgres
      #            ^^^^^^^^ immutable-field: spec.serviceName is db in prod, and a StatefulSet's serviceName cannot
      volumeClaimTemplates:
      - spec:
          resources:
            requests: {storage: 5Gi}
            #                   ^^^ immutable-field: Restore it, or delete the StatefulSet with --cascade=orphan`,
  );
});

test('a claim that was expanded in the cluster refuses the manifest that made it', () => {
  const sized = (size) => `spec: {resources: {requests: {storage: ${size}}}}`;
  const rule = holding(`${sized('5Gi')}\nstatus: {phase: Bound, capacity: {storage: 5Gi}}`, { applied: sized('1Gi') });
  expect(messages(rule, `apiVersion: v1\nkind: PersistentVolumeClaim\n${sized('1Gi')}`)).toEqual([
    expect.stringContaining('is 5Gi in prod, and a claim cannot shrink'),
  ]);
});

describe("apply's merge", () => {
  const live = running('image: a, workingDir: /w');

  test('removes a field only if it was last applied', () => {
    const text = JOB + running('image: a');
    expect(messages(holding(live), text)).toEqual([]);
    expect(messages(holding(live, { applied: running('image: a') }), text)).toEqual([]);
    expect(messages(holding(live, { applied: live }), text)).toEqual([expect.stringContaining('workingDir is /w')]);
  });

  test('does not count what admission rewrote the last time', () => {
    const rule = holding(running('image: mirror/a'), { applied: running('image: a') });
    expect(messages(rule, JOB + running('image: a'))).toEqual([]);
    expect(messages(rule, JOB + running('image: b'))).toHaveLength(1);
  });

  test('ignores an annotation that is no JSON', () => {
    const broken = `${live}\nmetadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "{"}}`;
    expect(messages(holding(broken), JOB + running('image: b'))).toHaveLength(1);
  });

  test('does not count a field that the server drops', () => {
    const text = `${JOB}spec: {managedBy: example.com/queue}`;
    expect(messages(holding(live, { minorVersion: 32 }), text)).toHaveLength(1);
    expect(messages(holding(live, { minorVersion: 31 }), text)).toEqual([]);
    expect(messages(holding(live), text)).toEqual([]);
    const schema = { properties: { spec: { properties: { template: {} } } } };
    expect(messages(holding(live, { minorVersion: 32, schema }), text)).toEqual([]);
  });

  test.each([
    'image: "{{ .Values.image }}"\n        workingDir: /w',
    'image: ${IMAGE}\n        workingDir: /w',
    '{{- include "container" . | nindent 8 }}',
    'image: a\n        {{- if .Values.other }}\n        workingDir: /x\n        {{- end }}',
    'image: 1\n        workingDir: [w]',
  ])('what is unknown is no change: %s', (lines) => {
    const text = `${JOB}spec:\n  template:\n    spec:\n      containers:\n      - name: a\n        ${lines}`;
    expect(messages(holding(live, { applied: live }), text, { template: true })).toEqual([]);
  });

  test('a patch is not judged', () => {
    expect(messages(holding(live), JOB + running('image: b'), { partial: true })).toEqual([]);
  });
});

describe('an object that is about to go', () => {
  test('is no obstacle once it is being deleted', () => {
    const rule = holding(`${running('image: a')}\nmetadata: {deletionTimestamp: "2025-01-01T00:00:00Z"}`);
    expect(messages(rule, JOB + running('image: b'))).toEqual([]);
  });

  test('is a warning while it waits for its time to live', () => {
    expectProblems(
      holding('spec: {ttlSecondsAfterFinished: 60, completions: 1}'),
      {},
      `
      apiVersion: batch/v1
      kind: Job
      spec: {completions: 2}
      #                   ^ immutable-field warning: deletes itself 60 seconds after it finishes`,
    );
  });
});

test.each([
  [JOB, running('env: [{name: DATABASE, value: VALUE}]')],
  [JOB, running('args: [--password, VALUE]')],
  [JOB, running('readinessProbe: {httpGet: {httpHeaders: [{name: X, value: VALUE}]}}')],
  ['apiVersion: v1\nkind: ConfigMap\n', 'immutable: true\ndata: {a: VALUE}'],
  ['apiVersion: storage.k8s.io/v1\nkind: StorageClass\n', 'parameters: {restuserkey: VALUE}'],
  ['apiVersion: apps/v1\nkind: Deployment\n', 'spec: {selector: {matchLabels: {token: VALUE}}}'],
])('shows no value that may be a secret: %s%s', (type, body) => {
  const findings = findingsOf(holding(body.replace('VALUE', 'hunter2')), {}, type + body.replace('VALUE', 'hunter3'));
  expect(findings).toHaveLength(1);
  expect(JSON.stringify(findings)).not.toContain('hunter');
});

test('reads only the objects that have something to compare', () => {
  const disk = { apiVersion: 'example.com/v1', kind: 'Disk' };
  const schema = customResourceSchema(DEFINITION.spec.versions[0].schema.openAPIV3Schema);
  expect(hasImmutableFields({ apiVersion: 'v1', kind: 'Service' })).toBe(true);
  expect(hasImmutableFields({ apiVersion: 'v1', kind: 'Secret' }, schema)).toBe(false);
  expect(hasImmutableFields({ apiVersion: 'serving.knative.dev/v1', kind: 'Service' })).toBe(false);
  expect(hasImmutableFields(disk, schema)).toBe(true);
  expect(hasImmutableFields(disk, customResourceSchema({ type: 'object' }))).toBe(false);
});

test.each([
  [true, 'generateName: migrate-'],
  [false, 'generateName: migrate-\n  name: migrate'],
  [true, 'annotations: {helm.sh/hook: pre-upgrade}'],
  [false, 'annotations: {helm.sh/resource-policy: keep}'],
  [true, 'annotations: {argocd.argoproj.io/sync-options: "Prune=false,Replace=true"}'],
  [false, 'annotations: {argocd.argoproj.io/sync-options: Replace=false}'],
  [true, 'labels: {kustomize.toolkit.fluxcd.io/force: Enabled}'],
  [false, 'annotations: {kustomize.toolkit.fluxcd.io/force: disabled}'],
  [true, 'annotations: {kapp.k14s.io/update-strategy: fallback-on-replace}'],
  [true, 'annotations: {kapp.k14s.io/versioned: ""}'],
  [true, 'annotations:\n    {{- toYaml .Values.annotations | nindent 4 }}'],
])('is recreated: %s for %s', (expected, metadata) => {
  expect(isRecreated(objectOf(`${JOB}metadata:\n  ${metadata}`, { template: true }))).toBe(expected);
});
