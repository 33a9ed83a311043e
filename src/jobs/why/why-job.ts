import { apiPath, type Connection } from '../../cluster/client/connection';
import { ApiError } from '../../cluster/errors';
import type { ClusterCatalog } from '../../cluster/targets/catalog';
import type { ObjectState } from '../../diagnostics/health/objects/chain';
import { type Status, statusOf } from '../../diagnostics/health/objects/status';
import { readPresence } from '../../cluster/objects/names';
import type { JsonObject } from '../../model/target/held-objects';
import type { Workspace } from '../../sources/workspace';
import type { LogJob } from '../logs/log-job';
import type { Answer, Subject } from './answer';
import { findKind, hasStatus, unknownKind } from './kinds';

export interface WhyDependencies {
  readonly connection: Connection;
  readonly catalog: ClusterCatalog;
  readonly workspace: Workspace;
  readonly logs: LogJob;
}

/** Follows an object to the cause of its trouble. */
export class WhyJob {
  constructor(private readonly deps: WhyDependencies) {}

  /** Rejects with an ExpectedError if the cluster has no such kind, or cannot be used. */
  async explain(subject: Subject, { signal }: { readonly signal?: AbortSignal } = {}): Promise<Answer> {
    const status = await this.read(subject, signal);
    const { health, state, findings } = status ?? { health: 'missing', state: 'not found', findings: [] };
    const { kind, namespace, name } = subject;
    return { health, chain: [{ object: { kind, namespace, name }, depth: 0, health, state }], findings, omissions: [] };
  }

  /** What the object says of itself, for one request. Undefined if it does not exist. */
  async stateOf(subject: Subject): Promise<ObjectState | undefined> {
    const status = await this.read(subject);
    return status && { health: status.health, state: status.state };
  }

  private async read(subject: Subject, signal?: AbortSignal): Promise<Status | undefined> {
    const { connection, catalog } = this.deps;
    const discovery = await catalog.ready();
    const served = findKind(discovery, subject);
    if (!served) throw unknownKind(discovery, subject);
    const namespace = served.namespaced ? (subject.namespace ?? connection.namespace) : undefined;
    const address = { ...served, namespace, name: subject.name };
    if (served.resource === 'secrets') {
      const presence = await readPresence(connection, address);
      if (presence === 'absent') return undefined;
      return { health: presence === 'present' ? 'healthy' : 'unknown', state: presence, findings: [] };
    }
    try {
      const object = await connection.json<JsonObject>(apiPath(address), { signal });
      return statusOf(object, { hasStatus: hasStatus(served), now: Date.now() });
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    }
  }
}
