import { resourceOf } from '../../../../src/diagnostics/health/controllers/resource';
import type { ServedKind } from '../../../../src/model/target/discovery';

function served(kind: string, group: string): ServedKind {
  const resource = `${kind.toLowerCase()}s`;
  const apiVersion = group ? `${group}/v1` : 'v1';
  return { apiVersion, group, kind, resource, namespaced: true, verbs: [], subresources: ['status'], shortNames: [] };
}

export const WIDGET = served('Widget', 'toys.acme.io');
export const KINDS = [
  ...[WIDGET, served('Gadget', 'toys.acme.io'), served('Application', 'argoproj.io')],
  ...['Secret', 'Service', 'Deployment', 'Namespace', 'Event'].map((kind) => served(kind, '')),
];

/** The time at this minute of the hour in which the tests play. */
export const at = (minute: number) => new Date(Date.UTC(2026, 0, 5, 10, minute)).toISOString();

/** Widget shop/web, created at minute 1. */
export function widget(metadata = {}, status = {}) {
  const identity = { namespace: 'shop', name: 'web', uid: '4f1c-77', generation: 1, creationTimestamp: at(1) };
  return resourceOf(WIDGET, { kind: 'Widget', metadata: { ...identity, ...metadata }, status });
}
