// A small but real operator: it takes a lease, runs an informer, and marks an object Ready once the Secret that the
// object names can be read. Its environment gives the kind, the namespace to watch and the format of its log.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as k8s from '@kubernetes/client-node';

const { KIND: kind, GROUP: group, POD_NAME, POD_NAMESPACE, WATCH_NAMESPACE, LOG_FORMAT, SETTINGS } = process.env;
const resource = { group, version: 'v1', plural: `${kind.toLowerCase()}s` };
const RETRY_MS = 400;

const config = new k8s.KubeConfig();
config.loadFromDefault();
const core = config.makeApiClient(k8s.CoreV1Api);
const custom = config.makeApiClient(k8s.CustomObjectsApi);
const leases = config.makeApiClient(k8s.CoordinationV1Api);

function log(message, { namespace, name } = {}, failure = undefined) {
  const error = failure && (typeof failure.body === 'string' ? JSON.parse(failure.body).message : failure.message);
  const now = new Date().toISOString();
  const level = error ? 'error' : 'info';
  if (LOG_FORMAT === 'klog') {
    const time = `${now.slice(5, 7)}${now.slice(8, 10)} ${now.slice(11, 23)}000`;
    const header = `${level[0].toUpperCase()}${time} 1 main.js:1]`;
    const fields = [error && `err=${JSON.stringify(error)}`, name && `${kind.toLowerCase()}="${namespace}/${name}"`];
    console.log([header, JSON.stringify(message), ...fields.filter(Boolean)].join(' '));
  } else if (LOG_FORMAT === 'plain') {
    const subject = name ? ` for ${kind} ${name} in namespace ${namespace}` : '';
    console.log(`${level.toUpperCase()} ${message}${subject}${error ? `: ${error}` : ''}`);
  } else {
    const subject = name && {
      controllerGroup: group,
      controllerKind: kind,
      namespace,
      name,
      reconcileID: randomUUID(),
    };
    console.log(JSON.stringify({ level, ts: now, msg: message, ...subject, error }));
  }
}

async function untilDone(what, subject, attempt) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      log(what, subject, error);
      await sleep(RETRY_MS);
    }
  }
}

async function takeLease() {
  const address = { namespace: POD_NAMESPACE, name: `${kind.toLowerCase()}-lock` };
  const spec = { holderIdentity: `${POD_NAME}_1`, leaseDurationSeconds: 15, renewTime: new k8s.V1MicroTime() };
  const held = await leases.readNamespacedLease(address).catch((error) => {
    if (error.code !== 404) throw error;
  });
  if (held) await leases.replaceNamespacedLease({ ...address, body: { metadata: held.metadata, spec } });
  else await leases.createNamespacedLease({ ...address, body: { metadata: address, spec } });
}

async function reconcile({ namespace, name }) {
  const address = { ...resource, namespace, name };
  const object = informer.get(name, namespace);
  if (!object || object.status?.observedGeneration === object.metadata.generation) return;
  if (object.spec.secret) await core.readNamespacedSecret({ namespace, name: object.spec.secret });
  const status = { observedGeneration: object.metadata.generation, conditions: [{ type: 'Ready', status: 'True' }] };
  const fieldManager = `${kind.toLowerCase()}-operator`;
  await custom.replaceNamespacedCustomObjectStatus({ ...address, fieldManager, body: { ...object, status } });
  log('Reconciled', address);
}

const informer = k8s.makeInformer(
  config,
  `/apis/${group}/v1/${WATCH_NAMESPACE ? `namespaces/${WATCH_NAMESPACE}/` : ''}${resource.plural}`,
  () =>
    untilDone('Informer failed to list', undefined, () =>
      WATCH_NAMESPACE
        ? custom.listNamespacedCustomObject({ ...resource, namespace: WATCH_NAMESPACE })
        : custom.listClusterCustomObject(resource),
    ),
);
for (const change of ['add', 'update']) {
  informer.on(change, ({ metadata }) => untilDone('Reconciler error', metadata, () => reconcile(metadata)));
}
informer.on('error', (error) => {
  log('Informer failed to watch', undefined, error);
  setTimeout(() => informer.start(), RETRY_MS);
});

if (SETTINGS) {
  await core.readNamespacedConfigMap({ namespace: POD_NAMESPACE, name: SETTINGS }).catch((error) => {
    log('unable to load settings', undefined, error);
    process.exit(1);
  });
}
await untilDone('error retrieving resource lock', undefined, takeLease);
setInterval(() => untilDone('Failed to update lock', undefined, takeLease), 5000);
await informer.start();
log('Starting workers');
