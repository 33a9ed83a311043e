import { delimiter, posix, win32 } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Connection } from '../../../src/cluster/client/connection';
import { kubeconfigPaths, listContexts } from '../../../src/cluster/client/kubeconfig/kubeconfig';
import { ConnectionError } from '../../../src/cluster/errors';
import { configOf, folderWith, open } from '../../support/servers/connections';

const CLUSTER = { server: 'https://dev.invalid' };

describe('the files to read', () => {
  test.each([
    [{ KUBECONFIG: 'C:\\a\\config;;D:/b/config;C:\\a\\config' }, ['C:\\a\\config', 'D:\\b\\config']],
    [{ KUBECONFIG: '"C:\\a;b\\config";\\\\nas\\share\\config' }, ['C:\\a;b\\config', '\\\\nas\\share\\config']],
    [{ USERPROFILE: 'C:\\Users\\me', HOMEDRIVE: 'H:', HOMEPATH: '\\me' }, ['C:\\Users\\me\\.kube\\config']],
    [{ KUBECONFIG: '', HOME: 'D:\\home', USERPROFILE: 'C:\\Users\\me' }, ['D:\\home\\.kube\\config']],
  ])('on Windows, with %j', (env, paths) => {
    expect(kubeconfigPaths({ env }, win32)).toEqual(paths);
  });

  test('elsewhere, colons separate, and the flag comes first', () => {
    const env = { KUBECONFIG: '/a;b:/c' };
    expect(kubeconfigPaths({ env }, posix)).toEqual(['/a;b', '/c']);
    expect(kubeconfigPaths({ env, kubeconfig: '/d' }, posix)).toEqual(['/d']);
  });
});

test('the contexts of all files are listed, without credentials', () => {
  const path = folderWith({
    first: configOf({ server: 'https://me:hunter2@dev.invalid/k8s/?key=hunter2' }, {}, 'dev', { namespace: 'shop' }),
    second: configOf({}, {}, 'prod'),
    broken: '[',
  });
  expect(listContexts({ env: { KUBECONFIG: path('first') + delimiter + path('second') } })).toEqual([
    { name: 'dev', server: 'https://dev.invalid/k8s', namespace: 'shop', current: true },
    { name: 'prod', current: false },
  ]);
  expect(listContexts({ kubeconfig: path('broken') })).toEqual([]);
});

test("a connection's identity changes with its own entries alone", () => {
  const identityOf = (config: object) => open({ kubeconfig: folderWith({ config })('config') }).identity;
  const config = configOf(CLUSTER, { token: 'a' });
  expect(identityOf({ ...config, users: [{ name: 'other' }, ...config.users] })).toBe(identityOf(config));
  const changed = [
    config,
    configOf(CLUSTER, { token: 'b' }),
    configOf(CLUSTER, { token: 'a', as: 'kim' }),
    configOf(CLUSTER, { token: 'a', as: 'kim', 'as-groups': ['ops'] }),
    { ...config, kind: 'Kubeconfig' },
    configOf(CLUSTER, { token: 'a' }, 'dev', { namespace: 'shop' }),
    configOf({ ...CLUSTER, 'tls-server-name': 'kubernetes' }, { token: 'a' }),
  ];
  expect(new Set(changed.map(identityOf)).size).toBe(changed.length);
});

test('no kubeconfig crashes the loader', () => {
  const value = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.jsonValue({ maxDepth: 2 }),
    fc.dictionary(fc.string({ unit: 'binary' }), fc.jsonValue()),
  );
  const entry = (...fields: string[]) => fc.dictionary(fc.constantFrom(...fields), value, { maxKeys: 2 });
  const configs = fc
    .tuple(entry('server', 'proxy-url', 'extensions'), entry('exec', 'as-user-extra', 'auth-provider', 'tokenFile'))
    .map(([cluster, user]) => JSON.stringify(configOf({ ...CLUSTER, ...cluster }, user)));
  fc.assert(
    fc.property(fc.oneof(configs, fc.string()), (config) => {
      const opened = Connection.open({ kubeconfig: folderWith({ config })('config') }, AbortSignal.abort());
      return opened instanceof Connection || opened instanceof ConnectionError;
    }),
    { numRuns: 300 },
  );
});
