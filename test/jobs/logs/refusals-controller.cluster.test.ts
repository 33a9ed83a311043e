// Kubernetes' own ReplicaSet controller, from its refusal through the fix to a pod.
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { runController } from '../../../scripts/sandbox/controller';
import { waitFor } from '../../../scripts/sandbox/processes';
import { helmPrograms } from '../../../scripts/sandbox/programs';
import { Connection } from '../../../src/cluster/client/connection';
import { sourceGrantsOf } from '../../../src/diagnostics/rbac/source-policy';
import { readSourcePolicy } from '../../../src/jobs/logs/source-policy';
import { Workspace } from '../../../src/sources/workspace';
import { describeWith, useControlPlane } from '../../support/cluster';
import { memoryFiles } from '../../support/memory-files';
import {
  account,
  binding,
  chart,
  deployment,
  kustomizeTree,
  project,
  role,
  rule,
  yamlOf,
} from '../../support/refusals';

const RULES = [
  rule('get list watch', 'replicasets', 'apps'),
  rule('update', 'replicasets/status', 'apps'),
  rule('list watch create delete patch', 'pods'),
  rule('create patch', 'events'),
];
const FINALIZERS = rule('update', 'replicasets/finalizers', 'apps');

describeWith('cluster')('a real controller', () => {
  const plane = useControlPlane();
  const lifetime = new AbortController();
  beforeAll(() => plane().apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'ops' } }));
  afterAll(() => lifetime.abort());

  function onDisk(texts) {
    const folder = mkdtempSync(plane().path('project-'));
    for (const [path, text] of Object.entries(texts)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    return folder;
  }

  /** Installs the files, waits for the refusal, fixes it, installs them again, and waits for the pod. */
  async function expectRecovery({ name, files, render, code, cause, grants = [], changed, flags = [] }) {
    const connection = Connection.open({ kubeconfig: plane().kubeconfig }, lifetime.signal);
    const { texts, explain, fix } = project(files, connection);
    const install = () => plane().kubectl(['apply', '-n', 'ops', '-f', '-'], render(texts));
    await install();
    const work = deployment(`default/${name}`, {});
    work.spec.selector.matchLabels.app = work.spec.template.metadata.labels.app = name;
    await plane().apply({ ...work, kind: 'ReplicaSet' });

    let log = '';
    onTestFinished(
      await runController(plane(), { namespace: 'ops', name }, { write: (line) => (log += `${line}\n`) }, flags),
    );
    const source = { pod: { namespace: 'ops', name: 'controller', serviceAccount: name } };
    const refusals = async () => (await explain(log, source)).filter((finding) => finding.code === code);
    const pods = () => plane().kubectl(['get', 'pods', '-n', 'default', '-l', `app=${name}`, '-o', 'name']);

    const [refusal] = await waitFor('the refusal', async () =>
      (await refusals()).length > 0 ? refusals() : undefined,
    );
    expect(refusal).toMatchObject({ state: 'active', severity: 'error', facts: { cause } });
    expect(await pods()).toBe('');

    expect((await fix(log, { source, grants })).changed).toEqual([changed]);
    expect((await refusals())[0]).toMatchObject({ state: 'active', facts: { cause: 'not-applied' }, fixes: [] });

    await install();
    await waitFor('resolved', async () => (await refusals()).every(({ state }) => state === 'resolved'));
    expect((await refusals())[0]).toMatchObject({ severity: 'info', fixes: [] });
    expect(await waitFor('the pod', pods)).toContain(`pod/${name}-`);
  }

  const concatenated = (texts) => Object.values(texts).join('---\n');

  test('recovers from a missing rule', () =>
    expectRecovery({
      name: 'plain',
      files: {
        'role.yaml': yamlOf(role('plain', RULES)),
        'rest.yaml': yamlOf(account('ops/plain'), binding('plain', 'ops/plain')),
      },
      render: concatenated,
      code: 'finalizers-forbidden',
      cause: 'missing-rule',
      changed: 'role.yaml',
    }));

  test('recovers from a binding to another namespace', () =>
    expectRecovery({
      name: 'misbound',
      files: {
        'rest.yaml': yamlOf(account('ops/misbound'), role('misbound', [...RULES, FINALIZERS])),
        'binding.yaml': yamlOf(binding('misbound', 'system/misbound')),
      },
      render: concatenated,
      code: 'rbac-forbidden',
      cause: 'wrong-subject',
      grants: ['list:pods', 'list:replicasets'],
      changed: 'binding.yaml',
    }));

  test('wins its election after one grant', () =>
    expectRecovery({
      name: 'elected',
      files: {
        'rest.yaml': yamlOf(
          account('ops/elected'),
          role('elected', [...RULES, FINALIZERS]),
          binding('elected', 'ops/elected'),
        ),
        'local.yaml': yamlOf(role('ops/elected', [rule('create', 'events')]), binding('ops/elected', 'ops/elected')),
      },
      render: concatenated,
      flags: ['--leader-elect=true', '--leader-elect-resource-namespace=ops', '--leader-elect-retry-period=200ms'],
      code: 'rbac-forbidden',
      cause: 'missing-rule',
      grants: ['get:leases'],
      changed: 'local.yaml',
    }));

  test("Node's informer, which may list but not watch, recovers from its bare Forbidden", async () => {
    const objects = [
      account('ops/node'),
      deployment('ops/node'),
      role('ops/node', [rule('list', 'configmaps')]),
      binding('ops/node', 'ops/node'),
    ];
    await plane().apply(...objects);
    const connection = Connection.open({ kubeconfig: plane().kubeconfig }, lifetime.signal);
    const { texts, explain, fix } = project({ 'all.yaml': yamlOf(...objects) }, connection);
    const client = spawn(process.execPath, [
      'test/support/servers/node-informer.mjs',
      await plane().kubeconfigOf('ops', 'node'),
      'ops',
    ]);
    onTestFinished(() => void client.kill());
    let log = '';
    client.stderr.on('data', (text) => (log += text));

    await waitFor('the refusal', async () => log.includes('statusCode'));
    expect(await explain(log, {})).toMatchObject([
      { state: 'active', message: expect.stringContaining('may not watch configmaps in namespace ops') },
    ]);
    await fix(log, { source: {}, grants: ['watch:configmaps'] });
    await plane().apply(texts['all.yaml']);
    await waitFor('a watch event', async () => {
      const data = { now: String(Date.now()) };
      await plane().apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'clock', namespace: 'ops' }, data });
      return log.includes('RECOVERED');
    });
  });

  describeWith('cluster', 'helm')('installed by a tool', () => {
    test('recovers from a missing rule in a Helm chart', async () => {
      const { helm } = await helmPrograms();
      const optional =
        '  {{- if .Values.secrets }}\n  - apiGroups: [""]\n    resources: [secrets]\n    verbs: [get]\n  {{- end }}\n';
      await expectRecovery({
        name: 'prod-backup',
        files: chart(stringify({ rules: RULES }) + optional),
        render: (texts) =>
          execFileSync(helm, ['template', 'prod', join(onDisk(texts), 'chart'), '-n', 'ops']).toString(),
        code: 'finalizers-forbidden',
        cause: 'missing-rule',
        changed: 'chart/templates/role.yaml',
      });
    });

    test('recovers from a missing rule behind a kustomize prefix', async () => {
      const { kustomize } = await helmPrograms();
      await expectRecovery({
        name: 'acme-manager-v2',
        files: kustomizeTree(RULES),
        render: (texts) => execFileSync(kustomize, ['build', join(onDisk(texts), 'config/default')]).toString(),
        code: 'finalizers-forbidden',
        cause: 'missing-rule',
        changed: 'config/rbac/role.yaml',
      });
    });

    test.each(['system/manager', 'manager', 'ops/manager', 'other/manager', 'system/manger', 'system/default'])(
      'a subject %s is followed as kustomize follows it',
      async (subject) => {
        const { kustomize } = await helmPrograms();
        const files = {
          ...kustomizeTree(RULES, subject),
          'prod/kustomization.yaml': 'namePrefix: prod-\nresources: [../config/default]\n',
        };
        const built = parseAllDocuments(execFileSync(kustomize, ['build', join(onDisk(files), 'prod')]).toString());
        const real = built.map((document) => document.toJS()).find(({ kind }) => kind === 'ClusterRoleBinding');
        const source = await readSourcePolicy(new Workspace(memoryFiles(files)));
        const read = sourceGrantsOf(source, real.subjects[0]).map(({ binding, role }) => [binding.name, role.name]);
        expect(read).toContainEqual([real.metadata.name, real.roleRef.name]);
      },
    );
  });
});
