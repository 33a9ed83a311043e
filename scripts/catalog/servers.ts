import { Connection } from '../../src/cluster/client/connection';
import { ClusterCatalog } from '../../src/cluster/targets/catalog';
import type { CatalogData } from '../../src/cluster/targets/saved/catalog-data';
import { structuresOf } from '../../src/cluster/targets/saved/structures';
import { takeSnapshot } from '../../src/jobs/snapshot/take-snapshot';
import type { ControlPlane } from '../sandbox/control-plane';

/** The newest of the bundled releases, which the value rules are written for. */
export const CATALOG_VERSION = '1.34.3';

/** The kube-apiservers on conda-forge that the bundled releases describe, the oldest first. */
export const BUNDLED_SERVERS = ['1.25.3', '1.29.4', '1.30.3', '1.31.4', '1.32.3', '1.33.4', CATALOG_VERSION];

/** A release is the snapshot of a new server with default flags. */
export async function releaseDataOf(plane: ControlPlane): Promise<CatalogData> {
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const connection = Connection.open({ kubeconfig: plane.kubeconfig }, signal);
  if (!(connection instanceof Connection)) throw connection;
  try {
    const { data } = await takeSnapshot(connection, new ClusterCatalog({ connection, signal }));
    // 1.25 describes APIService only in OpenAPI v2.
    const ofVersion2 = structuresOf((await plane.request('GET', '/openapi/v2')).json, data.kinds);
    return { ...data, schemas: { ...Object.fromEntries(ofVersion2), ...data.schemas } };
  } finally {
    lifetime.abort();
  }
}
