import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apiPath } from '../../../src/cluster/client/api-path';

test('the core group and the others have their own roots', () => {
  const log = { apiVersion: 'v1', resource: 'pods', namespace: 'shop', name: 'web', subresource: 'log' };
  expect(apiPath(log)).toBe('/api/v1/namespaces/shop/pods/web/log');
  expect(apiPath({ apiVersion: 'apps/v1', resource: 'deployments' })).toBe('/apis/apps/v1/deployments');
});

test('no name leads anywhere but to one object of the resource', () => {
  const names = fc.oneof(fc.constantFrom('.', '..', '../secrets', 'a?watch=1', '\ud800'), fc.string({ minLength: 1 }));
  fc.assert(
    fc.property(names, (name) => {
      const { pathname, search } = new URL(apiPath({ apiVersion: 'v1', resource: 'pods', name }), 'https://x.invalid');
      expect(pathname + search).toMatch(/^\/api\/v1\/pods\/[^/?]+$/);
    }),
  );
});
