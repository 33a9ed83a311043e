import type { Lease } from '../../diagnostics/health/operators/evidence';
import { assertShape } from '../client/answer-shape';
import { parseObject } from '../json';
import { apiPath, type Connection } from '../client/connection';
import { LEASES } from './queries';

/** A lease, if it still exists, and the time by the API server's clock. It takes only the right to list. */
export async function readLease(
  connection: Connection,
  { namespace, name }: Lease,
  signal?: AbortSignal,
): Promise<{ readonly lease?: Lease; readonly serverTime: number }> {
  const path = apiPath({ apiVersion: LEASES.apiVersion, resource: LEASES.resource, namespace });
  const query = { fieldSelector: `metadata.name=${name}` };
  const { text, headers } = await connection.request(path, { query, signal });
  const answer = parseObject(text) ?? {};
  assertShape(answer, { items: [{}] }, path);
  const [item] = (answer as { items: object[] }).items;
  return { lease: item && LEASES.transform(item), serverTime: Date.parse(headers.date ?? '') || Date.now() };
}
