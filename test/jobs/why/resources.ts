// Custom resources whose status is written as Flux, Argo CD, cert-manager and simpler operators write theirs.
import type { ControlPlane } from '../../../scripts/sandbox/control-plane';
import { deployment, running } from './faults';
import { minutesAgo, recordEvent } from './workload-cluster';

const GROUP = 'example.com';
export const NAMESPACE = 'resources';
const condition = (type: string, status: string, reason: string, message = '') => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: minutesAgo(9),
});
const ready = { conditions: [condition('Ready', 'True', 'Succeeded'), condition('Degraded', 'False', 'NoErrors')] };
const unready = (reason: string, message: string) => ({ conditions: [condition('Ready', 'False', reason, message)] });

function definition(kind: string, hasStatus = true, properties?: object) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties } };
  const versions = [{ name: 'v1', served: true, storage: true, schema, subresources: hasStatus ? { status: {} } : {} }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: { group: GROUP, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

export async function stageResources(plane: ControlPlane) {
  const definitions = [
    ...['Source', 'Release', 'Database'].map((kind) => definition(kind)),
    definition('Application', false),
    definition('Monitor', true, { status: { type: 'object', properties: { bindings: { type: 'string' } } } }),
    definition('Sync', false, { status: { type: 'object', properties: { health: { type: 'string' } } } }),
    definition('Note', false, { status: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }),
  ];
  await plane.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } }, ...definitions);
  const create = async (kind: string, name: string, spec: object, status?: object, metadata = {}) => {
    const path = `/apis/${GROUP}/v1/namespaces/${NAMESPACE}/${kind.toLowerCase()}s`;
    const { json } = await plane.request('POST', path, {
      apiVersion: `${GROUP}/v1`,
      kind,
      metadata: { name, ...metadata },
      spec,
      status,
    });
    if (status) await plane.request('PUT', `${path}/${name}/status`, { ...(json as object), status });
    return json as { metadata };
  };
  const run = (name: string, program: string, ownerReferences?: object[]) =>
    plane.request('POST', `/apis/apps/v1/namespaces/${NAMESPACE}/deployments`, {
      ...deployment(name, running(program)),
      metadata: { name, ownerReferences },
    });

  await create('Source', 'good', {}, ready);
  await create(
    'Source',
    'git',
    {},
    unready('GitOperationFailed', 'failed to checkout: dial tcp: lookup git.example.com: no such host'),
  );
  await create(
    'Release',
    'base',
    { sourceRef: { kind: 'Source', name: 'git' } },
    unready('ArtifactFailed', 'Source artifact not found, retrying in 30s'),
  );
  await create(
    'Release',
    'shop',
    { sourceRef: { kind: 'Source', name: 'good' }, dependsOn: [{ name: 'base' }] },
    unready('DependencyNotReady', "dependency 'resources/base' is not ready"),
  );
  await create('Release', 'typo', { sourceRef: { name: 'godo' } }, unready('ArtifactFailed', 'no artifact'));
  for (const [name, other] of [
    ['hen', 'egg'],
    ['egg', 'hen'],
  ]) {
    await create(
      'Release',
      name,
      { dependsOn: [{ name: other }] },
      unready('DependencyNotReady', `dependency 'resources/${other}' is not ready`),
    );
  }
  await create('Application', 'plain', {});
  for (const kind of ['Monitor', 'Sync', 'Note']) await create(kind, 'plain', {});
  await create('Application', 'synced', {}, { health: { status: 'Healthy' }, sync: { status: 'Synced' } });
  const resources = [
    {
      group: 'apps',
      kind: 'Deployment',
      namespace: NAMESPACE,
      name: 'cart',
      status: 'Synced',
      health: { status: 'Degraded' },
    },
  ];
  await create(
    'Application',
    'degraded',
    {},
    { health: { status: 'Degraded' }, sync: { status: 'Synced' }, resources },
  );
  await run('cart', 'absent');
  const timeout = `health check failed: timeout waiting for: [Deployment/${NAMESPACE}/cart status: 'InProgress']`;
  await create('Release', 'cart', {}, unready('HealthCheckFailed', timeout));
  const { uid } = (await create('Database', 'orders', {}, unready('Waiting', 'Waiting for the instances'))).metadata;
  await run('orders', 'greedy', [
    { apiVersion: `${GROUP}/v1`, kind: 'Database', name: 'orders', uid, controller: true },
  ]);
  await create('Database', 'untouched', {});
  await recordEvent(
    plane,
    await create('Database', 'recovered', {}, ready),
    'ReconcileFailed',
    'secret "db" not found',
  );
  await recordEvent(
    plane,
    await create('Database', 'terse', {}, unready('Error', '')),
    'ReconcileFailed',
    'secret "db" not found',
  );
}
