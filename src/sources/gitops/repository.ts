// Where a repository's address and a path in it lead in the workspace.
import { remotesOf } from '../files/git';
import { foldersAbove, resolveIn } from '../files/uris';
import { CHART_FILE } from '../helm/charts';
import { KUSTOMIZATION_FILES } from '../kustomize/kustomization';
import type { SourceTexts } from '../render/source-texts';

/** A path in a repository, whose root is one of the folders above the manifest. */
export interface InRepository {
  readonly repository: string;
  readonly folder: string;
  readonly holds: 'chart' | 'kustomization' | 'manifests';
}

export async function findInRepository(
  uri: string,
  path: string | undefined,
  texts: SourceTexts,
): Promise<InRepository | undefined> {
  if (path === undefined) return undefined;
  for (const repository of foldersAbove(uri)) {
    const folder = resolveIn(repository, path.replace(/^\/+/, '')).replace(/\/$/, '');
    const [isChart, ...others] = await Promise.all(
      [CHART_FILE, ...KUSTOMIZATION_FILES].map((name) => texts.exists(`${folder}/${name}`)),
    );
    if (isChart) return { repository, folder, holds: 'chart' };
    // A path such as `./` would fit whichever kustomization the manifest lies in.
    const isRoot = await texts.exists(`${repository}/.git`);
    if (others.includes(true) && (folder !== repository || isRoot))
      return { repository, folder, holds: 'kustomization' };
    if (isRoot) return (await texts.exists(folder)) ? { repository, folder, holds: 'manifests' } : undefined;
  }
  return undefined;
}

/** Whether the address is known to be of another repository than the one that holds the file. */
export async function isElsewhere(url: string | undefined, uri: string, texts: SourceTexts): Promise<boolean> {
  const wanted = url && nameOfRepository(url);
  if (!wanted) return false;
  const remotes = await remotesOf(uri, {
    read: async (file) => (await texts.read(file))?.text,
    exists: (file) => texts.exists(file),
  });
  const own = remotes.flatMap((remote) => nameOfRepository(remote) ?? []);
  return own.length > 0 && !own.includes(wanted);
}

/**
 * `owner/name`, without the host, since one repository is reached over HTTPS, SSH, an alias or a mirror. Undefined for
 * a path on this machine.
 */
function nameOfRepository(url: string): string | undefined {
  const [, path] = /^(?:[\w+]+:\/\/[^/]+\/|[^/:]{2,}:(?!\/\/))(.+)/.exec(url.toLowerCase()) ?? [];
  // Azure DevOps has `_git` in its HTTPS addresses only.
  const steps = path?.split('/').filter((step) => step && step !== '_git');
  return steps
    ?.slice(-2)
    .join('/')
    .replace(/\.git$/, '');
}
