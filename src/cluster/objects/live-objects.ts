import type { V1ValidatingWebhookConfiguration } from '@kubernetes/client-node';
import type { LiveObjects, Lookup, NameOf, ObjectName } from '../../diagnostics/health/confirm/cluster-view';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { unlessRefused } from '../errors';
import { lookUp } from './lookup';
import { readPresence, readRelease } from './names';
import { readService } from './services';
import { readPod } from './workloads';

type Reader<T, Name = ObjectName> = (connection: Connection, name: Name) => Promise<T>;

const READERS: { readonly [Kind in keyof LiveObjects]: Reader<LiveObjects[Kind], NameOf<Kind>> } = {
  APIService: wholeObject('apiregistration.k8s.io/v1', 'apiservices'),
  Namespace: wholeObject('v1', 'namespaces'),
  Pod: (connection, name) => lookUp(readPod(connection, name)),
  Presence: readPresence,
  Release: readRelease,
  Service: readService,
  Webhook: readWebhooks,
};

export function readLiveObject<Kind extends keyof LiveObjects>(
  connection: Connection,
  kind: Kind,
  name: NameOf<Kind>,
): Promise<LiveObjects[Kind]> {
  return READERS[kind](connection, name);
}

function wholeObject<T extends object>(apiVersion: string, resource: string): Reader<Lookup<T>> {
  return (connection, { namespace, name }) =>
    lookUp(connection.json<T>(apiPath({ apiVersion, resource, namespace, name })));
}

async function readWebhooks(connection: Connection, { name }: ObjectName): Promise<LiveObjects['Webhook']> {
  const lists = ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'].map((resource) =>
    connection.all<Wire<V1ValidatingWebhookConfiguration>>(
      apiPath({ apiVersion: 'admissionregistration.k8s.io/v1', resource }),
    ),
  );
  const configurations = (await unlessRefused(Promise.all(lists)))?.flat();
  if (!configurations) return 'forbidden';
  return configurations.flatMap(({ webhooks }) => webhooks ?? []).filter((webhook) => webhook.name === name);
}
