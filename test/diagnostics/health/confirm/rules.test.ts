import { describe, expect, test } from 'vitest';
import { confirmationOf } from '../../../../src/diagnostics/health/confirm/rules';
import { pod } from '../fixtures';

/** `objects` are by `Kind name` or `Kind namespace/name`. Any other has not arrived. */
function confirm(code, facts, objects, discovery?) {
  const get = (kind, { namespace, name }) => objects[`${kind} ${namespace ? `${namespace}/` : ''}${name}`];
  const found = confirmationOf({ code, facts }, { now: 0, get, discovery: () => discovery });
  return found && `${found.state}: ${found.evidence.join(' ')}`;
}

const serviceWith = (...ready) => ({ selector: { app: 'hook' }, endpoints: ready.map((ready) => ({ ready })) });

test.each([
  ['kind-not-served', { kind: 'Gadget', apiVersion: 'example.com/v1' }],
  ['resource-type-unknown', { resource: 'gadgets' }],
  ['apiservice-unavailable', { apiVersion: 'example.com/v1' }],
  ['webhook-unavailable', { webhook: 'check', service: 'hook', serviceNamespace: 'shop' }],
  ['namespace-terminating', { namespace: 'shop' }],
  ['crash-loop', { namespace: 'shop', pod: 'web' }],
  ['panic', {}],
])('%s is not confirmed by answers that have not arrived', (code, facts) => {
  expect(confirm(code, facts, {})).toBeUndefined();
});

test.each([
  ['absent', 'resolved: Namespace shop is gone.'],
  ['forbidden', 'unverified: You may not read namespace shop.'],
  [{ status: { phase: 'Active' } }, 'resolved: Namespace shop is Active again.'],
  [{ status: { phase: 'Terminating', conditions: null } }, 'active: Namespace shop is still Terminating.'],
  [
    {
      status: {
        phase: 'Terminating',
        conditions: [
          { status: 'False', message: 'All resources discovered.' },
          { status: 'True', message: 'Finalizers remain.' },
        ],
      },
    },
    'active: Namespace shop is still Terminating. Finalizers remain.',
  ],
])('a namespace that is %j', (namespace, expected) => {
  expect(confirm('namespace-terminating', { namespace: 'shop' }, { 'Namespace shop': namespace })).toBe(expected);
});

test.each([
  ['absent', 'unverified: Pod ops/web is gone, and another may have its fault.'],
  ['forbidden', 'unverified: You may not read pod ops/web.'],
  [pod('web'), 'resolved: Pod ops/web is Running.'],
  [pod('web', { ready: false }), 'unverified: Pod ops/web is Running.'],
  [
    pod('web', { ready: false, phase: 'Pending', unschedulable: 'No node fits.' }),
    'active: Pod ops/web is Pending. The pod is Pending. No node fits.',
  ],
])('a pod that could not be scheduled, case %#', (found, expected) => {
  expect(confirm('unschedulable', { namespace: 'ops', pod: 'web' }, { 'Pod ops/web': found })).toBe(expected);
});

describe('a webhook', () => {
  const LOGGED = { webhook: 'check', service: 'hook', serviceNamespace: 'shop', reason: 'no-endpoints' };
  const calling = (name) => ({ clientConfig: { service: { namespace: 'shop', name } } });
  const confirmWith = (webhooks, service, facts: object = LOGGED) =>
    confirm('webhook-unavailable', facts, { 'Webhook check': webhooks, 'Service shop/hook': service });

  test.each([
    [undefined, undefined],
    ['absent', 'active: Service shop/hook does not exist.'],
    ['forbidden', 'unverified: Service shop/hook was not checked: this user may not read it.'],
    [{ error: 'etcd is down.' }, 'unverified: Service shop/hook was not checked: etcd is down.'],
    [{ externalName: 'example.com' }, 'unverified: Service shop/hook points outside the cluster, at example.com.'],
    [serviceWith(), 'active: Service shop/hook has no endpoints: no running pod matches app=hook.'],
    [serviceWith(false), 'active: Service shop/hook has 0 of 1 endpoints ready.'],
    [serviceWith(false, true), 'resolved: Service shop/hook has 1 of 2 endpoints ready.'],
  ])('whose Service is %j', (service, expected) => {
    expect(confirmWith([calling('other'), calling('hook')], service)).toBe(expected);
    expect(confirmWith('forbidden', service)).toBe(expected);
  });

  test('is resolved when it is gone, but not when it cannot be seen', () => {
    expect(confirmWith([], undefined)).toBe('resolved: No webhook check is registered any more.');
    expect(confirmWith('forbidden', undefined, { webhook: 'check' })).toMatch(/^unverified: You may not read/);
  });

  test('stays unverified where endpoints prove nothing', () => {
    expect(confirmWith([{ clientConfig: { url: 'https://example.com' } }], undefined)).toMatch(/^unverified: .* URL/);
    expect(confirmWith([calling('hook')], serviceWith(true), { ...LOGGED, reason: 'timeout' })).toMatch(
      /^unverified: .* its certificate/,
    );
  });
});

test.each([
  ['absent', 'active: No APIService v1.example.com is registered.'],
  ['forbidden', 'active: example.com/v1 does not answer on prod.'],
  [
    { status: { conditions: [{ type: 'Available', status: 'True' }] } },
    'resolved: APIService v1.example.com is available now.',
  ],
  [
    {
      spec: { service: { namespace: 'shop', name: 'api' } },
      status: { conditions: [{ type: 'Available', status: 'False', message: 'No backend.' }] },
    },
    'active: APIService v1.example.com is not available: No backend. Service shop/api does not exist.',
  ],
])('an APIService that is %j', (found, expected) => {
  const discovery = { basis: { source: 'live', context: 'prod' }, kinds: [], unknown: ['example.com/v1'] };
  const objects = { 'APIService v1.example.com': found, 'Service shop/api': 'absent' };
  expect(confirm('apiservice-unavailable', { apiVersion: 'example.com/v1' }, objects, discovery)).toBe(expected);
});
