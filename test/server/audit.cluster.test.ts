import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { namespaceUser } from '../../scripts/sandbox/users';
import { describeWith } from '../support/cluster';
import { folderWith, kubeTriage } from '../support/command';
import { copyOfExamples, useDemo } from '../support/servers/demo';
import { startServer } from '../support/editor-client';

const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: ops}\nstringData: {word: sesame}\n';
const POLICY =
  'apiVersion: audit.k8s.io/v1\nkind: Policy\nomitStages: [ResponseStarted, ResponseComplete]\nrules: [{level: Metadata}]\n';
const REVIEWS = [
  'selfsubjectreviews',
  'selfsubjectaccessreviews',
  'selfsubjectrulesreviews',
  'subjectaccessreviews',
  'localsubjectaccessreviews',
];
const POD_LOG =
  'kube-triage-log:/a?context=sandbox&namespace=ops&pod=replica-operator-7d9c6b5f48-x2kfd&container=manager';

describeWith('cluster')("the API server's audit log, after a run of every feature", () => {
  const audit = folderWith({ 'policy.yaml': POLICY });
  const { plane } = useDemo({ flags: [`--audit-policy-file=${audit}/policy.yaml`, `--audit-log-path=${audit}/log`] });

  const requestsOf = (account) =>
    readFileSync(join(audit, 'log'), 'utf8')
      .split('\n')
      .filter((line) => line.endsWith('}'))
      .map((line) => JSON.parse(line))
      .filter(({ user }) => user.username === `system:serviceaccount:ops:${account}`);
  const writesAmong = (requests) =>
    requests.filter(
      ({ verb, objectRef }) => !['get', 'list', 'watch'].includes(verb) && !REVIEWS.includes(objectRef?.resource),
    );

  async function clusterAdministrator() {
    const metadata = { name: 'root-user', namespace: 'ops' };
    await plane().apply(SECRET, { apiVersion: 'v1', kind: 'ServiceAccount', metadata });
    await plane().kubectl([
      'create',
      'clusterrolebinding',
      'root-user',
      '--clusterrole=cluster-admin',
      '--serviceaccount=ops:root-user',
    ]);
    return plane().kubeconfigOf('ops', 'root-user');
  }

  test.each(['root', 'admin', 'edit'])(
    'holds only reads, reviews and opted-in dry runs, for the %s user',
    async (role) => {
      const kubeconfig = await (role === 'root' ? clusterAdministrator() : namespaceUser(plane(), role, 'ops'));
      const before = readFileSync(kubeconfig, 'utf8');
      const cwd = copyOfExamples(plane());
      const cache = folderWith({});
      const env = { KUBECONFIG: kubeconfig, XDG_CACHE_HOME: cache };

      const server = await startServer(cwd, { env });
      await server.open('secret.yaml', 'yaml', SECRET);
      await server.open('logs/backup-operator.log', 'log');
      await server.show({ operatorsVisible: true, podLogs: [POD_LOG] });
      await server.latest('operatorsChanged', ({ errorCount }) => errorCount >= 2);
      await server.latest('logGrew', Boolean);
      await server.save('secret.yaml');
      const [{ command }] = await server.actions('logs/backup-operator.log', 3);
      await server.execute(command.command, ...command.arguments);
      const outputs = [await server.client.connection.sendRequest('kubeTriage/diagnose')];
      for (const name of ['checkWorkspace', 'fixWorkspace']) await server.execute(`kubeTriage.server.${name}`);
      for (const args of [
        'doctor',
        'check . -',
        'check --fix',
        'logs logs/deploy.log',
        'operators --fix --grant list:configmaps',
        'why -n ops',
        'why -n ops secret/login',
      ]) {
        const result = await kubeTriage(args.split(' '), { cwd, env, input: SECRET });
        expect(result.status, result.stderr).toBeLessThan(2);
        outputs.push(result);
      }
      expect(writesAmong(requestsOf(`${role}-user`))).toEqual([]);

      outputs.push(await kubeTriage(['check', '.', '-', '--server-dry-run'], { cwd, env, input: SECRET }));
      const requests = requestsOf(`${role}-user`);
      expect(writesAmong(requests)).not.toEqual([]);
      expect(writesAmong(requests).filter(({ requestURI }) => !requestURI.includes('dryRun=All'))).toEqual([]);
      // Applying a Secret, even as a dry run, would answer with its stored data. Its name alone may be asked for.
      const ofSecrets = requests.filter(
        ({ objectRef, verb }) => objectRef?.resource === 'secrets' && verb !== 'create',
      );
      expect(ofSecrets.filter(({ requestURI }) => !requestURI.includes('includeObject=None'))).toEqual([]);

      const cached = readdirSync(cache, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      expect(cached).not.toEqual([]);
      const everything = JSON.stringify([
        outputs,
        server.all(''),
        cached.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')),
      ]);
      expect(everything.includes(/token: (\S+)/.exec(before)[1].slice(-40))).toBe(false);
      expect(readFileSync(kubeconfig, 'utf8')).toBe(before);
    },
  );
});
