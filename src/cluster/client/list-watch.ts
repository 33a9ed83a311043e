import type { V1ObjectMeta, V1Status } from '@kubernetes/client-node';
import type { Wire } from '../../model/wire';
import { ApiError, ConnectionError, isRefusal } from '../errors';
import { parseObject } from '../json';
import { type AnswerShape, assertShape } from './answer-shape';
import { STATUS_SHAPE } from './answers';
import { Backoff } from './timing/backoff';
import type { Limits } from './timing/limits';
import type { JsonOptions, RequestOptions } from './requests';

const MAX_LIST_RESTARTS = 3;
/** A watch that ends sooner than this counts as failed, so the next one waits for the backoff. */
const STEADY_MS = 10_000;
/** Several times the largest object that etcd stores. */
const MAX_EVENT_MIB = 32;

const METADATA_SHAPE = {
  'metadata?': { 'name?': 'string', 'namespace?': 'string', 'resourceVersion?': 'string' },
} as const;

export interface ListOptions extends JsonOptions {
  readonly metadataOnly?: boolean;
}

export interface WatchListener<T> {
  /** A `first` page starts a new list, which replaces every earlier page and event. */
  page(items: readonly T[], first: boolean, last: boolean): void;
  event(type: 'ADDED' | 'MODIFIED' | 'DELETED', item: T): void;
  /** Changes are missed from a failure until the next watch has opened. */
  lag?(isBehind: boolean): void;
}

/** The part of a connection that lists and watches are made of. */
export interface ListClient {
  readonly limits: Limits;
  json<T>(path: string, options: JsonOptions): Promise<T>;
  stream(path: string, options: RequestOptions): AsyncIterable<string>;
  recovered(signal: AbortSignal): Promise<void>;
}

/** The client library's V1ListMeta does not fit the JSON, because it renames `continue`. */
interface ListMeta {
  readonly continue?: string;
  readonly resourceVersion?: string;
}

interface Page<T> {
  readonly items: readonly T[];
  readonly first: boolean;
  readonly metadata: ListMeta;
}

interface WithMetadata {
  readonly metadata?: Wire<V1ObjectMeta>;
}

/** Each object comes once, even if the list had to start again. */
export async function* list<T>(client: ListClient, path: string, options: ListOptions): AsyncGenerator<readonly T[]> {
  const seen = new Set<string>();
  for await (const { items } of pages<T>(client, path, options)) {
    yield items.filter((item) => {
      const uid = (item as WithMetadata).metadata?.uid;
      return !uid || (!seen.has(uid) && seen.add(uid));
    });
  }
}

export async function watch<T>(
  client: ListClient,
  path: string,
  options: ListOptions & { readonly signal: AbortSignal },
  on: WatchListener<T>,
): Promise<void> {
  const { signal } = options;
  const onOpen = (): void => on.lag?.(false);
  const backoff = new Backoff();
  let version: string | undefined;
  while (!signal.aborted) {
    let watchingSince = Infinity;
    try {
      version ??= await relist(client, path, options, on);
      watchingSince = Date.now();
      for await (const { type, object } of events(client, path, { ...options, onOpen }, version)) {
        version = object.metadata?.resourceVersion ?? version;
        if (type !== 'BOOKMARK') on.event(type, object as T);
      }
    } catch (error) {
      if (isRefusal(error) || !(error instanceof ApiError || error instanceof ConnectionError)) throw error;
      if (error instanceof ApiError && isLostVersion(error)) version = undefined;
      else on.lag?.(true);
      // The connection's own backoff has already been waited out by then.
      if (error instanceof ConnectionError) backoff.reset();
      await client.recovered(signal);
    }
    if (Date.now() - watchingSince > STEADY_MS) backoff.reset();
    else await backoff.wait(signal);
  }
}

/** Whether the resourceVersion is too old to watch from, or too new, as it is after etcd was restored from a backup. */
function isLostVersion({ status, details }: ApiError): boolean {
  return status === 410 || (details?.causes ?? []).some(({ reason }) => reason === 'ResourceVersionTooLarge');
}

async function relist<T>(
  client: ListClient,
  path: string,
  options: ListOptions,
  on: WatchListener<T>,
): Promise<string> {
  let version = '';
  for await (const { items, first, metadata } of pages<T>(client, path, options)) {
    on.page(items, first, !metadata.continue);
    version = metadata.resourceVersion ?? '';
  }
  return version;
}

async function* pages<T>(client: ListClient, path: string, options: ListOptions): AsyncGenerator<Page<T>> {
  const accept = acceptFor(options, 'PartialObjectMetadataList');
  const shape = {
    items: [options.shape ?? METADATA_SHAPE],
    'metadata?': { 'continue?': 'string', 'resourceVersion?': 'string' },
  } as const;
  let token: string | undefined;
  for (let restarts = 0; ;) {
    const query = { limit: client.limits.pageSize, ...options.query, continue: token };
    let answer: { items: T[]; metadata?: ListMeta };
    try {
      answer = await client.json(path, { ...options, accept, query, shape });
    } catch (error) {
      if (!(token && error instanceof ApiError && error.status === 410) || ++restarts > MAX_LIST_RESTARTS) throw error;
      token = undefined;
      continue;
    }
    const { items, metadata = {} } = answer;
    yield { items, first: !token, metadata };
    token = metadata.continue;
    if (!token) return;
  }
}

interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: WithMetadata;
}

async function* events(
  client: ListClient,
  path: string,
  options: ListOptions,
  resourceVersion: string,
): AsyncGenerator<WatchEvent> {
  const timeoutSeconds = Math.ceil(client.limits.watch / 1000);
  const query = {
    ...options.query,
    limit: undefined,
    watch: true,
    allowWatchBookmarks: true,
    resourceVersion,
    timeoutSeconds,
  };
  let unfinished = '';
  for await (const chunk of client.stream(path, {
    ...options,
    accept: acceptFor(options, 'PartialObjectMetadata'),
    query,
  })) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + (lines[0] ?? '');
    unfinished = lines.pop() ?? '';
    if (unfinished.length > MAX_EVENT_MIB * 2 ** 20) {
      throw new ApiError(502, `An event of ${path} is over the limit of ${MAX_EVENT_MIB} MiB.`);
    }
    for (const line of lines.filter(Boolean)) yield parseEvent(line, path, options.shape);
  }
}

function parseEvent(line: string, path: string, shape: AnswerShape = METADATA_SHAPE): WatchEvent {
  const event = parseObject(line);
  if (!event) throw new ApiError(502, `An event of ${path} is not JSON.`);
  // A bookmark's object holds only a resourceVersion.
  const object = event.type === 'ERROR' ? STATUS_SHAPE : event.type === 'BOOKMARK' ? METADATA_SHAPE : shape;
  assertShape(event, { type: 'string', object }, path);
  if (event.type !== 'ERROR') return event as unknown as WatchEvent;
  const { code = 500, message = '', reason, details } = event.object as Wire<V1Status>;
  throw new ApiError(code, message, reason, details);
}

function acceptFor({ metadataOnly, accept }: ListOptions, kind: string): string | undefined {
  return metadataOnly ? `application/json;as=${kind};g=meta.k8s.io;v=v1, application/json` : accept;
}
