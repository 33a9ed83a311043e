import { expect, test } from 'vitest';
import { confirmKind, confirmResourceType } from '../../../../src/diagnostics/health/confirm/discovery';

const INGRESS = {
  apiVersion: 'networking.k8s.io/v1',
  group: 'networking.k8s.io',
  kind: 'Ingress',
  resource: 'ingresses',
  shortNames: ['ing'],
};
const LIVE = { basis: { source: 'live', context: 'prod' }, kinds: [INGRESS], unknown: [] };
const GADGET = { kind: 'Gadget', apiVersion: 'example.com/v1' };

test('a kind that moved is found in its new group', () => {
  expect(confirmKind({ kind: 'Ingress', apiVersion: 'extensions/v1beta1' }, LIVE)).toMatchObject({
    state: 'active',
    evidence: ['prod serves Ingress as networking.k8s.io/v1, not extensions/v1beta1.'],
  });
});

test('only live and complete discovery says that a kind is absent', () => {
  expect(confirmKind(GADGET, LIVE).state).toBe('active');
  expect(confirmKind(GADGET, { ...LIVE, unknown: ['other.example.com/v1'] }).state).toBe('active');
  expect(confirmKind(GADGET, { ...LIVE, unknown: ['example.com/v1'] }).state).toBe('unverified');
  expect(confirmKind(GADGET, { ...LIVE, basis: { source: 'cache', context: 'prod', ageMs: 0 } }).state).toBe(
    'unverified',
  );
  const bundled = { ...LIVE, basis: { source: 'bundled', version: '1.34' } };
  expect(confirmKind(GADGET, bundled)).toEqual({ state: 'unverified', evidence: [] });
});

test.each(['ing', 'Ingress', 'ingresses.networking.k8s.io', 'ingresses.v1.networking.k8s.io'])(
  '%s names a resource type, as it does to kubectl',
  (resource) => expect(confirmResourceType({ resource }, LIVE).evidence[0]).toContain('prod serves ingresses'),
);
