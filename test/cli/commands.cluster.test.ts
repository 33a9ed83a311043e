import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort, waitFor } from '../../scripts/sandbox/processes';
import { namespaceUser } from '../../scripts/sandbox/users';
import { describeWith } from '../support/cluster';
import { kubeTriage, kubeTriageJson } from '../support/command';
import { copyOfExamples, useDemo } from '../support/servers/demo';
import { useFaultProxy } from '../support/servers/fault-proxy';

describeWith('cluster')('the command line', () => {
  const { plane } = useDemo();
  const proxy = useFaultProxy(plane);
  const as = (kubeconfig) => ({ cwd: copyOfExamples(plane()), env: { KUBECONFIG: kubeconfig } });

  test('does every job for a user who may only view one namespace', async () => {
    const options = as(await namespaceUser(plane(), 'view', 'ops'));
    expect(await kubeTriageJson(['doctor'], options)).toMatchObject({ status: 0, usable: true });

    const files = ['manifests/tfjob.yaml', 'manifests/ingress.yaml'];
    expect(await kubeTriageJson(['check', ...files, '--fix'], options)).toMatchObject({ status: 0, findings: [] });
    await plane().kubectl(['apply', '--dry-run=server', ...files.flatMap((file) => ['-f', join(options.cwd, file)])]);

    const { status, operators, omissions, fixed } = await kubeTriageJson(['operators', '--fix'], options);
    expect(operators.map(({ workload }) => workload.name).sort()).toEqual([
      'backup-operator',
      'dns-operator',
      'replica-operator',
    ]);
    expect(omissions).not.toEqual([]);
    expect(fixed).toEqual(['operators/replica-operator.yaml']);
    expect(status).toBe(1);
  });

  test('operators --fix takes the controller from its refusal to its pod', async () => {
    const options = as(plane().kubeconfig);
    const refusal = async (...args) =>
      (await kubeTriageJson(['operators', '-n', 'ops', ...args], options)).findings.find(
        ({ code }) => code === 'finalizers-forbidden',
      );
    expect(await refusal('--fix')).toMatchObject({
      state: 'active',
      object: { kind: 'Pod', namespace: 'ops', name: 'replica-operator-7d9c6b5f48-x2kfd' },
      facts: { ownerKind: 'ReplicaSet', ownerApiVersion: 'apps/v1' },
    });

    await plane().apply(readFileSync(join(options.cwd, 'operators/replica-operator.yaml'), 'utf8'));
    await waitFor('the pod', async () => {
      await plane().kubectl(['annotate', '-n', 'shop', 'replicaset/workers', '--overwrite', `nudge=${Date.now()}`]);
      return (await plane().kubectl(['get', 'pods', '-n', 'shop', '-o', 'name'])).includes('workers-');
    });
    expect(await refusal()).toMatchObject({ state: 'resolved', severity: 'info' });
  });

  test('a dead server is a finding for doctor, a failure for check and operators, and nothing to logs', async () => {
    const options = as(plane().writeKubeconfig({ cluster: { server: `https://127.0.0.1:${await freePort()}` } }));
    expect(await kubeTriageJson(['doctor'], options)).toMatchObject({
      status: 1,
      findings: [{ code: 'apiserver-unreachable' }],
    });
    for (const command of ['check', 'operators']) {
      expect(await kubeTriage([command], options)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('apiserver-unreachable'),
      });
    }
    const { status, findings } = await kubeTriageJson(['logs', 'logs/backup-operator.log'], options);
    expect([status, findings[0].state]).toEqual([1, 'unverified']);
  });

  test.each([
    [500, /^\/apis(\?|$)/, /reading discovery failed/],
    [403, /./, /does not let this user|may not list pods/],
  ])('check and operators exit 2 where discovery answers %i', async (status, match, cause) => {
    proxy().inject({ status }, { match });
    for (const command of ['check', 'operators']) {
      const result = await kubeTriage([command], as(proxy().kubeconfig));
      expect(result).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
    }
  });

  test('check uses the cache, with its age, while the cluster is away', async () => {
    const options = as(plane().kubeconfig);
    const check = (...args) => kubeTriageJson(['check', 'manifests/tfjob.yaml', ...args], options);
    await check();
    await plane().stopApiServer();
    const cached = { findings: [{ code: 'kind-not-served', message: expect.stringMatching(/cached \d+ s ago/) }] };
    expect(await check()).toMatchObject({ ...cached, status: 2 });
    const offline = await check('--offline');
    expect(offline).toMatchObject(cached);
    expect(offline.status).not.toBe(2);
  });
});
