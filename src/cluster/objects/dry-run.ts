import type { Rejection } from '../../diagnostics/manifests/rejection';
import type { ServedKind } from '../../model/target/discovery';
import { apiPath, type Connection } from '../client/connection';
import { ApiError } from '../errors';

const QUERY = { dryRun: 'All', fieldValidation: 'Strict', fieldManager: 'kube-triage' };
/** `kubectl get -o yaml` prints these. They belong to the exported object, so they are not sent. */
const SET_BY_SERVER = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];

export interface DryRunObject {
  readonly metadata?: { readonly name?: unknown; readonly namespace?: unknown } | null;
}

/**
 * Asks what `kubectl apply` would be told: it patches an object that exists, and creates one that does not. Resolves
 * to undefined if the server would take it, and rejects if the server could not decide.
 */
export async function sendDryRun(
  connection: Connection,
  { apiVersion, kind, group, resource, namespaced }: ServedKind,
  object: DryRunObject,
): Promise<Rejection | undefined> {
  const { name, namespace: written } = object.metadata ?? {};
  const namespace = namespaced ? (typeof written === 'string' && written) || connection.namespace : undefined;
  const metadata = Object.entries(object.metadata ?? {}).filter(([key]) => !SET_BY_SERVER.includes(key));
  const body = { ...object, metadata: { ...Object.fromEntries(metadata), namespace } };
  const send = (
    method: 'POST' | 'PATCH',
    target: { name?: string },
    contentType: string,
  ): Promise<ApiError | undefined> =>
    connection
      .request(apiPath({ apiVersion, resource, namespace, ...target }), { method, query: QUERY, body, contentType })
      .then(
        () => undefined,
        (error: unknown) => (error instanceof ApiError ? error : Promise.reject(error as Error)),
      );

  // A patch is answered with the whole live object, so a Secret is only ever sent as new.
  const isCore = (name: string): boolean => group === '' && kind === name;
  if (typeof name === 'string' && /^[\w:][\w.:@-]*$/.test(name) && !isCore('Secret')) {
    // A merge patch replaces lists, so a manifest can drop items. A Pod's lists must keep what admission added to them.
    const type = isCore('Pod') ? 'strategic-merge-patch' : 'merge-patch';
    const refusal = await send('PATCH', { name }, `application/${type}+json`);
    // A user who may not patch may still create.
    if (refusal?.status !== 404 && !(refusal?.message ?? '').includes('cannot patch resource'))
      return rejectionOf(refusal);
  }
  return rejectionOf(await send('POST', {}, 'application/json'));
}

function rejectionOf(error: ApiError | undefined): Rejection | undefined {
  // The server checks for a name clash last, so an object that already exists has passed validation and admission.
  if (!error || error.reason === 'AlreadyExists') return undefined;
  const isBusy =
    error.status === 429 || error.status === 409 || (error.status >= 500 && !error.message.includes('webhook'));
  if (isBusy) throw error;
  return { status: error.status, message: error.message, causes: error.details?.causes ?? [] };
}
