import { groupBy } from '../../model/group-by';
import type { Install } from '../../model/install';
import type { KubeObject } from '../../model/object';
import { Store } from '../../model/store';
import type { Files } from '../files/files';
import { foldersAbove, relativeName } from '../files/uris';
import { MARKER, rolesIn } from './marker-file';

const SEARCH_AGAIN_MS = 60_000;
const NOT_OWN_CODE = /\/(vendor|testdata)\/|_test\.go$/;

/** The roles that controller-gen would generate from the workspace's Go files. */
export class Markers {
  /** The search reads every Go file, so it is not repeated for each edit. */
  private readonly search = new Store({ load: () => this.findByModule(), maxAgeMs: () => SEARCH_AGAIN_MS });

  constructor(private readonly files: Files) {}

  /** One for each Go module that has markers, from its files as they are now. */
  async installs(): Promise<Install[]> {
    const { files } = this;
    const read = async (uri: string): Promise<KubeObject[]> =>
      rolesIn({ uri, file: relativeName(uri, files.roots), text: (await files.read(uri)) ?? '' });
    const modules = [...(await this.search.get(''))];
    return Promise.all(
      modules.map(async ([folder, uris]) => ({ folder, objects: (await Promise.all(uris.map(read))).flat() })),
    );
  }

  private async findByModule(): Promise<Map<string, string[]>> {
    const { files } = this;
    const uris = await files.list(['go', 'mod']);
    const listed = new Set(uris);
    const rootOf = (uri: string): string =>
      files.roots.find((folder) => uri.startsWith(folder))?.replace(/\/$/, '') ?? '';
    const hasMarkers = await Promise.all(
      uris.map(
        async (uri) => !NOT_OWN_CODE.test(uri.slice(rootOf(uri).length)) && (await files.read(uri))?.includes(MARKER),
      ),
    );
    return groupBy(
      uris.filter((_, index) => hasMarkers[index]),
      (uri) => [foldersAbove(uri).find((folder) => listed.has(`${folder}/go.mod`)) ?? rootOf(uri)],
    );
  }
}
