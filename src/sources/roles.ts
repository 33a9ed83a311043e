import type { KnownKind } from '../diagnostics/rbac/owners';
import type { Bundle, SourcePolicy } from '../diagnostics/rbac/source';
import { BUNDLE_KINDS, bundleOf, withAggregation, type WrittenObject } from '../diagnostics/rbac/source-objects';
import { groupBy } from '../model/group-by';
import { Store } from '../model/store';
import { nodeAt, stringAt } from '../yaml/tree';
import { chartFolderOf, readChart } from './helm/rbac-charts';
import { readKustomized } from './kustomize/rbac-kustomizations';
import { DEFINITION_KIND } from './plain/definitions';
import type { Workspace } from './workspace';

const KEEP_LISTING_MS = 30_000;

/** Typing changes no file's name, so the folders are listed again only now and then, or when other files hold roles. */
type Listings = Store<string, readonly string[]>;

const snapshots = new WeakMap<Workspace, { revision: number; listings: Listings; policy: Promise<SourcePolicy> }>();

/** The roles, bindings, accounts and workloads in the user's files as they are now. Read again only after a change. */
export function readSourcePolicy(workspace: Workspace): Promise<SourcePolicy> {
  const { revision } = workspace;
  const known = snapshots.get(workspace);
  if (known?.revision === revision) return known.policy;
  const listings =
    known?.listings ??
    new Store({ load: () => workspace.files.list(['yaml', 'yml', 'tpl']), maxAgeMs: () => KEEP_LISTING_MS });
  const policy = readBundles(workspace, listings);
  snapshots.set(workspace, { revision, listings, policy });
  return policy;
}

async function readBundles(workspace: Workspace, listings: Listings): Promise<Bundle[]> {
  const objects = (await workspace.objects(BUNDLE_KINDS)).flatMap(
    ({ uri, text, document, offset, root }): WrittenObject | [] =>
      // An encrypted document is never edited, and its names may be ciphertext.
      root.entries.some(({ key }) => key === 'sops')
        ? []
        : { root, place: { uri, file: workspace.nameOf(uri), text, document, offset } },
  );
  if (objects.length === 0) return [];

  const uris = await listings.get(objects.map(({ place }) => place.uri).join());
  const known = new Set(uris);
  const byChart = groupBy(objects, ({ place }) => [chartFolderOf(place.uri, known)]);
  const charts = [...byChart].flatMap(([folder, templates]) =>
    folder ? readChart(workspace, folder, uris, templates) : [],
  );
  const byFile = groupBy(byChart.get(undefined) ?? [], ({ place }) => [place.uri]);
  const { bundles, included } = await readKustomized(workspace.files, uris, byFile);
  const plain = [...byFile].flatMap(([uri, inFile]) => (included.has(uri) ? [] : inFile));
  return [...(await Promise.all(charts)), ...bundles, bundleOf(plain)].map(withAggregation);
}

/** The kinds that the user's CRDs define. */
export async function readSourceKinds(workspace: Workspace): Promise<KnownKind[]> {
  return (await workspace.objects([DEFINITION_KIND])).flatMap(({ root }) => {
    const spec = nodeAt(root, 'spec');
    const [group, kind, resource] = [['group'], ['names', 'kind'], ['names', 'plural']].map((path) =>
      stringAt(spec, ...path),
    );
    return group && kind && resource
      ? { group, kind, resource, namespaced: stringAt(spec, 'scope') !== 'Cluster' }
      : [];
  });
}
