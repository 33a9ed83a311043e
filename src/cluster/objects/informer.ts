import { isDeepStrictEqual } from 'node:util';
import type { V1ObjectMeta } from '@kubernetes/client-node';
import { surfaceIfBug } from '../../model/errors';
import type { Wire } from '../../model/wire';
import type { AnswerShape } from '../client/answer-shape';
import { Backoff } from '../client/timing/backoff';
import { apiPath, type Connection } from '../client/connection';
import type { ListOptions } from '../client/list-watch';
import { ApiError, isRefusal } from '../errors';

interface Item {
  readonly metadata?: Wire<V1ObjectMeta>;
}

export interface ResourceQuery<T> {
  readonly apiVersion: string;
  readonly resource: string;
  readonly clusterScoped?: boolean;
  readonly fieldSelector?: string;
  readonly metadataOnly?: boolean;
  /** What `transform` relies on in each object. */
  readonly shape?: AnswerShape;
  /** Picks what to keep of an object, so that a large list is never held whole. */
  transform(item: Item): T;
}

/** A namespace, or the whole cluster, whose objects could not be listed. */
export interface ListFailure {
  /** Absent for the whole cluster. */
  readonly namespace?: string;
  /** What went wrong. Absent if the user may not list the resource there. */
  readonly failure?: string;
}

/** For a user of `Informer.watch` that acts on each change. */
export interface EventHandler<T> {
  /** The first list has arrived. Its items are not reported as changes. */
  onSynced(): void;
  /** An item was added, changed or deleted, as told by the watch or by a later list. */
  onChange(item: T): void;
  /** The server refused to list or to watch, and is not asked again. */
  onRefused(): void;
}

const CLUSTER = '';

/** Lists and watches one resource: across the cluster where that is wanted and allowed, else in some namespaces. */
export class Informer<T> {
  /** Goes up whenever `items` or `listFailures` change. */
  revision = 0;
  private readonly scopes = new Map<string, Map<string, T> | ListFailure | 'pending'>();
  /** The lists whose watch is failing. */
  private readonly lagging = new WeakSet<object>();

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

  /** The items are as they were when a watch failed. */
  get isBehind(): boolean {
    return [...this.scopes.values()].some((state) => state instanceof Map && this.lagging.has(state));
  }

  /** Whether the namespace was listed, so that an object missing from `items` is known not to exist. */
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

  /** Stays current until the signal aborts. Without a handler, a refused request is repeated, since roles change. */
  watch(signal: AbortSignal, handler?: EventHandler<T>): void {
    for (const scope of [...this.scopes.keys()]) void this.watchScope(scope, signal, handler);
  }

  private async watchScope(scope: string, signal: AbortSignal, handler?: EventHandler<T>): Promise<void> {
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
        await this.mirror(scope, signal, endFallback, handler);
        break;
      } catch (error) {
        surfaceIfBug(error);
        if (handler && isRefusal(error)) {
          handler.onRefused();
          return;
        }
        // If only the watch was refused, the list that came before it stands, and each retry brings a new one.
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

  private mirror(scope: string, signal: AbortSignal, onListed: () => void, handler?: EventHandler<T>): Promise<void> {
    let items = new Map<string, T>();
    return this.connection.watch<Item>(...this.requestFor(scope, signal), {
      page: (page, first, last) => {
        if (first) items = new Map();
        this.add(page, items);
        if (!last || signal.aborted) return;
        onListed();
        const before = this.scopes.get(scope);
        this.set(scope, items);
        if (!(before instanceof Map)) handler?.onSynced();
        else if (handler) for (const item of changedItems(before, items)) handler.onChange(item);
      },
      lag: (isBehind) => {
        const listed = this.scopes.get(scope);
        if (listed instanceof Map) this.lagging[isBehind ? 'add' : 'delete'](listed);
      },
      event: (type, item) => {
        const before = items.get(keyOf(item));
        if (type === 'DELETED') items.delete(keyOf(item));
        else this.add([item], items);
        // Most changes, such as a lease's renewal, touch nothing that is kept.
        const after = items.get(keyOf(item));
        if (isDeepStrictEqual(before, after)) return;
        this.revision++;
        handler?.onChange((after ?? before) as T);
      },
    });
  }

  private requestFor(scope: string, signal?: AbortSignal): [string, ListOptions] {
    const { apiVersion, resource, fieldSelector, metadataOnly, shape } = this.query;
    return [
      apiPath({ apiVersion, resource, namespace: scope || undefined }),
      { query: { fieldSelector }, metadataOnly, shape, signal },
    ];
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

function changedItems<T>(before: ReadonlyMap<string, T>, after: ReadonlyMap<string, T>): T[] {
  return [...new Map([...before, ...after])]
    .filter(([key]) => !isDeepStrictEqual(before.get(key), after.get(key)))
    .map(([, item]) => item);
}

function isForbidden(error: unknown): boolean {
  return error instanceof ApiError && error.status === 403;
}

function listFailureOf(scope: string, error: unknown): ListFailure {
  return { namespace: scope || undefined, failure: isForbidden(error) ? undefined : (error as Error).message };
}
