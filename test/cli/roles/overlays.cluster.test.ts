import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { blocked, refused } from '../../support/refusals';
import {
  bindingText,
  CONTROLLER_RULES,
  EVENTS_RULE,
  indented,
  projectOnDisk,
  roleText,
  SECRETS_RULE,
  workloadText,
} from './project';

const BASE = {
  'base/kustomization.yaml': 'resources: [role.yaml, binding.yaml, workload.yaml]\n',
  'base/role.yaml': roleText('manager', SECRETS_RULE),
  'base/binding.yaml': bindingText('manager', 'backup', 'system'),
  'base/workload.yaml': workloadText('backup', 'system'),
};
const PROD = { render: 'kustomize build prod', account: 'prod-backup' };
const LOG = refused('list pods', { account: 'prod:prod-backup' });
const REPLACING = roleText('manager', EVENTS_RULE);

function overlay(name: string, ...patches: string[]) {
  const head = `resources: [../base]\nnamePrefix: ${name}-\nnamespace: ${name}\n`;
  return { [`${name}/kustomization.yaml`]: head + (patches.length > 0 ? `patches:\n${patches.join('')}` : '') };
}

const inline = (patch: string, target = '') => `- patch: |-\n${indented(patch, 4)}${target && `  target: ${target}\n`}`;
const adding = (rule: string) =>
  inline(`- op: add\n  path: /rules/-\n  value:\n${indented(rule.replace('-', ' '), 2)}`, '{kind: ClusterRole}');

describeWith('helm')('logs --fix in an overlay', () => {
  test('edits a base that overlays only prefix, and offers that once', async () => {
    const project = await projectOnDisk({ ...BASE, ...overlay('prod'), ...overlay('dev') });
    await project.expectFix(LOG, { ...PROD, changes: ['base/role.yaml'] });
  });

  test('edits the patch file that replaces the rules', async () => {
    const project = await projectOnDisk({
      ...{ ...BASE, ...overlay('prod', '- path: rules.yaml\n'), ...overlay('dev') },
      'prod/rules.yaml': REPLACING,
    });
    const { second } = await project.expectFix(LOG, { ...PROD, changes: ['prod/rules.yaml'] });
    expect(JSON.stringify(second.findings)).toContain('already in your source, in prod/rules.yaml');
    await project.expectFix(refused('list pods', { account: 'dev:dev-backup' }), {
      render: 'kustomize build dev',
      account: 'dev-backup',
      changes: ['base/role.yaml'],
    });
  });

  test.each([
    ['a strategic merge', [inline(REPLACING)]],
    [
      'a JSON patch',
      [inline(`- op: replace\n  path: /rules\n  value:\n${indented(EVENTS_RULE, 2)}`, '{kind: ClusterRole}')],
    ],
    ['a merge that a JSON patch adds to', [inline(REPLACING), adding(SECRETS_RULE)]],
  ])('edits the inline rules of %s', async (_, patches) => {
    const project = await projectOnDisk({ ...BASE, ...overlay('prod', ...patches) });
    await project.expectFix(LOG, { ...PROD, changes: ['prod/kustomization.yaml'] });
  });

  test('edits the patch of an overlay that changes no name', async () => {
    const project = await projectOnDisk({
      ...BASE,
      'prod/kustomization.yaml': `resources: [../base]\npatches:\n${inline(REPLACING)}`,
    });
    const log = refused('list pods', { account: 'system:backup' });
    await project.expectFix(log, { ...PROD, account: 'backup', changes: ['prod/kustomization.yaml'] });
  });

  test('passes over a patch whose target selects nothing', async () => {
    const patch = inline(REPLACING, '{kind: ClusterRole, labelSelector: tier=other}');
    const project = await projectOnDisk({ ...BASE, ...overlay('prod', patch) });
    await project.expectFix(LOG, { ...PROD, changes: ['base/role.yaml'] });
  });

  test('counts the rules that a JSON patch adds', async () => {
    const project = await projectOnDisk({ ...BASE, ...overlay('prod', adding(EVENTS_RULE)) });
    const log = refused('create events', { account: 'prod:prod-backup' });
    expect(await project.logs(log, '--fix', '--grant', 'create:events')).toMatchObject({
      changed: [],
      findings: [{ facts: { cause: 'not-applied' } }],
    });
    await project.expectFix(LOG, { ...PROD, changes: ['base/role.yaml'] });
  });

  test('follows an account that a JSON patch renames', async () => {
    const patch = inline('- {op: replace, path: /metadata/name, value: robot}\n', '{kind: ServiceAccount}');
    const project = await projectOnDisk({ ...BASE, ...overlay('prod', patch) });
    const log = refused('list pods', { account: 'prod:prod-robot' });
    await project.expectFix(log, { ...PROD, account: 'prod-robot', changes: ['base/role.yaml'] });
  });

  test('edits a base that is deployed by itself too', async () => {
    const project = await projectOnDisk({ ...BASE, ...overlay('prod', inline(REPLACING)) });
    await project.expectFix(refused('list pods', { account: 'system:backup' }), {
      render: 'kustomize build base',
      account: 'backup',
      changes: ['base/role.yaml'],
    });
  });

  test("corrects a binding in the base's spelling, and leaves the overlay's namespace", async () => {
    const binding = bindingText('manager', 'default', 'system');
    const project = await projectOnDisk({ ...BASE, 'base/binding.yaml': binding, ...overlay('prod') });
    const log = refused('get secrets', { account: 'prod:prod-backup' });
    await project.expectFix(log, { ...PROD, grant: 'get:secrets', changes: ['base/binding.yaml'] });
    expect(project.texts()['base/binding.yaml']).toBe(BASE['base/binding.yaml']);
  });

  test.each([
    ['the generated role', [], []],
    ['the patch that replaces its rules', [inline(roleText('manager', CONTROLLER_RULES))], ['prod/kustomization.yaml']],
  ])('edits kubebuilder markers with %s', async (_, patches, patched) => {
    const project = await projectOnDisk({
      ...{ ...BASE, ...overlay('prod', ...patches) },
      'base/role.yaml': roleText('manager', CONTROLLER_RULES),
      'go.mod': 'module acme.io/backup\n',
      'controller.go': `package backup

// +kubebuilder:rbac:groups=acme.io,resources=backups;backups/status,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=create

func Reconcile() {}
`,
    });
    const changes = ['base/role.yaml', 'controller.go', ...patched];
    await project.expectFix(blocked(), { ...PROD, grant: 'update:backups/finalizers', changes });
  });
});
