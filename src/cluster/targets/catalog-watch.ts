import { apiPath, type Connection } from '../client/connection';
import { DEFINITIONS, groupOfDefinition } from './definitions';

const POLL_MS = 30_000;
/** The pauses between looks after a CRD has changed. Discovery follows it in a moment, and OpenAPI later still. */
const FOLLOW_UP_MS = [200, 800, 1500, 2000, 6000];

/** What a look at the cluster should cover. */
export interface RefreshTrigger {
  /** The groups of the CRDs that changed just now. */
  readonly groups: ReadonlySet<string>;
  /** Whether changes to CRDs are reported, so that nothing needs to be read on the off chance. */
  readonly watching: boolean;
}

interface DefinitionMetadata {
  readonly metadata: { readonly name: string; readonly uid?: string; readonly generation?: number };
}

/** Decides when the catalog looks at the cluster: after a CRD has changed, after a failure, and every 30 s. */
export class CatalogWatch {
  private watching = true;
  private readonly groups = new Set<string>();
  private generations: Map<string, string> | undefined;
  private pauses: number[] = [];
  private failures = 0;
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;

  constructor(
    private readonly signal: AbortSignal,
    private readonly look: (occasion: RefreshTrigger) => Promise<void>,
    private readonly pollMs = POLL_MS,
  ) {}

  start(connection: Connection): void {
    this.signal.addEventListener('abort', () => clearTimeout(this.timer));
    this.schedule(this.pollMs);
    let listed = new Map<string, string>();
    const on = {
      page: (items: readonly DefinitionMetadata[], first: boolean, last: boolean): void => {
        if (first) listed = new Map();
        for (const item of items) listed.set(item.metadata.name, generationOf(item));
        if (last) this.onListed(listed);
      },
      event: (type: string, item: DefinitionMetadata): void =>
        this.onSeen(item.metadata.name, type === 'DELETED' ? undefined : generationOf(item)),
    };
    connection
      .watch(apiPath(DEFINITIONS), { metadataOnly: true, signal: this.signal }, on)
      .catch(() => (this.watching = false));
  }

  lookSoon(): void {
    this.schedule(1000);
  }

  /** Brings the next look forward after a failure, by less and less. */
  noteOutcome(failed: boolean): void {
    this.failures = failed ? this.failures + 1 : 0;
    if (failed) this.schedule(Math.min(500 * 2 ** this.failures, this.pollMs));
  }

  private onListed(listed: Map<string, string>): void {
    if (this.generations) {
      for (const name of new Set([...this.generations.keys(), ...listed.keys()])) this.onSeen(name, listed.get(name));
      return;
    }
    this.generations = listed;
    // A CRD may have come between the first discovery and this list.
    this.lookSoon();
  }

  /** A change of status or annotations leaves the generation alone, and changes no verdict. */
  private onSeen(name: string, generation: string | undefined): void {
    if (this.generations?.get(name) === generation) return;
    if (generation === undefined) this.generations?.delete(name);
    else this.generations?.set(name, generation);
    this.groups.add(groupOfDefinition(name));
    this.pauses = [...FOLLOW_UP_MS];
    this.schedule(this.pauses.shift() ?? 0);
  }

  /** Only ever brings the next look forward, so that a stream of changes cannot put it off. */
  private schedule(ms: number): void {
    if (this.signal.aborted || performance.now() + ms >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = performance.now() + ms;
    this.timer = setTimeout(() => void this.onDue(), ms).unref();
  }

  private async onDue(): Promise<void> {
    this.dueAt = Infinity;
    await this.look({ groups: new Set(this.groups), watching: this.watching });
    if (this.dueAt < Infinity) return;
    if (this.pauses.length === 0) this.groups.clear();
    this.schedule(this.pauses.shift() ?? this.pollMs);
  }
}

function generationOf({ metadata: { uid = '', generation = 0 } }: DefinitionMetadata): string {
  return `${uid}/${generation}`;
}
