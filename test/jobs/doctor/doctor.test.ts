import { writeFileSync } from 'node:fs';
import net from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { freePort, waitFor } from '../../../scripts/sandbox/processes';
import { diagnose } from '../../../src/jobs/doctor/doctor';
import { certify } from '../../support/servers/certificates';
import { kubeTriage } from '../../support/command';
import {
  base64,
  configOf,
  failureOf,
  folderWith,
  jwt,
  kubeconfigOf,
  open,
  plugin,
} from '../../support/servers/connections';
import { doctor, failures, onlyFailure, stepOf, TOKEN } from '../../support/diagnosis';

describe('the kubeconfig', () => {
  const valid = configOf({ server: 'https://cluster.invalid' }, { token: TOKEN });
  const withFile = (config: string | object) => ({ kubeconfig: folderWith({ config })('config') });

  test('with none, the localhost:8080 trap is explained, and nothing is dialled', async () => {
    const connect = vi.spyOn(net.Socket.prototype, 'connect').mockImplementation(() => {
      throw new Error('dialled');
    });
    onTestFinished(() => connect.mockRestore());
    const path = folderWith({ empty: '' });
    expect(await onlyFailure({ env: { HOME: path() } })).toContain(
      `Kubeconfig: no-kubeconfig: There is no kubeconfig: ${path('.kube/config')} does not exist. kubectl then talks to localhost:8080`,
    );
    expect(await onlyFailure({ env: { KUBECONFIG: path('empty') } })).toMatch(
      /no-kubeconfig: .*empty holds no context/,
    );
    expect(await onlyFailure(withFile({ ...valid, 'current-context': '' }))).toMatch(
      /no current-context.*8080.*use-context: dev/,
    );
    expect(connect).not.toHaveBeenCalled();
  });

  test.each([
    [{ ...valid, 'current-context': 'deb' }, 'no context named "deb". Did you mean "dev"?'],
    [{ ...valid, clusters: [] }, 'no cluster named "dev". Add the file'],
    [{ ...valid, users: [{ name: 'production' }] }, 'no user named "dev". Name one that it has (production)'],
    [configOf({}), 'has no server'],
    [configOf({ server: `ftp://me:${TOKEN}@cluster.invalid` }), 'has a server that is no http(s) URL'],
    [configOf({ server: 'https://cluster.invalid', 'proxy-url': `ftp://me:${TOKEN}@x.invalid` }), 'from its proxy-url'],
    [configOf({ server: 'https://cluster.invalid', 'certificate-authority': 'ca.crt' }), 'ca.crt does not exist'],
    [configOf({ server: 'https://cluster.invalid', 'certificate-authority-data': 'AAAA' }), 'holds no certificate'],
    [configOf({ server: 'https://cluster.invalid' }, { tokenFile: 'jwt' }), 'jwt does not exist'],
    [configOf({ server: 'https://cluster.invalid' }, { token: `${TOKEN}\n${TOKEN}` }), 'holds a line break'],
    [
      configOf(
        { server: 'https://cluster.invalid' },
        { 'client-certificate-data': base64(certify('alice').cert), 'client-key-data': base64(certify('bob').key) },
      ),
      'no client-key that fits',
    ],
    [configOf({ server: 'https://cluster.invalid' }, { token: [TOKEN] }), 'needs a string at users[0].user.token'],
    [`users:\n- user:\n    token: "${TOKEN}\\q"\n`, 'is not valid YAML at line 3'],
    [`users:\n- user:\n    token: *${TOKEN}\n`, 'alias'],
    [TOKEN, 'needs a mapping at its top level'],
  ])('what is wrong in it is named, and no credential quoted (%#)', async (config, words) => {
    const found = await onlyFailure(withFile(config));
    expect(found).toMatch(/^Kubeconfig: kubeconfig-invalid: /);
    expect(found).toContain(words);
  });

  test('a file or a context that was asked for must exist', async () => {
    const path = folderWith();
    expect(await onlyFailure({ kubeconfig: path('absent') })).toContain(
      `kubeconfig-invalid: The kubeconfig file ${path('absent')} does not exist.`,
    );
    expect(await onlyFailure({ kubeconfig: path() })).toContain('cannot be read (EISDIR)');
    expect(await onlyFailure({ context: 'prod', env: { HOME: path() } })).toContain('no context named "prod"');
  });
});

describe('the credentials', () => {
  const withUser = async (user: object) => ({
    kubeconfig: kubeconfigOf({ server: `https://127.0.0.1:${await freePort()}` }, user),
  });

  test('an expired token is dated, even while the server is down', async () => {
    expect(failures(await doctor(await withUser({ token: jwt({ exp: 1_600_000_000 }) })))).toEqual([
      expect.stringContaining('Credentials: unauthorized: The token of user "dev" expired on 2020-09-13 12:26 UTC.'),
      expect.stringContaining('Address: apiserver-unreachable'),
    ]);
  });

  test('a missing plugin comes with its install hint', async () => {
    const { user } = plugin('', { command: 'absent-login-plugin', installHint: 'Run:\n  brew install login' });
    expect(await onlyFailure(await withUser(user))).toContain(
      'Credentials: credential-plugin-failed: The credential plugin absent-login-plugin was not found. The kubeconfig says: "Run: brew install login".',
    );
  });

  test.each([
    [
      `console.error('\\x1b[31mSSO session ended\\x1b[0m'); process.exit(3)`,
      'failed with exit status 3. It said: "SSO session ended".',
    ],
    [
      `console.error('bad', process.env.CLIENT_SECRET, 'Bearer abc123def456'); process.exit(1)`,
      'It said: "bad [masked] Bearer [masked]"',
    ],
    [`console.log('${TOKEN}')`, 'printed something that is no ExecCredential'],
    [`info.apiVersion = 'v0'; reply({ token: '${TOKEN}' })`, 'answered in another apiVersion'],
    [`reply({})`, 'gave neither a token nor a client certificate'],
    [`reply({ clientKeyData: '${TOKEN}' })`, 'do not belong together'],
  ])('a plugin that fails is quoted, less its secrets (%#)', async (body, words) => {
    const { user } = plugin(body, { env: [{ name: 'CLIENT_SECRET', value: TOKEN }] });
    expect(await onlyFailure(await withUser(user))).toContain(words);
  });

  test('what a plugin says is shown even when input is piped, less its secrets', async () => {
    const body = `console.error('Open https://login.invalid/device for', process.env.CLIENT_SECRET); reply({ token: 'x' })`;
    const { kubeconfig } = await withUser(plugin(body, { env: [{ name: 'CLIENT_SECRET', value: TOKEN }] }).user);
    const { stderr } = await kubeTriage(['doctor', '--kubeconfig', kubeconfig], { input: '' });
    expect(stderr).toContain('Open https://login.invalid/device for [masked]');
  });

  test('a plugin that hangs is stopped', async () => {
    const { user, runs } = plugin(`console.error('Open your browser'); setInterval(() => {}, 1000)`);
    expect(await onlyFailure({ ...(await withUser(user)), limits: { plugin: 2000 } })).toContain(
      'gave no answer in 2 s and was stopped. It said: "Open your browser".',
    );
    await waitFor('its end', () => expect(() => process.kill(runs()[0].pid, 0)).toThrow() ?? true);
  });

  test('a plugin that failed runs again only when the user asks', async () => {
    const { user, runs, path } = plugin(`reply({ token: file('token') })`);
    writeFileSync(path('token'), '');
    const connection = open(await withUser(user));
    await Promise.all([1, 2, 3].map(() => failureOf(connection.json('/version'))));
    writeFileSync(path('token'), TOKEN);
    expect(await failureOf(connection.json('/version'))).toMatchObject({ code: 'credential-plugin-failed' });
    expect(connection.failure?.finding.code).toBe('credential-plugin-failed');
    expect(runs()).toHaveLength(1);

    expect(stepOf(await diagnose(connection), 'Credentials').outcome).toBe('passed');
    expect(runs()).toHaveLength(2);
  });

  test("a browser that holds on to a plugin's output does not hold up the login", async () => {
    const { user } = plugin(`
      const browser = require('node:child_process').spawn(process.execPath, ['-e', 'setInterval(() => process.stderr.write("."), 50)'], { stdio: 'inherit' });
      browser.unref();
      reply({ token: 'x' })`);
    expect(stepOf(await doctor(await withUser(user)), 'Credentials').outcome).toBe('passed');
  });
});
