import { expect, test } from 'vitest';
import { scanLog } from '../../../../src/diagnostics/logs/scan';

const HOST = 'https://10.43.0.1:443';
const aiohttp = (path) => `ClientResponseError: 403, message='Forbidden', url=URL('${HOST}${path}')`;
const fabric8 = (method, path) => `Failure executing: ${method} at: ${HOST}${path}. Message: Forbidden.`;
const PODS = { resource: 'pods', group: '', namespace: 'shop' };

test.each([
  [aiohttp('/apis/acme.io/v1/backups'), { verb: 'list', resource: 'backups', group: 'acme.io' }],
  [aiohttp('/api/v1/namespaces/shop/pods?watch=true'), { ...PODS, verb: 'watch', informer: 'true' }],
  [aiohttp('/api/v1/watch/namespaces/shop/pods'), { ...PODS, verb: 'watch', informer: 'true' }],
  [aiohttp('/api/v1/namespaces/shop/pods'), { ...PODS, verb: 'list', verbAssumed: 'true' }],
  [aiohttp('/api/v1/namespaces/shop/pods?fieldSelector=metadata.name%3Dweb'), { ...PODS, verb: 'list', name: 'web' }],
  [fabric8('GET', '/api/v1/namespaces/shop/pods/web/log'), { ...PODS, verb: 'get', resource: 'pods/log', name: 'web' }],
  [fabric8('POST', '/api/v1/namespaces/shop/pods'), { ...PODS, verb: 'create' }],
  [fabric8('DELETE', '/api/v1/namespaces/shop/pods'), { ...PODS, verb: 'deletecollection' }],
  [fabric8('PUT', '/api/v1/namespaces/shop'), { ...PODS, verb: 'update', resource: 'namespaces', name: 'shop' }],
  ['informer on /api/v1/namespaces/shop/pods failed: Error: Forbidden', { ...PODS, verb: 'list', informer: 'true' }],
  [
    `Response code 403 (Forbidden) {"url":"${HOST}/api/v1/namespaces/shop/pods/web","method":"PATCH"}`,
    { ...PODS, verb: 'patch', name: 'web' },
  ],
  [aiohttp('/apis/acme.io/v1'), {}],
])('%s', (entry, facts) => {
  expect(scanLog(`2026-01-02T03:04:05Z ERROR ${entry}\n`).map((found) => [found.code, found.facts])).toEqual([
    ['rbac-forbidden', facts],
  ]);
});

test("another server's 403 is no refusal of the API server", () => {
  const [{ code }] = scanLog('ERROR 403 Client Error: Forbidden for url: https://shop.example.com/api/v1/orders\n');
  expect(code).not.toBe('rbac-forbidden');
});

test("a status and the server's reason on the next line are one finding", () => {
  const reason = 'User "kim" cannot list resource "pods" in API group "" at the cluster scope';
  const log = `ERROR listing /api/v1/pods failed: HTTP-Code: 403\nBody: pods is forbidden: ${reason}\n`;
  expect(scanLog(log)).toMatchObject([{ facts: { user: 'kim', verb: 'list' } }]);
});
