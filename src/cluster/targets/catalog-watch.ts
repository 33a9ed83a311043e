import type { V1ObjectMeta } from '@kubernetes/client-node';
import { surfaceIfBug } from '../../model/errors';
import type { Wire } from '../../model/wire';
import { Backoff } from '../client/timing/backoff';
import type { Connection } from '../client/connection';
import { Informer } from '../objects/informer';
import { DEFINITION_NAME_SHAPE, DEFINITIONS, groupOfDefinition } from './definitions';

const POLL_MS = 30_000;
/** The pauses between refreshes after a CRD has changed. Discovery shows the change soon after, and OpenAPI later. */
const FOLLOW_UP_MS = [200, 800, 1500, 2000, 6000];

/** Keeps the generation, which a change of status or annotations leaves alone: such a change affects no finding. */
const CRD_GENERATIONS = {
  ...DEFINITIONS,
  clusterScoped: true,
  metadataOnly: true,
  shape: DEFINITION_NAME_SHAPE,
  transform: ({ metadata }: { metadata?: Wire<V1ObjectMeta> }) => ({
    group: groupOfDefinition(metadata?.name ?? ''),
    uid: metadata?.uid,
    generation: metadata?.generation,
  }),
};

/** What the watch knows when it starts a refresh. */
export interface RefreshTrigger {
  /** The groups of the CRDs that changed just now. */
  readonly groups: ReadonlySet<string>;
  /** False if the user may not watch CRDs, so that only polling finds a change. */
  readonly watching: boolean;
}

/** Decides when the catalog is refreshed: after a CRD has changed, after a failure, and every 30 s. */
export class CatalogWatch {
  private watching = true;
  private readonly groups = new Set<string>();
  private readonly backoff: Backoff;
  private followUps: number[] = [];
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;

  constructor(
    private readonly signal: AbortSignal,
    private readonly refresh: (trigger: RefreshTrigger) => Promise<void>,
    private readonly pollMs = POLL_MS,
  ) {
    this.backoff = new Backoff(1000, pollMs);
  }

  start(connection: Connection): void {
    this.signal.addEventListener('abort', () => clearTimeout(this.timer));
    this.schedule(this.pollMs);
    new Informer(connection, CRD_GENERATIONS, [], true).watch(this.signal, {
      // A CRD may have been created between the first discovery and the first list.
      onSynced: () => this.refreshSoon(),
      onChange: ({ group }) => {
        this.groups.add(group);
        this.followUps = [...FOLLOW_UP_MS];
        this.schedule(this.followUps.shift() ?? 0);
      },
      onRefused: () => (this.watching = false),
    });
  }

  refreshSoon(): void {
    this.schedule(1000);
  }

  /** A refresh that failed is tried again with backoff, ahead of the next poll. */
  noteOutcome(failed: boolean): void {
    if (failed) this.schedule(this.backoff.nextMs());
    else this.backoff.reset();
  }

  /** Only ever brings the next refresh forward, so that a stream of changes cannot put it off. */
  private schedule(ms: number): void {
    if (this.signal.aborted || performance.now() + ms >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = performance.now() + ms;
    this.timer = setTimeout(() => void this.onDue(), ms).unref();
  }

  private async onDue(): Promise<void> {
    this.dueAt = Infinity;
    await this.refresh({ groups: new Set(this.groups), watching: this.watching }).catch(surfaceIfBug);
    if (this.dueAt < Infinity) return;
    if (this.followUps.length === 0) this.groups.clear();
    this.schedule(this.followUps.shift() ?? this.pollMs);
  }
}
