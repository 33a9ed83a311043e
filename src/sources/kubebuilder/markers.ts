import { MARKER, type MarkerFile, markersOf } from '../../diagnostics/rbac/markers';
import { Store } from '../../model/store';
import type { Workspace } from '../workspace';

const SEARCH_AGAIN_MS = 60_000;
const NOT_OWN_CODE = /\/(vendor|testdata)\/|_test\.go$/;

type Found = readonly { readonly uri: string; readonly module: string }[];

const searches = new WeakMap<Workspace, Store<string, Found>>();

/** The Go files that hold RBAC markers, as they are now. Which files those are is looked up once a minute at most. */
export async function readMarkers(workspace: Workspace): Promise<MarkerFile[]> {
  const search = searches.get(workspace) ?? new Store({ load: () => find(workspace), maxAgeMs: () => SEARCH_AGAIN_MS });
  searches.set(workspace, search);
  return Promise.all(
    (await search.get('')).map(async ({ uri, module }) => {
      const text = (await workspace.files.read(uri)) ?? '';
      return { uri, module, text, file: workspace.nameOf(uri), markers: markersOf(text) };
    }),
  );
}

async function find({ files }: Workspace): Promise<Found> {
  const uris = await files.list(['go', 'mod']);
  const modules = uris.filter((uri) => uri.endsWith('/go.mod')).map((uri) => uri.slice(0, -'go.mod'.length));
  const innermostFirst = modules.sort((a, b) => b.length - a.length);
  const found = await Promise.all(
    uris.map(async (uri) => {
      const root = files.roots.find((folder) => uri.startsWith(folder)) ?? '';
      if (NOT_OWN_CODE.test(uri.slice(root.length)) || !(await files.read(uri))?.includes(MARKER)) return [];
      return { uri, module: innermostFirst.find((module) => uri.startsWith(module)) ?? root };
    }),
  );
  return found.flat();
}
