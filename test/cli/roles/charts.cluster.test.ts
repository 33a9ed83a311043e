import { chmodSync, existsSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { describeWith } from '../../support/cluster';
import { folderWith, kubeTriage } from '../../support/command';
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

const NAMESPACE = '{{ .Release.Namespace }}';
const FULL_NAME = '{{ .Release.Name }}-{{ .Chart.Name }}';
const ACCOUNT = '{{ .Values.account | default (printf "%s-%s" .Release.Name .Chart.Name) }}';
const FROM_VALUES = '{{- toYaml .Values.rbac.rules | nindent 0 }}\n';
const WITH_EXTRA = `${SECRETS_RULE}{{- with .Values.rbac.extraRules }}\n{{ toYaml . }}\n{{- end }}\n`;

const rbac = (key: string, rules: string) => `rbac:\n  ${key}:\n${indented(rules, 2)}`;
const listPods = (account: string, namespace = undefined) => refused('list pods', { account, namespace });

function chart({ folder = 'shop', account = ACCOUNT, role = FULL_NAME, rules = SECRETS_RULE, values = '' } = {}) {
  return {
    [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${folder}\nversion: 1.0.0\n`,
    [`${folder}/values.yaml`]: values,
    [`${folder}/templates/role.yaml`]: roleText(role, rules),
    [`${folder}/templates/binding.yaml`]: bindingText(role, account, NAMESPACE),
    [`${folder}/templates/workload.yaml`]: workloadText(account, NAMESPACE),
  };
}

function withValues(text: string) {
  return `helm template blue shop -f ${join(folderWith({ 'values.yaml': text }), 'values.yaml')}`;
}

function helmRelease(namespace: string, values: string) {
  return `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: blue, namespace: ${namespace}}
spec:
  chart:
    spec:
      chart: ./shop
      sourceRef: {kind: GitRepository, name: repo}
  values:
${indented(values, 4)}`;
}

/** The chart `shop`, whose only role is in the archive of its subchart `agent`. */
async function umbrella(agent: Record<string, string>, files: Record<string, string>) {
  const description = 'apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies:\n- {name: agent, version: 1.0.0}\n';
  const project = await projectOnDisk({ ...agent, 'shop/Chart.yaml': description, ...files });
  project.run('helm package agent -d shop/charts');
  rmSync(join(project.cwd, 'agent'), { recursive: true });
  return project;
}

describeWith('helm')('logs --fix in a chart', () => {
  test.each(['blue', 'eu-west'])('finds names that only helm can compute, in release %s', async (release) => {
    const computed = '{{ list .Release.Name ("BackupRobot" | kebabcase) | join "-" }}';
    const project = await projectOnDisk(chart({ account: computed, role: '{{ "Reader" | lower }}' }));
    const [account, changes] = [`${release}-backup-robot`, ['shop/templates/role.yaml']];
    const log = listPods(`ops:${account}`);
    expect((await project.logs(log, '--fix', '--grant', 'list:pods', '--no-render')).changed).toEqual([]);
    const { first } = await project.expectFix(log, { render: `helm template ${release} shop`, account, changes });
    expect(first.findings[0].fixes[0].title).toContain('to ClusterRole reader,');
  });

  test('finds the account that a values file names', async () => {
    const project = await projectOnDisk({ ...chart(), 'shop/values-prod.yaml': 'account: robot\n' });
    await project.expectFix(listPods('ops:robot'), {
      render: 'helm template any shop -f shop/values-prod.yaml',
      account: 'robot',
      changes: ['shop/templates/role.yaml'],
    });
  });

  test('edits the override that replaces the rules, and not the values of a test', async () => {
    const project = await projectOnDisk({
      ...chart({
        rules: FROM_VALUES,
        values: rbac('rules', `${SECRETS_RULE}${SECRETS_RULE.replace('secrets', 'pods').replace('get', 'list')}`),
      }),
      'shop/values-prod.yaml': `# Production\n${rbac('rules', EVENTS_RULE)}`,
      'shop/ci/small-values.yaml': rbac('rules', EVENTS_RULE),
    });
    const { second } = await project.expectFix(listPods('ops:blue-shop'), {
      render: 'helm template blue shop -f shop/values-prod.yaml',
      account: 'blue-shop',
      changes: ['shop/values-prod.yaml'],
    });
    expect(JSON.stringify(second.findings)).toContain('already in your source, in shop/values-prod.yaml');
  });

  test('edits the defaults for an account that only they name', async () => {
    const project = await projectOnDisk({
      ...chart({ rules: FROM_VALUES, values: rbac('rules', SECRETS_RULE) }),
      'shop/values-prod.yaml': `account: robot\n${rbac('rules', EVENTS_RULE)}`,
    });
    await project.expectFix(listPods('ops:blue-shop'), {
      render: 'helm template blue shop',
      account: 'blue-shop',
      changes: ['shop/values.yaml'],
    });
  });

  test('leaves the choice between two overrides to the user', async () => {
    const project = await projectOnDisk({
      ...chart({ rules: FROM_VALUES, values: rbac('rules', SECRETS_RULE) }),
      'shop/values-eu.yaml': rbac('rules', EVENTS_RULE),
      'shop/values-us.yaml': rbac('rules', EVENTS_RULE),
    });
    const { changed, findings } = await project.logs(listPods('ops:blue-shop'), '--fix', '--grant', 'list:pods');
    expect(changed).toEqual([]);
    expect(findings[0].fixes.map(({ title }) => /\S+\.yaml/.exec(title)[0])).toEqual([
      'shop/values-eu.yaml',
      'shop/values-us.yaml',
    ]);
  });

  test("edits the HelmRelease of the account's namespace", async () => {
    const values = `account: robot\n${rbac('rules', EVENTS_RULE)}`;
    const project = await projectOnDisk({
      ...chart({ rules: FROM_VALUES, values: rbac('rules', SECRETS_RULE) }),
      'prod/release.yaml': helmRelease('prod', values),
      'staging/release.yaml': helmRelease('staging', values),
    });
    await project.expectFix(listPods('prod:robot'), {
      render: () => withValues(stringify(parse(project.texts()['prod/release.yaml']).spec.values)),
      account: 'robot',
      changes: ['prod/release.yaml'],
    });
  });

  test('edits the values that an Application holds as text', async () => {
    const project = await projectOnDisk({
      ...chart({ rules: FROM_VALUES, values: rbac('rules', SECRETS_RULE) }),
      'app.yaml': `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: blue}
spec:
  source:
    path: shop
    helm:
      values: |
${indented(rbac('rules', EVENTS_RULE), 8)}  destination: {namespace: prod}
`,
    });
    await project.expectFix(listPods('prod:blue-shop'), {
      render: () => withValues(parse(project.texts()['app.yaml']).spec.source.helm.values),
      account: 'blue-shop',
      changes: ['app.yaml'],
    });
  });

  test('names all who gain by a list which two roles print, and --fix leaves it alone', async () => {
    const project = await projectOnDisk({
      ...chart({ rules: FROM_VALUES, values: rbac('rules', SECRETS_RULE) }),
      'shop/values-prod.yaml': rbac('rules', EVENTS_RULE),
      'shop/templates/hook.yaml': `${roleText('hook', FROM_VALUES)}---\n${bindingText('hook', 'hook', NAMESPACE)}`,
    });
    const { findings } = await project.logs(listPods('ops:blue-shop'));
    expect(findings[0].fixes).toMatchObject([
      { title: expect.stringMatching(/and ClusterRole hook.*ops\/hook.* in shop\/values-prod/) },
    ]);
    const fixing = await project.logs(listPods('ops:blue-shop'), '--fix', '--grant', 'list:pods');
    expect([fixing.fixed, fixing.stderr]).toEqual([[], expect.stringContaining('several roles share these rules')]);
  });

  test('writes the finalizers rule in the override, for a log that names no account', async () => {
    const project = await projectOnDisk({
      ...chart({ rules: FROM_VALUES, values: rbac('rules', CONTROLLER_RULES) }),
      'shop/values-prod.yaml': rbac('rules', CONTROLLER_RULES + EVENTS_RULE),
    });
    await project.expectFix(blocked(), {
      grant: 'update:backups/finalizers',
      render: 'helm template blue shop -f shop/values-prod.yaml',
      account: 'blue-shop',
      changes: ['shop/values-prod.yaml'],
    });
  });

  test('edits a template that has rules of its own beside extraRules', async () => {
    const project = await projectOnDisk(chart({ rules: WITH_EXTRA, values: 'rbac:\n  extraRules: []\n' }));
    await project.expectFix(listPods('ops:blue-shop'), {
      render: 'helm template blue shop',
      account: 'blue-shop',
      changes: ['shop/templates/role.yaml'],
    });
  });

  test.each([
    ['are empty', '# Nothing yet\n', 'rbac:\n  extraRules: []\n'],
    ['do not name the subchart', 'replicas: 1\n', 'rbac: {}\n'],
    ['set something else in it', 'agent:\n  rbac: {}\n', 'rbac:\n  extraRules: []\n'],
    ['have extraRules', `agent:\n${indented(rbac('extraRules', EVENTS_RULE), 2)}`, 'rbac:\n  extraRules: []\n'],
    ["would replace the subchart's extraRules", 'replicas: 1\n', rbac('extraRules', EVENTS_RULE)],
  ])('uses extraRules for a packaged subchart, where the values %s', async (_, own, values) => {
    const project = await umbrella(chart({ folder: 'agent', rules: WITH_EXTRA, values }), { 'shop/values.yaml': own });
    await project.expectFix(listPods('ops:blue-agent'), {
      render: 'helm template blue shop',
      account: 'blue-agent',
      changes: ['shop/values.yaml'],
    });
  });

  test('passes over a value that would replace the rules of a packaged role', async () => {
    const rules = `{{- if .Values.rbac.rules }}\n${FROM_VALUES}{{- else }}\n${SECRETS_RULE}{{- end }}\n`;
    const agent = chart({ folder: 'agent', rules, values: 'rbac:\n  rules: []\n' });
    const project = await umbrella(agent, { 'shop/values.yaml': 'replicas: 1\n' });
    const { changed, findings } = await project.logs(listPods('ops:blue-agent'), '--fix', '--grant', 'list:pods');
    expect(changed).toEqual([]);
    expect(findings[0].fixes).toMatchObject([{ title: expect.stringContaining('in a new ClusterRole') }]);
  });

  test('starts two lists under one new key in two runs', async () => {
    const project = await umbrella(
      {
        ...chart({ folder: 'agent', rules: WITH_EXTRA, values: 'rbac: {}\n' }),
        'agent/templates/hook-role.yaml': roleText('hook', WITH_EXTRA.replace('extraRules', 'hookRules')),
        'agent/templates/hook-binding.yaml': bindingText('hook', 'hook', NAMESPACE),
      },
      { 'shop/values.yaml': 'replicas: 1\n' },
    );
    const log = listPods('ops:blue-agent') + listPods('ops:hook');
    expect((await project.logs(log, '--fix', '--grant', 'list:pods')).stderr).toContain('Run this again');
    await project.logs(log, '--fix', '--grant', 'list:pods');
    for (const account of ['blue-agent', 'hook'])
      expect(project.granted('helm template blue shop', account)).toEqual(['get:secrets', 'list:pods']);
  });

  test('prefers the role that is rendered, and still finds one that only other values render', async () => {
    const role = `${roleText('local', SECRETS_RULE, 'Role')}---\n${bindingText('local', ACCOUNT, NAMESPACE, 'Role')}`;
    const files = { ...chart(), 'shop/templates/local.yaml': `{{- if .Values.local }}\n${role}{{- end }}\n` };
    const log = listPods('ops:blue-shop', 'ops');
    const [render, account] = ['helm template blue shop', 'blue-shop'];
    await (await projectOnDisk(files)).expectFix(log, { render, account, changes: ['shop/templates/role.yaml'] });

    const optional = await projectOnDisk({ ...files, 'shop/templates/binding.yaml': '' });
    await optional.expectFix(log, {
      render: `${render} --set local=true`,
      account,
      changes: ['shop/templates/local.yaml'],
    });
  });

  test('reads the text of a chart that does not render', async () => {
    const required = { 'shop/templates/key.yaml': '# {{ required "Set key" .Values.key }}\n' };
    const project = await projectOnDisk({ ...chart(), ...required });
    await project.expectFix(listPods('ops:blue-shop'), {
      render: 'helm template blue shop --set key=1',
      account: 'blue-shop',
      changes: ['shop/templates/role.yaml'],
    });
  });

  test.skipIf(process.platform === 'win32')('runs helm only for a refusal, and for a chart with a role', async () => {
    const runsHelm = async (files: Record<string, string>, input: string, ...flags: string[]) => {
      const bin = folderWith({ helm: '#!/bin/sh\ntouch "$0.ran"\n' });
      chmodSync(join(bin, 'helm'), 0o755);
      const env = { PATH: bin + delimiter + process.env.PATH };
      await kubeTriage(['logs', '-', '--offline', ...flags], { cwd: folderWith(files), env, input });
      return existsSync(join(bin, 'helm.ran'));
    };
    const log = listPods('ops:blue-shop');
    const withoutRole = { ...chart(), 'shop/templates/role.yaml': '', 'shop/templates/binding.yaml': '' };
    expect(await runsHelm(chart(), log)).toBe(true);
    expect(await runsHelm(chart(), log, '--no-render')).toBe(false);
    expect(await runsHelm(chart(), 'panic: assignment to entry in nil map\n')).toBe(false);
    expect(await runsHelm(withoutRole, log)).toBe(false);
  });
});
