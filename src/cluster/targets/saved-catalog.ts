import { assertExpected, ExpectedError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { idOf } from '../../model/id';
import { Store, StoreGroup } from '../../model/store';
import { type Basis, type Discovery, servedKind } from '../../model/target/discovery';
import type { Schema } from '../../model/target/schema';
import type { Catalog, Definition } from '../../model/target/target';
import { catalogOf } from './saved/catalog-data';
import { loadRelease } from './saved/releases';
import { parseSnapshot } from './saved/snapshot';
import type { TargetCatalog } from './target-catalog';

interface Loaded {
  readonly catalog: Catalog;
  readonly serverVersion?: string;
}

interface SnapshotFile {
  /** As a message names it. */
  readonly file: string;
  /** Differs once the file has changed. */
  stamp(): string;
  read(): string;
}

/** What a release serves, or what a cluster served when its snapshot was taken. It sends no request. */
export class SavedCatalog implements TargetCatalog {
  readonly stores = new StoreGroup();
  readonly unavailable = [];
  problem: Finding | undefined;
  private loaded: Loaded | undefined;
  /** By stamp. Only the latest is kept. */
  private readonly loads = new Store({ load: (stamp: string) => this.update(stamp) });
  private latest: Promise<void> | undefined;

  private constructor(
    private readonly load: () => Promise<Loaded>,
    private readonly stamp: () => string,
  ) {}

  static ofRelease(version: string): SavedCatalog {
    return new SavedCatalog(
      () => loadRelease(version),
      () => version,
    );
  }

  static ofSnapshot(snapshot: SnapshotFile): SavedCatalog {
    const { file } = snapshot;
    const load = async (): Promise<Loaded> => {
      const data = await parseSnapshot(file, snapshot.read());
      const { serverVersion } = data;
      return { catalog: catalogOf(data, { source: 'snapshot', file, version: serverVersion }), serverVersion };
    };
    return new SavedCatalog(load, () => snapshot.stamp());
  }

  get discovery(): Discovery | undefined {
    return this.loaded?.catalog.discovery;
  }

  get nearest(): readonly Catalog[] | undefined {
    return this.loaded?.catalog.nearest;
  }

  schemaOf(apiVersion: string, kind: string): Schema | undefined {
    return servedKind(this.discovery, apiVersion, kind) && this.loaded?.catalog.schemaOf(apiVersion, kind);
  }

  schemaBasisOf(): Basis | undefined {
    return this.discovery?.basis;
  }

  definitionOf(group: string, kind: string): Definition | undefined {
    return this.loaded?.catalog.definitionOf(group, kind);
  }

  deprecationOf(apiVersion: string, kind: string): string | undefined {
    return this.loaded?.catalog.deprecationOf(apiVersion, kind);
  }

  serverVersion(): Promise<string | undefined> {
    return Promise.resolve(this.loaded?.serverVersion);
  }

  refresh(): Promise<void> {
    const stamp = this.stamp();
    if (!this.loads.keys.includes(stamp)) this.loads.clear();
    return (this.latest = this.loads.get(stamp));
  }

  /** Rejects if the snapshot cannot be used. */
  async ready(): Promise<Discovery> {
    await (this.latest ?? this.refresh());
    if (!this.discovery) throw new ExpectedError(this.problem?.message);
    return this.discovery;
  }

  watch(): void {
    void this.refresh();
  }

  private async update(stamp: string): Promise<void> {
    const result = await this.load().catch((error: unknown) => {
      assertExpected(error);
      return error.message;
    });
    if (!this.loads.keys.includes(stamp)) return;
    [this.loaded, this.problem] =
      typeof result === 'string'
        ? [undefined, { id: idOf(result), code: 'settings-invalid', severity: 'error', message: result }]
        : [result, undefined];
    this.stores.announce();
  }
}
