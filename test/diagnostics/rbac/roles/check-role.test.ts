import { describe, expect, test } from 'vitest';
import { checkRole } from '../../../../src/diagnostics/rbac/roles/check-role';
import { CONTROLLER_RULES, role, rule, yamlOf } from '../../../support/refusals';
import { expectFix, expectProblems, objectOf, targetOf } from '../../../support/screen';

const kinds = ['v1 Pod', 'v1 Secret', 'apps/v1 Deployment', 'acme.io/v1 Backup', 'user.openshift.io/v1 User'];
const facts = targetOf({ kinds });

describe('finalizers-rule-missing', () => {
  test('marks the status, and adds the rule', () => {
    const fix = expectFix(checkRole, facts, {
      before: `
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: { name: backup }
        rules:
        - apiGroups: [acme.io]
          resources: [backups, backups/status, backups/*]
          #                    ^^^^^^^^^^^^^^ finalizers-rule-missing warning: backups/finalizers
          verbs: ['*']
        - apiGroups: ['']
          resources: [pods]
          verbs: [create]`,
      after: `
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: { name: backup }
        rules:
        - apiGroups: [acme.io]
          resources: [backups, backups/status, backups/*]
          verbs: ['*']
        - apiGroups: ['']
          resources: [pods]
          verbs: [create]
        - apiGroups: [acme.io]
          resources: [backups/finalizers]
          verbs: [update]`,
    });
    expect(fix).toMatchObject({ title: expect.stringMatching(/^Add finalizers rule/), safe: false });
  });

  const [, status, createPods] = CONTROLLER_RULES;

  test('is told once for a role, with one fix for all its kinds', () => {
    const rules = [status, rule('update', 'restores/status', 'acme.io'), createPods];
    expect(checkRole(objectOf(yamlOf(role('a', rules))), facts)).toMatchObject([
      {
        facts: { resource: 'backups/finalizers', resources: 'backups.acme.io,restores.acme.io' },
        fixes: [{ title: expect.stringMatching(/backups\/finalizers.*restores\/finalizers/) }],
      },
    ]);
  });

  const labels = { 'rbac.authorization.k8s.io/aggregate-to-edit': 'true' };

  test.each([
    ['the rule', role('a', [status, createPods, rule('update', 'backups/finalizers', 'acme.io')])],
    ['*/finalizers', role('a', [status, createPods, rule('update', '*/finalizers', '*')])],
    ['every resource', role('a', [status, createPods, rule('*', '*', 'acme.io')])],
    [
      'nothing to create but events and its own kind',
      role('a', [status, rule('create', 'events'), rule('create', 'backups', 'acme.io')]),
    ],
    ['a built-in status', role('a', [rule('update', 'deployments/status', 'apps'), createPods])],
    ['a status that it only reads', role('a', [rule('get', 'backups/status', 'acme.io'), createPods])],
    ['people for holders', { ...role('a'), metadata: { name: 'a', labels } }],
    ["another project's kind Role", { ...role('ops/a'), apiVersion: 'iam.acme.io/v1' }],
  ])('is quiet on a role with %s', (_, object) => {
    expectProblems(checkRole, facts, yamlOf(object));
  });

  test('is quiet where a template may add the rule', () => {
    expectProblems(checkRole, facts, `${yamlOf(role('a'))}  {{- toYaml .Values.more | nindent 2 }}`, {
      template: true,
    });
  });
});

test('a role over the limit is refused by name', () => {
  const huge = yamlOf(role('a', [rule('get', 'deployments '.repeat(2001).trim())]));
  expect(checkRole(objectOf(huge), facts)).toMatchObject([{ code: 'limit-exceeded', severity: 'info' }]);
});

describe('rule-matches-nothing', () => {
  test.each(['""', 'extensions', 'apps/v1', 'core'])('moves a whole rule out of %s', (group) => {
    const roleWith = (written, mark = '') => `
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      rules:
      - apiGroups: [${written}]
        resources: [deployments]${mark}
        verbs: [get]`;
    expectFix(checkRole, facts, {
      before: roleWith(
        group,
        '\n        #           ^^^^^^^^^^^ rule-matches-nothing warning: prod serves deployments in API group apps',
      ),
      after: roleWith(group === '""' ? '"apps"' : 'apps'),
    });
  });

  test('gives one resource of several a rule of its own, no wider than before', () => {
    const before = `
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      rules:
      - apiGroups: [apps]
        resources: [deployments, secrets]
        resourceNames: [web]
        verbs: [get]`;
    const after = `${before}
      - apiGroups: [""]
        resources: [secrets]
        resourceNames: [web]
        verbs: [get]`;
    expect(expectFix(checkRole, facts, { before, after }).title).toContain('more power, over secrets');
  });

  test.each([
    ['both groups', [{ ...rule('get', 'deployments'), apiGroups: ['extensions', 'apps'] }]],
    [
      'a second rule for newer clusters',
      [rule('get', 'deployments', 'extensions'), rule('get', 'deployments', 'apps')],
    ],
    ['a rule whose verbs are left out', [{ apiGroups: [''], resources: ['pods'] }]],
    ['every group', [rule('get', 'deployments', '*')]],
    ['a group that is not installed', [rule('get', 'backups', 'velero.io'), rule('get', 'pods', 'metrics.k8s.io')]],
    ['a resource that nothing serves', [rule('use', 'podsecuritypolicies', 'policy')]],
    ['impersonation', [rule('impersonate', 'users')]],
  ])('is quiet on %s', (_, rules) => {
    expectProblems(checkRole, facts, yamlOf(role('a', rules)));
  });

  test('is quiet on a group whose discovery failed', () => {
    expectProblems(
      checkRole,
      targetOf({ kinds, unknown: ['acme.io/v2'] }),
      yamlOf(role('a', [rule('get', 'pods', 'acme.io')])),
    );
  });
});
