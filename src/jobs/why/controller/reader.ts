import type { CoreV1Event, V1ConfigMap, V1Deployment, V1Pod } from '@kubernetes/client-node';
import type { Connection } from '../../../cluster/client/connection';
import { ApiError, ConnectionError } from '../../../cluster/errors';
import { Informer, type ResourceQuery } from '../../../cluster/objects/informer';
import { isGone, LogReader } from '../../../cluster/objects/pod-logs';
import { LEASES, PODS, WARNINGS } from '../../../cluster/objects/queries';
import { readPolicy } from '../../../cluster/objects/rbac';
import type { Resource } from '../../../diagnostics/health/controllers/resource';
import type { ConfigMaps } from '../../../diagnostics/health/controllers/settings';
import { type Workload, workloadFrom } from '../../../diagnostics/health/controllers/workload';
import type { Lease } from '../../../diagnostics/health/operators/evidence';
import { type WarningEvent, warningEventOf } from '../../../diagnostics/health/pods/warning-event';
import type { Account, ClusterPolicy } from '../../../diagnostics/rbac/policy';
import { maskSecrets } from '../../../diagnostics/text/secrets';
import { assertExpected } from '../../../model/errors';
import type { ObjectReference } from '../../../model/finding';
import { Store } from '../../../model/store';
import type { Wire } from '../../../model/wire';
import type { PodLog } from '../../operators/report';

const TAIL_LINES = 2000;
/** The objects of one namespace are explained together, and mostly have the same few controllers. */
const SHARED_MS = 1000;
const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet'].map((kind): ResourceQuery<Workload> => ({
  apiVersion: 'apps/v1',
  resource: `${kind.toLowerCase()}s`,
  transform: (item: Wire<V1Deployment>) => workloadFrom(kind, item),
}));

export interface Listing<T> {
  readonly items: readonly T[];
  /** Why some are missing, as the start of a sentence. */
  readonly gap?: string;
}

export function together<T>(listings: readonly Listing<T>[]): Listing<T> {
  return { items: listings.flatMap(({ items }) => items), gap: listings.find(({ gap }) => gap)?.gap };
}

/** The reads of a search for a controller. Each rejects only if the cluster cannot be used. */
export class ControllerReader {
  private readonly lists = new Store({
    load: ([query, namespace]: [ResourceQuery<unknown>, string | undefined]) => this.load(query, namespace),
    idOf: ([query, namespace]) => JSON.stringify([query.apiVersion, query.resource, query.fieldSelector, namespace]),
    maxAgeMs: () => SHARED_MS,
  });
  private readonly logs = new Store({ load: (log: PodLog) => this.loadLog(log), maxAgeMs: () => SHARED_MS });

  constructor(private readonly connection: Connection) {}

  async policy(namespace: string | undefined): Promise<Pick<ClusterPolicy, 'roles' | 'bindings'> & { gap?: string }> {
    try {
      const policy = await readPolicy(this.connection, namespace ? [namespace] : []);
      return policy.hidden.length === 0
        ? policy
        : { ...policy, gap: "You may not list the cluster's roles and bindings" };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { roles: [], bindings: [], gap: `Could not list roles and bindings (${error.message})` };
    }
  }

  /** Without a namespace, those of the whole cluster. */
  async workloads(namespace?: string): Promise<Listing<Workload>> {
    const lists = await Promise.all(WORKLOADS.map((query) => this.list(query, namespace)));
    return together(lists);
  }

  /** Whole, since a pod that belongs to no workload has to show its own flags. */
  pods({ namespace, name }: Account): Promise<Listing<Wire<V1Pod>>> {
    const fieldSelector = `spec.serviceAccountName=${name},status.phase!=Succeeded`;
    // The server fills in the default account only where the admission plugin for that is on.
    const selected = name === 'default' ? PODS : { ...PODS, fieldSelector };
    return this.list({ ...selected, transform: (pod: Wire<V1Pod>) => pod }, namespace);
  }

  /** Those that exist and may be read. */
  async configMaps(namespace: string, names: readonly string[]): Promise<ConfigMaps> {
    const lists = names.map((name) => {
      const transform = ({ data = {} }: Wire<V1ConfigMap>) => [name, data] as const;
      const fieldSelector = `metadata.name=${name}`;
      return this.list({ apiVersion: 'v1', resource: 'configmaps', fieldSelector, transform }, namespace);
    });
    return new Map((await Promise.all(lists)).flatMap(({ items }) => items));
  }

  leases(namespace: string): Promise<Listing<Lease>> {
    return this.list(LEASES, namespace);
  }

  /** The events of a cluster-scoped object are kept in the default namespace. */
  events(
    { kind, namespace = 'default', name = '' }: ObjectReference,
    only?: 'Warning',
  ): Promise<Listing<WarningEvent>> {
    const fieldSelector = `involvedObject.kind=${kind},involvedObject.name=${name}${only ? `,type=${only}` : ''}`;
    const transform = (event: Wire<CoreV1Event>): WarningEvent => warningEventOf(event);
    return this.list({ ...WARNINGS, fieldSelector, transform }, namespace);
  }

  /** The objects of this kind and name, in any namespace. */
  namesakes({ served: { apiVersion, resource }, name }: Resource): Promise<Listing<unknown>> {
    const fieldSelector = `metadata.name=${name}`;
    return this.list({ apiVersion, resource, fieldSelector, metadataOnly: true, transform: () => name }, undefined);
  }

  /** Its last lines. A previous log that is gone has none. */
  log(log: PodLog): Promise<Listing<string>> {
    return this.logs.get(log);
  }

  private list<T>(query: ResourceQuery<T>, namespace: string | undefined): Promise<Listing<T>> {
    return this.lists.get([query, namespace]) as Promise<Listing<T>>;
  }

  private async load<T>(query: ResourceQuery<T>, namespace: string | undefined): Promise<Listing<T>> {
    const informer = new Informer(this.connection, query, namespace ? [namespace] : [], !namespace);
    await informer.load();
    const [failed] = informer.listFailures;
    if (!failed) return { items: informer.items };
    const what = `list ${query.resource} ${namespace ? `in namespace ${namespace}` : 'across the cluster'}`;
    return { items: [], gap: failed.failure ? `Could not ${what} (${failed.failure})` : `You may not ${what}` };
  }

  private async loadLog(log: PodLog): Promise<Listing<string>> {
    const { namespace, pod, container, previous } = log;
    try {
      return {
        items: await new LogReader(this.connection, log, TAIL_LINES, new AbortController().signal).tail(previous),
      };
    } catch (error) {
      assertExpected(error);
      if (error instanceof ConnectionError) throw error;
      if (previous && isGone(error)) return { items: [] };
      const gap =
        error instanceof ApiError && error.status === 403
          ? `You may not read logs in namespace ${namespace}`
          : `Could not read the log of ${container} in ${namespace}/${pod} (${maskSecrets(error.message)})`;
      return { items: [], gap };
    }
  }
}
