import { isDeepStrictEqual } from 'node:util';
import type { V1ObjectMeta } from '@kubernetes/client-node';
import type { Wire } from '../../model/wire';
import { Backoff } from '../client/backoff';
import { apiPath, type Connection, type RequestOptions } from '../client/connection';
import { ApiError } from '../errors';

interface Item {
  readonly metadata?: Wire<V1ObjectMeta>;
}

export interface ResourceQuery<T> {
  readonly apiVersion: string;
  readonly resource: string;
  readonly clusterScoped?: boolean;
  readonly fieldSelector?: string;
  /** What to keep of an object, which is otherwise let go page by page. */
  transform(item: Item): T;
}

/** A namespace, or the whole cluster, whose objects could not be listed. */
export interface ListFailure {
  /** Absent for the whole cluster. */
  readonly namespace?: string;
  /** Absent if the user may not read it. */
  readonly failure?: string;
}

const CLUSTER = '';

/** The objects of one resource: across the cluster where that is wanted and allowed, else in some namespaces. */
export class Informer<T> {
  /** Goes up whenever `items` or `listFailures` change. */
  revision = 0;
  private readonly scopes = new Map<string, Map<string, T> | ListFailure | 'pending'>();

  constructor(
    private readonly connection: Connection,
    private readonly query: ResourceQuery<T>,
    private readonly namespaces: readonly string[],
    clusterWide: boolean,
  ) {
    for (const scope of clusterWide ? [CLUSTER] : namespaces) this.scopes.set(scope, 'pending');
  }

  get items(): T[] {
    return [...this.scopes.values()].flatMap((scope) => (scope instanceof Map ? [...scope.values()] : []));
  }

  get listFailures(): ListFailure[] {
    return [...this.scopes].flatMap(([scope, state]) => {
      if (state === 'pending') return { namespace: scope || undefined, failure: 'no answer yet' };
      return state instanceof Map ? [] : state;
    });
  }

  get isPending(): boolean {
    return [...this.scopes.values()].includes('pending');
  }

  /** Whether an object that is not among the items does not exist. */
  covers(namespace = CLUSTER): boolean {
    return [CLUSTER, namespace].some((scope) => this.scopes.get(scope) instanceof Map);
  }

  /** Lists once. Rejects only if the cluster cannot be used. */
  async load(signal?: AbortSignal): Promise<void> {
    const list = async (scope: string): Promise<void> => {
      try {
        const items = new Map<string, T>();
        for await (const page of this.connection.list<Item>(...this.requestFor(scope, signal))) this.add(page, items);
        this.set(scope, items);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.set(scope, listFailureOf(scope, error));
        if (this.fallsBack(scope, error)) await Promise.all(this.namespaces.map(list));
      }
    };
    await Promise.all([...this.scopes.keys()].map(list));
  }

  /** Stays current until the signal aborts. A refusal is asked again now and then, since roles change. */
  watch(signal: AbortSignal): void {
    for (const scope of [...this.scopes.keys()]) void this.watchScope(scope, signal);
  }

  private async watchScope(scope: string, signal: AbortSignal): Promise<void> {
    const backoff = new Backoff(2000, 60_000);
    let fallback: AbortController | undefined;
    const endFallback = (): void => {
      if (fallback) for (const namespace of this.namespaces) this.scopes.delete(namespace);
      fallback?.abort();
      fallback = undefined;
    };
    while (!signal.aborted) {
      const before = this.scopes.get(scope);
      try {
        await this.mirror(scope, signal, endFallback);
        break;
      } catch (error) {
        // A user who may list but not watch has just got a new list, and gets one with every attempt.
        if (this.scopes.get(scope) === before) {
          this.set(scope, listFailureOf(scope, error));
          if (this.fallsBack(scope, error)) fallback ??= this.watchNamespaces();
        }
      }
      await backoff.wait(signal);
    }
    endFallback();
  }

  private watchNamespaces(): AbortController {
    const stop = new AbortController();
    for (const namespace of this.namespaces) {
      this.set(namespace, 'pending');
      void this.watchScope(namespace, stop.signal);
    }
    return stop;
  }

  private mirror(scope: string, signal: AbortSignal, onListed: () => void): Promise<void> {
    let items = new Map<string, T>();
    return this.connection.watch<Item>(...this.requestFor(scope, signal), {
      page: (page, first, last) => {
        if (first) items = new Map();
        this.add(page, items);
        if (!last || signal.aborted) return;
        onListed();
        this.set(scope, items);
      },
      event: (type, item) => {
        const before = items.get(keyOf(item));
        if (type === 'DELETED') items.delete(keyOf(item));
        else this.add([item], items);
        // Most changes, such as a lease's renewal, touch nothing that is kept.
        if (!isDeepStrictEqual(before, items.get(keyOf(item)))) this.revision++;
      },
    });
  }

  private requestFor(scope: string, signal?: AbortSignal): [string, RequestOptions] {
    const { apiVersion, resource, fieldSelector } = this.query;
    return [apiPath({ apiVersion, resource, namespace: scope || undefined }), { query: { fieldSelector }, signal }];
  }

  private fallsBack(scope: string, error: unknown): boolean {
    return scope === CLUSTER && !this.query.clusterScoped && isForbidden(error);
  }

  private add(page: readonly Item[], items: Map<string, T>): void {
    for (const item of page) items.set(keyOf(item), this.query.transform(item));
  }

  private set(scope: string, state: Map<string, T> | ListFailure | 'pending'): void {
    this.scopes.set(scope, state);
    this.revision++;
  }
}

function keyOf({ metadata }: Item): string {
  return `${metadata?.namespace ?? ''}/${metadata?.name ?? ''}`;
}

function isForbidden(error: unknown): boolean {
  return error instanceof ApiError && error.status === 403;
}

function listFailureOf(scope: string, error: unknown): ListFailure {
  return { namespace: scope || undefined, failure: isForbidden(error) ? undefined : (error as Error).message };
}
