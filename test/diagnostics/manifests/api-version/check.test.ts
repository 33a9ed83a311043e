import { describe, expect, test } from 'vitest';
import { checkApiVersion } from '../../../../src/diagnostics/manifests/api-version/check';
import { findingOf } from '../../../../src/model/findings/placing';
import { acrossBranches } from '../../../../src/sources/helm/text/branches';
import { expectFix, expectProblems, objectOf, targetOf } from '../../../support/screen';

const KINDS = [
  'v1 Service',
  'apps/v1 Deployment',
  'batch/v1 CronJob',
  'networking.k8s.io/v1 NetworkPolicy',
  'rbac.authorization.k8s.io/v1 Role',
  'kubeflow.org/v1 TFJob',
  'cert-manager.io/v1 Certificate',
];
const CACHE = { source: 'cache', context: 'prod', ageMs: 3 * 3_600_000 };
const BUNDLED = { source: 'bundled', version: '1.34' };

const definitionOf = (group, kind, versions) => ({
  group,
  kind,
  file: 'crds/jobs.yaml',
  versions: Object.entries(versions).map(([name, served]) => ({ name, served })),
});

/** The verdict on `apiVersion kind`, with a `!` before each fix that may be applied in bulk. */
function verdictOn(type, facts = {}) {
  const [apiVersion, kind] = type.split(' ');
  const manifest = objectOf(`apiVersion: ${apiVersion}\nkind: ${kind}`);
  return checkApiVersion(manifest, targetOf({ kinds: KINDS, ...facts })).flatMap(
    ({ severity, message, fixes = [] }) => [
      `${severity}: ${message}`,
      ...fixes.map(({ title, safe }) => (safe ? `! ${title}` : title)),
    ],
  );
}

test('offers the served version', () => {
  expectFix(checkApiVersion, targetOf({ kinds: KINDS }), {
    before: `
      apiVersion: 'kubeflow.org/v1beta1' # pinned
      #           ^^^^^^^^^^^^^^^^^^^^^^ kind-not-served: prod serves TFJob as kubeflow.org/v1, not v1beta1.
      kind: TFJob`,
    after: `
      apiVersion: 'kubeflow.org/v1' # pinned
      kind: TFJob`,
  });
});

test('offers the kind that was meant', () => {
  const fix = expectFix(checkApiVersion, targetOf({ kinds: KINDS }), {
    before: `
      apiVersion: apps/v1
      kind: Deploymnet
      #     ^^^^^^^^^^ kind-not-served: Did you mean Deployment?`,
    after: `
      apiVersion: apps/v1
      kind: Deployment`,
  });
  expect(fix.safe).toBe(false);
});

describe('tells the causes apart', () => {
  test.each([
    ['extensions/v1beta1 NetworkPolicy', 'moved to another group', '! Switch apiVersion to networking.k8s.io/v1'],
    ['v1 Deployment', 'Deployment is in another group', '! Switch apiVersion to apps/v1'],
    ['core/v1 Service', 'Service is in another group', 'Switch apiVersion to v1'],
    ['certmanager.k8s.io/v1alpha1 Certificate', 'in another group', 'Switch apiVersion to cert-manager.io/v1'],
    ['app/v1 Deployment', 'Did you mean apps/v1?', 'Switch apiVersion to apps/v1'],
    ['kubefow.org/v1 TFJob', 'Did you mean kubeflow.org/v1?', 'Switch apiVersion to kubeflow.org/v1'],
    ['kubeflow.org/v1 TfJob', 'Did you mean TFJob?', 'Change kind to TFJob'],
    ['kubeflow.org/v2beta1 TFJob', 'not v2beta1', 'Switch apiVersion to kubeflow.org/v1'],
    ['batch/v2alpha1 CronJob', 'Kubernetes 1.21 removed', expect.stringMatching(/^! .* batch\/v1 \(successfulJobs/)],
    ['kubeflow.org/v1 Notebook', 'its CRD is not installed'],
    ['serving.knative.dev/v1 Service', 'its CRD is not installed'],
    ['policy/v1beta1 PodSecurityPolicy', 'no successor. Label the namespace'],
    ['resource.k8s.io/v1 DeviceClass', 'a feature gate'],
  ])('%s', (type, message, ...fixes) => {
    expect(verdictOn(type)).toEqual([expect.stringMatching(/^error: .*prod/), ...fixes]);
    expect(verdictOn(type)[0]).toContain(message);
  });

  test('a version that the CRD has turned off', () => {
    const definitions = [definitionOf('kubeflow.org', 'TFJob', { v1: true, v1beta1: false })];
    expect(verdictOn('kubeflow.org/v1beta1 TFJob', { definitions })).toEqual([
      'error: prod serves TFJob as kubeflow.org/v1, not v1beta1. Its CRD lists v1beta1 with served: false.',
      '! Switch apiVersion to kubeflow.org/v1',
    ]);
  });

  test('a CRD that discovery does not show yet', () => {
    const definitions = [definitionOf('kubeflow.org', 'Notebook', { v1: true })];
    expect(verdictOn('kubeflow.org/v1 Notebook', { definitions })).toEqual([expect.stringMatching(/^warning: .* yet/)]);
  });
});

test('prefers a version that is neither older nor deprecated', () => {
  const kinds = ['a.io/v1 Job', 'a.io/v2beta2 Job', 'a.io/v2 Job'];
  expect(verdictOn('a.io/v2beta1 Job', { kinds, deprecations: { 'a.io/v2beta2 Job': 'Old.' } }).slice(1)).toEqual([
    '! Switch apiVersion to a.io/v2',
    'Switch apiVersion to a.io/v2beta2',
    'Switch apiVersion to a.io/v1',
  ]);
});

describe('unknown is not absent', () => {
  test('a served kind, a group whose discovery failed and an unknown cluster get nothing', () => {
    expect(verdictOn('kubeflow.org/v1 TFJob')).toEqual([]);
    expect(verdictOn('metrics.k8s.io/v1 PodMetrics', { unknown: ['metrics.k8s.io/v1beta1'] })).toEqual([]);
    expect(verdictOn('apps/v9 Deployment', { discovery: null })).toEqual([]);
  });

  test('a cache may be behind, except on what Kubernetes has removed', () => {
    expect(verdictOn('kubeflow.org/v1beta1 TFJob', { basis: CACHE })).toEqual([
      'warning: prod (cached 3 h ago) serves TFJob as kubeflow.org/v1, not v1beta1.',
      'Switch apiVersion to kubeflow.org/v1',
    ]);
    expect(verdictOn('batch/v1beta1 CronJob', { basis: CACHE })[0]).toMatch(/^error: prod \(cached 3 h ago\)/);
  });

  test('the bundled catalog judges built-in kinds only', () => {
    const bundled = { basis: BUNDLED, kinds: KINDS.slice(0, 5) };
    expect(verdictOn('kubeflow.org/v1 TFJob', bundled)).toEqual([]);
    expect(verdictOn('gateway.networking.k8s.io/v1 Gateway', bundled)).toEqual([]);
    expect(verdictOn('batch/v1beta1 CronJob', bundled)[0]).toMatch(/^error: Kubernetes 1.34 \(bundled catalog\)/);
    expect(verdictOn('resource.k8s.io/v1beta2 DeviceClass', bundled)[0]).toMatch(/^warning/);
    expect(verdictOn('rbac.authorisation.k8s.io/v1 Role', bundled)[0]).toMatch(/^warning: .*Did you mean/);
  });
});

describe('a CRD in the workspace', () => {
  const workspaceDefinitions = [
    definitionOf('kubeflow.org', 'Notebook', { v1: true }),
    definitionOf('kubeflow.org', 'TFJob', { v1: true, v2: true }),
  ];

  test('makes it a warning that names the file', () => {
    expect(verdictOn('kubeflow.org/v1 Notebook', { workspaceDefinitions })).toEqual([
      'warning: prod does not serve Notebook as kubeflow.org/v1 yet. Apply its CRD in crds/jobs.yaml first.',
    ]);
    expect(verdictOn('kubeflow.org/v2 TFJob', { workspaceDefinitions })[0]).toMatch(/^warning: .*crds\/jobs.yaml/);
    expect(verdictOn('kubeflow.org/v1alpha1 Notebook', { workspaceDefinitions })).toEqual([
      'warning: The CRD in crds/jobs.yaml serves Notebook as kubeflow.org/v1, not v1alpha1.',
      'Switch apiVersion to kubeflow.org/v1',
    ]);
  });

  test('excuses no version that it lacks too', () => {
    expect(verdictOn('kubeflow.org/v1beta1 TFJob', { workspaceDefinitions })[0]).toMatch(/^error/);
  });

  test('is enough without a cluster', () => {
    expect(verdictOn('kubeflow.org/v1 Notebook', { workspaceDefinitions, basis: BUNDLED })).toEqual([]);
  });
});

describe('a deprecated version', () => {
  test("is a warning in the CRD's own words, with the switch", () => {
    const deprecations = { 'kubeflow.org/v1beta1 TFJob': 'Move to v1 by June' };
    expectFix(checkApiVersion, targetOf({ kinds: [...KINDS, 'kubeflow.org/v1beta1 TFJob'], deprecations }), {
      before: `
        apiVersion: kubeflow.org/v1beta1
        #           ^^^^^^^^^^^^^^^^^^^^ api-deprecated warning: Move to v1 by June.
        kind: TFJob`,
      after: `
        apiVersion: kubeflow.org/v1
        kind: TFJob`,
    });
  });

  test('says when it rests on a cache', () => {
    const deprecations = { 'kubeflow.org/v1 TFJob': 'Use TrainJob.' };
    expect(verdictOn('kubeflow.org/v1 TFJob', { deprecations, basis: CACHE })).toEqual([
      'warning: Use TrainJob. Checked against prod (cached 3 h ago).',
    ]);
  });

  test('of a built-in kind needs no word from the server, once there is a way out', () => {
    expect(verdictOn('batch/v1beta1 CronJob', { kinds: ['batch/v1beta1 CronJob'] })).toEqual([]);
    expect(verdictOn('batch/v1beta1 CronJob', { kinds: [...KINDS, 'batch/v1beta1 CronJob'] })).toEqual([
      'warning: batch/v1beta1 CronJob is deprecated, and Kubernetes 1.25 removes it.',
      '! Switch apiVersion to batch/v1',
    ]);
  });
});

describe('in a template', () => {
  test('a conditional makes it a warning', () => {
    const screen = `
      {{- if .Values.backups }}
      apiVersion: batch/v1beta1
      #           ^^^^^^^^^^^^^ kind-not-served warning
      kind: CronJob
      {{- end }}`;
    const [{ fixes }] = expectProblems(checkApiVersion, targetOf({ kinds: KINDS }), screen);
    expect(fixes).toMatchObject([{ title: 'Switch apiVersion to batch/v1' }]);
  });

  test('the branch for old clusters is not switched', () => {
    const screen = `
      {{- if .Capabilities.APIVersions.Has "batch/v1/CronJob" }}
      apiVersion: batch/v1
      {{- else }}
      apiVersion: batch/v1beta1
      #           ^^^^^^^^^^^^^ kind-not-served warning
      {{- end }}
      kind: CronJob`;
    const inBranches = (template, target) =>
      acrossBranches(template, { type: (one) => checkApiVersion(one, target), body: () => undefined });
    expectProblems(inBranches, targetOf({ kinds: KINDS }), screen);
    const [problem] = inBranches(objectOf(screen), targetOf({ kinds: KINDS }));
    expect(findingOf(problem.object, problem).fixes).toEqual([]);
  });
});
