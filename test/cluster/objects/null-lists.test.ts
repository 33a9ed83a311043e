import { expect, test } from 'vitest';
import { AccessReviews } from '../../../src/cluster/objects/access-reviews';
import { BINDINGS, PODS, ROLES } from '../../../src/cluster/objects/queries';
import { readService } from '../../../src/cluster/objects/services';

const NAME = { namespace: 'ops', name: 'a' };

test('an account with null for its rules has none', async () => {
  const json = async () => ({ status: { resourceRules: null } });
  expect(await new AccessReviews({ json }).rulesOf(NAME)).toEqual([]);
});

test.each([[null], [[{ addresses: null, notReadyAddresses: null }]]])(
  'a Service with the subsets %j has no endpoints',
  async (subsets) => {
    const connection = { json: async () => ({ subsets }), all: async () => [{ endpoints: null }] };
    expect(await readService(connection, NAME)).toMatchObject({ endpoints: [] });
  },
);

test('null lists in pods, roles and bindings are empty', () => {
  const pod = {
    metadata: { ownerReferences: null },
    spec: { initContainers: null, containers: [{ name: 'main' }] },
    status: { conditions: null, containerStatuses: null },
  };
  expect(PODS.transform(pod)).toMatchObject({ owner: undefined, containers: [{ name: 'main', restarts: 0 }] });
  expect(ROLES[0].transform({ rules: null }).rules).toEqual([]);
  expect(BINDINGS[0].transform({ subjects: null }).subjects).toEqual([]);
});
