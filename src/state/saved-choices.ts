import { bundledReleases } from '../cluster/targets/saved/releases';
import { storedKindOf } from '../model/stored/stored-json';
import type { Workspace } from '../sources/workspace';

/** What manifests can be checked against beside a context. */
export interface SavedChoices {
  /** The newest first. */
  readonly releases: readonly string[];
  /** Their paths from the workspace folder. */
  readonly snapshots: readonly string[];
}

export async function savedChoices(workspace: Workspace): Promise<SavedChoices> {
  const { files } = workspace;
  const snapshots = await Promise.all(
    (await files.list(['json'])).map(async (uri) =>
      storedKindOf((await files.read(uri)) ?? '') === 'snapshot' ? [workspace.nameOf(uri)] : [],
    ),
  );
  return { releases: (await bundledReleases()).reverse(), snapshots: snapshots.flat() };
}
