import { readFileSync } from 'node:fs';
import { delimiter, relative } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { certify } from '../../support/servers/certificates';
import { describeWith, useControlPlane } from '../../support/cluster';
import { base64, configOf, failureOf, folderWith, kubeconfigOf, open, plugin } from '../../support/servers/connections';
import { doctor, failures } from '../../support/diagnosis';
import { besideKubectl, envOf, REVIEWS } from '../../support/servers/kubectl';

const authority = certify('test-authority', { authority: true });
const alice = certify('alice', { issuer: authority });
const BOB = 'system:serviceaccount:default:bob';

describeWith('cluster')('kubeconfigs and logins, beside kubectl', () => {
  const plane = useControlPlane({ flags: [`--client-ca-file=${folderWith({ ca: authority.cert })('ca')}`] });
  const { cluster, admin, kubectl, kubectlsUser, ourUser, expectBothToBe } = besideKubectl(plane);
  let bobsToken: string;

  beforeAll(async () => {
    const accounts = '/api/v1/namespaces/default/serviceaccounts';
    await plane().request('POST', accounts, { metadata: { name: 'bob' } });
    bobsToken = JSON.parse((await plane().request('POST', `${accounts}/bob/token`, { spec: {} })).text).status.token;
  });

  test('in a KUBECONFIG list, the first file to define a thing wins, and absent files are skipped', async () => {
    const path = folderWith({
      first: { 'current-context': 'dev', users: [{ name: 'dev', user: { token: bobsToken } }] },
      empty: '',
      second: { ...configOf(cluster(), admin(), 'dev', { namespace: 'shop' }), 'current-context': 'prod' },
      third: configOf(cluster(), admin(), 'prod'),
    });
    const env = {
      KUBECONFIG: [path('absent'), path('first'), '', path('empty'), path('second'), path('first'), path('third')].join(
        delimiter,
      ),
    };
    await expectBothToBe(BOB, { env });
    await expectBothToBe('admin', { env, context: 'prod' });
    await expectBothToBe('admin', { env, kubeconfig: path('third') });
    expect(open({ env }).namespace).toBe(
      await kubectl({ env }, 'config', 'view', '--minify', '-o=jsonpath={..namespace}'),
    );
  });

  test('~/.kube/config, and a KUBECONFIG relative to the working folder', async () => {
    const path = folderWith({
      '.kube/config': configOf(cluster(), admin()),
      other: configOf(cluster(), { token: bobsToken }),
    });
    await expectBothToBe('admin', { env: { HOME: path() } });
    await expectBothToBe(BOB, { env: { HOME: path(), KUBECONFIG: relative('.', path('other')) } });
  });

  test('each path is relative to the file that holds it', async () => {
    const { users, ...rest } = configOf(cluster({ 'certificate-authority': 'pki/ca.crt' }), {
      'client-certificate': 'alice.crt',
      'client-key': '../keys/alice.key',
    });
    const path = folderWith({
      'a/config': rest,
      'a/pki/ca.crt': readFileSync(plane().certificateFile),
      'b/config': { users },
      'b/alice.crt': alice.cert,
      'keys/alice.key': alice.key,
    });
    await expectBothToBe('alice', { env: { KUBECONFIG: path('a/config') + delimiter + path('b/config') } });
  });

  test('certificates within the kubeconfig', async () => {
    const inline = {
      server: plane().server,
      'certificate-authority-data': base64(readFileSync(plane().certificateFile, 'utf8')),
    };
    const user = { 'client-certificate-data': base64(alice.cert), 'client-key-data': base64(alice.key) };
    await expectBothToBe('alice', { kubeconfig: kubeconfigOf(inline, user) });
  });

  test.each([
    ['CRLF and a byte-order mark', (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['UTF-16', (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    [
      "YAML 1.1's booleans",
      (text: string) => text.replace(/certificate-authority: .*/, 'insecure-skip-tls-verify: yes'),
    ],
    ['a name that looks like a number', (text: string) => text.replaceAll(': dev', ': 123e4567')],
    ['an empty list item', (text: string) => text.replace('users:', 'users:\n  -')],
    [
      'nulls and unknown fields',
      (text: string) => text.replace(/( +)token:/, '$1exec: null\n$1token-file: absent\n$&'),
    ],
  ])('a kubeconfig with %s', async (_, encode) => {
    const config = encode(stringify(configOf(cluster(), admin())));
    await expectBothToBe('admin', { kubeconfig: folderWith({ config })('config') });
  });

  test('tokenFile, alone and beside a token', async () => {
    const path = folderWith({
      token: `${bobsToken}\n`,
      alone: configOf(cluster(), { tokenFile: 'token' }),
      both: configOf(cluster(), { tokenFile: 'token', ...admin() }),
      absent: configOf(cluster(), { tokenFile: 'none', ...admin() }),
    });
    await expectBothToBe(BOB, { kubeconfig: path('alone') });
    await expectBothToBe(BOB, { kubeconfig: path('both') });
    await expectBothToBe('admin', { kubeconfig: path('absent') });
  });

  test('a plugin gets its arguments, its environment and the same KUBERNETES_EXEC_INFO', async () => {
    const env = [{ name: 'TOKEN', value: bobsToken }];
    const { user, runs } = plugin('reply({ token: process.env.TOKEN })', { env, provideClusterInfo: true });
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'dev' } }];
    await expectBothToBe(BOB, {
      kubeconfig: kubeconfigOf(cluster({ extensions, 'tls-server-name': 'kubernetes' }), user),
    });
    const [theirs, ours] = runs();
    expect(ours.info).toEqual(theirs.info);
  });

  test.skipIf(process.platform === 'win32')('a plugin by a relative path, or on PATH, that prints YAML', async () => {
    const apiVersion = 'client.authentication.k8s.io/v1beta1';
    const path = folderWith({
      'bin/login': `#!/bin/sh\nprintf 'kind: ExecCredential\\napiVersion: ${apiVersion}\\nstatus: {token: ${bobsToken}}'`,
      relative: configOf(cluster(), { exec: { apiVersion, command: './bin/login' } }),
      bare: configOf(cluster(), { exec: { apiVersion, command: 'login' } }),
    });
    await expectBothToBe(BOB, { kubeconfig: path('relative') });
    await expectBothToBe(BOB, { kubeconfig: path('bare'), env: { PATH: path('bin') } });
  });

  test.skipIf(process.platform === 'win32')(
    'a plugin is looked up on our PATH, not on the one that it gets',
    async () => {
      const apiVersion = 'client.authentication.k8s.io/v1beta1';
      const login = (token: string) =>
        `#!/bin/sh\nprintf 'kind: ExecCredential\\napiVersion: ${apiVersion}\\nstatus: {token: ${token}}'`;
      const path = folderWith({ 'ours/login': login(bobsToken), 'its/login': login(plane().token) });
      const exec = { apiVersion, command: 'login', env: [{ name: 'PATH', value: path('its') }] };
      const kubeconfig = kubeconfigOf(cluster(), { exec });
      await expectBothToBe(BOB, { kubeconfig, env: { PATH: path('ours') } });
      for (const PATH of [path(), relative('.', path('ours'))]) {
        await expect(kubectlsUser({ kubeconfig, env: { PATH } })).rejects.toThrow(/executable login not found/);
        expect(await failureOf(ourUser({ kubeconfig, env: { PATH } }))).toMatchObject({
          title: 'Credential plugin not found',
        });
      }
    },
  );

  test('a client certificate from a plugin', async () => {
    const { user } = plugin(
      `reply(${JSON.stringify({ clientCertificateData: alice.cert, clientKeyData: alice.key })})`,
    );
    await expectBothToBe('alice', { kubeconfig: kubeconfigOf(cluster(), user) });
  });

  test('a token keeps a plugin from running', async () => {
    const { user, runs } = plugin('process.exit(1)');
    await expectBothToBe('admin', { kubeconfig: kubeconfigOf(cluster(), { ...user, ...admin() }) });
    expect(runs()).toEqual([]);
  });

  test("the oidc provider's id-token, without writing the kubeconfig", async () => {
    const config = { 'id-token': bobsToken, 'client-id': 'kubectl', 'idp-issuer-url': plane().server };
    const kubeconfig = kubeconfigOf(cluster(), { 'auth-provider': { name: 'oidc', config } });
    const before = readFileSync(kubeconfig);
    await expectBothToBe(BOB, { kubeconfig });
    expect(readFileSync(kubeconfig)).toEqual(before);
  });

  test('impersonation of a user, a uid, groups and extras', async () => {
    const extra = { 'example.com/scope': ['view', 'édit'] };
    const user = { ...admin(), as: 'zoë', 'as-uid': '7', 'as-groups': ['dev', 'ops'], 'as-user-extra': extra };
    const kubeconfig = kubeconfigOf(cluster(), user);
    await expectBothToBe('zoë', { kubeconfig });

    const { text } = await open({ kubeconfig }).request(REVIEWS, {
      method: 'POST',
      body: {},
      headers: { 'Impersonate-User': 'carol' },
    });
    expect(JSON.parse(text).status.userInfo).toEqual({ username: 'carol', groups: ['system:authenticated'] });
  });

  // kubectl reads the mount from a fixed place, so it cannot take part here.
  test("a pod's own credentials, unless a kubeconfig names a context", async () => {
    const mount = folderWith({ token: bobsToken, namespace: 'shop', 'ca.crt': readFileSync(plane().certificateFile) });
    const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(plane().port) };
    const inPod = { env: envOf({ env }), serviceAccountFolder: mount() };
    expect(await ourUser(inPod)).toMatchObject({ username: BOB });
    expect(open(inPod)).toMatchObject({ context: 'in-cluster', namespace: 'shop' });
    expect(await ourUser({ ...inPod, kubeconfig: plane().kubeconfig })).toMatchObject({ username: 'admin' });
  });

  test('a client key is not looked at without a certificate', async () => {
    const user = { ...admin(), 'client-key': 'absent', 'client-key-data': base64(alice.key) };
    await expectBothToBe('admin', { kubeconfig: kubeconfigOf(cluster(), user) });
  });

  const withUser = (user: object) => configOf(cluster(), { ...admin(), ...user });
  const withPlugin = (exec: object) => configOf(cluster(), plugin(`reply({ token: '${plane().token}' })`, exec).user);

  test.each<[string, () => object | string]>([
    ['exec.apiVersion other than', () => withPlugin({ apiVersion: 'client.authentication.k8s.io/v1alpha1' })],
    ['exec.apiVersion other than', () => withUser(plugin('', { apiVersion: 'v1' }).user)],
    ['has no exec.interactiveMode', () => withPlugin({ interactiveMode: undefined })],
    ['exec.interactiveMode other than', () => withPlugin({ interactiveMode: 'never' })],
    ['a variable without a name', () => withPlugin({ env: [{ value: 'x' }] })],
    [
      'quotes around the value at users[0].user.exec.env[0].value',
      () => withPlugin({ env: [{ name: 'A', value: 'on' }] }),
    ],
    ['both token and password', () => withUser({ password: 'x' })],
    [
      'both tokenFile and username',
      () => configOf(cluster(), { tokenFile: folderWith({ token: plane().token })('token'), username: 'me' }),
    ],
    ['an auth-provider other than oidc', () => withUser({ 'auth-provider': { name: 'gcp' } })],
    ['lacks idp-issuer-url', () => withUser({ 'auth-provider': { name: 'oidc', config: { 'id-token': 'x' } } })],
    [
      'a list at users[0].user.as-user-extra.scope',
      () => withUser({ as: 'admin', 'as-user-extra': { scope: 'view' } }),
    ],
    ['a token with a line break', () => withUser({ token: `${plane().token}\n` })],
    ['white space around it', () => configOf(cluster({ server: `${plane().server} ` }), admin())],
    ['a mapping at preferences', () => ({ ...withUser({}), preferences: [] })],
    ['an empty string at users[0].user.exec', () => withUser({ exec: '' })],
    ['a name of its own', () => withUser({ extensions: [1, 2].map((n) => ({ name: 'a', extension: { n } })) })],
    ['a kind other than Config', () => ({ ...withUser({}), kind: 'Kubeconfig' })],
    ['an apiVersion other than v1', () => ({ ...withUser({}), apiVersion: 'v2' })],
    [
      'base64, without spaces, at users[1].user.client-key-data',
      () => ({
        ...withUser({}),
        users: [...withUser({}).users, { name: 'old', user: { 'client-key-data': 'DATA+OMITTED!' } }],
      }),
    ],
    [
      'true or false at clusters[0].cluster.disable-compression',
      () => stringify(configOf(cluster({ 'disable-compression': true }), admin())).replace('true', '"yes"'),
    ],
  ])('the doctor reports what only kubectl refuses, and goes on: %s', async (words, config) => {
    const options = { kubeconfig: folderWith({ config: config() })('config') };
    await expect(kubectlsUser(options)).rejects.toThrow();
    const diagnosis = await doctor(options);
    expect(diagnosis.usable).toBe(true);
    expect(failures(diagnosis).filter((line) => line.startsWith('Kubeconfig: kubeconfig-invalid'))).toEqual([
      expect.stringContaining(words),
    ]);
  });

  test.each([
    ['as-groups without as', () => withUser({ 'as-groups': ['ops'] }), 'kubeconfig-invalid'],
    ['as-uid without as', () => withUser({ 'as-uid': '7' }), 'kubeconfig-invalid'],
    ['as-user-extra without as', () => withUser({ 'as-user-extra': { scope: ['view'] } }), 'kubeconfig-invalid'],
    [
      'an authority beside insecure-skip-tls-verify',
      () => configOf(cluster({ 'insecure-skip-tls-verify': true }), admin()),
      'kubeconfig-invalid',
    ],
    [
      'a token beside a password',
      () => configOf(cluster(), { ...admin(), username: 'me', password: 'x' }),
      'kubeconfig-invalid',
    ],
    [
      'a name twice in one file',
      () => ({ ...configOf(cluster()), users: Array(2).fill({ name: 'dev', user: admin() }) }),
      'kubeconfig-invalid',
    ],
    ['a removed auth-provider', () => configOf(cluster(), { 'auth-provider': { name: 'gcp' } }), 'kubeconfig-invalid'],
    [
      'a plugin that needs a terminal',
      () => configOf(cluster(), plugin('', { interactiveMode: 'Always' }).user),
      'credential-plugin-failed',
    ],
    [
      'a wrong tls-server-name',
      () => configOf(cluster({ 'tls-server-name': 'other.invalid' }), admin()),
      'tls-untrusted',
    ],
    [
      'impersonation without the right to',
      () => configOf(cluster(), { token: bobsToken, as: 'admin' }),
      'unauthorized',
    ],
  ])('both refuse %s', async (_, config, code) => {
    const options = { kubeconfig: folderWith({ config: config() })('config') };
    await expect(kubectlsUser(options)).rejects.toThrow();
    expect(await failureOf(ourUser(options))).toMatchObject({ code });
  });
});
