import { expect, test } from 'vitest';
import { proxyFromEnvironment } from '../../../src/cluster/client/kubeconfig/proxy';

test.each([
  ['https://api.corp.invalid', 'corp.invalid', true],
  ['https://corp.invalid', 'corp.invalid', true],
  ['https://notcorp.invalid', 'corp.invalid', false],
  ['https://corp.invalid', '.corp.invalid', false],
  ['https://api.corp.invalid', 'other, *.CORP.invalid', true],
  ['https://corp.invalid', 'corp.invalid:443', true],
  ['https://corp.invalid:6443', 'corp.invalid:443', false],
  ['https://corp.invalid', '*', true],
  ['https://192.0.2.7:6443', '192.0.2.0/24', true],
  ['https://192.0.2.7', '192.0.2.128/25,2.7,192.0.2.0/99', false],
  ['https://[2001:db8::1]', '2001:db8::/32', true],
  ['https://[2001:db8::1]:6443', '[2001:db8::1]:6443', true],
  ['https://localhost', '', true],
  ['https://[::1]', '', true],
])('%s with NO_PROXY=%s goes direct: %s', (server, NO_PROXY, direct) => {
  expect(proxyFromEnvironment(new URL(server), { HTTPS_PROXY: 'proxy', NO_PROXY })).toBe(direct ? undefined : 'proxy');
});

test('each scheme has its own variable, and capitals come first', () => {
  const server = new URL('https://corp.invalid');
  expect(proxyFromEnvironment(server, { HTTP_PROXY: 'a', ALL_PROXY: 'b' })).toBeUndefined();
  expect(proxyFromEnvironment(server, { https_proxy: 'a', HTTPS_PROXY: 'b' })).toBe('b');
});
