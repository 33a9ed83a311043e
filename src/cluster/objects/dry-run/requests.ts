import type { Lookup } from '../../../diagnostics/health/confirm/cluster-view';
import { isUnmergeable, type Rejection } from '../../../diagnostics/manifests/dry-run/rejection';
import { asObject, type JsonObject } from '../../../model/target/json';
import type { ResourceAddress } from '../../client/api-path';
import { apiPath, type Connection, type RequestOptions } from '../../client/connection';
import { ApiError } from '../../errors';
import { lookUp } from '../lookup';

const QUERY = { dryRun: 'All', fieldValidation: 'Strict', fieldManager: 'kube-triage' };
/** The server answers these with 500, as it does its own trouble. */
const ABOUT_THE_REQUEST = /webhook|request is too large|larger than max|failed to allocate/;

export interface DryRunAnswer {
  /** Absent if the server would take it. */
  readonly rejection?: Rejection;
  readonly warnings: readonly string[];
  /** The name is taken. The server checks that last, so the object has passed validation and admission. */
  readonly exists?: boolean;
}

/** Undefined for a Secret, which is never read. */
export async function readLive(
  connection: Connection,
  address: ResourceAddress,
): Promise<Lookup<JsonObject> | undefined> {
  const isSecret = address.apiVersion === 'v1' && address.resource === 'secrets';
  return isSecret ? undefined : lookUp(connection.json<JsonObject>(apiPath(address)));
}

/** Rejects if the server could not decide. */
export function dryRunCreate(
  connection: Connection,
  address: ResourceAddress,
  manifest: JsonObject,
): Promise<DryRunAnswer> {
  return send(connection, { ...address, name: undefined }, { method: 'POST', body: asObject(withoutNulls(manifest)) });
}

/** Rejects if the server could not decide. */
export async function dryRunPatch(
  connection: Connection,
  address: ResourceAddress,
  body: JsonObject,
  isStrategic: boolean,
): Promise<DryRunAnswer> {
  if (Object.keys(body).length === 0) return { warnings: [] };
  const contentType = `application/${isStrategic ? 'strategic-' : ''}merge-patch+json`;
  return send(connection, address, { method: 'PATCH', body, contentType });
}

async function send(connection: Connection, address: ResourceAddress, request: RequestOptions): Promise<DryRunAnswer> {
  try {
    const { warnings } = await connection.request(apiPath(address), { ...request, query: QUERY });
    return { warnings };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const { status, reason, message, details, warnings } = error;
    if (reason === 'AlreadyExists') return { warnings, exists: true };
    const isTrouble = status >= 500 && !ABOUT_THE_REQUEST.test(message) && !isUnmergeable(message);
    if (status === 429 || status === 409 || isTrouble) throw error;
    return { warnings, rejection: { status, message, causes: details?.causes ?? [] } };
  }
}

/** `kubectl apply` drops the null fields of a new object, so even an unknown one passes. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  const map = asObject(value);
  if (!map) return value;
  return Object.fromEntries(
    Object.entries(map).flatMap(([key, field]) => (field === null ? [] : [[key, withoutNulls(field)]])),
  );
}
