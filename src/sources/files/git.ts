// What a git repository says about itself. Its files are read, and git is not run.
import { posix } from 'node:path';
import { pathOf } from './disk-files';
import type { Files } from './files';
import { foldersAbove, resolveIn } from './uris';

/** The addresses of the remotes of the repository that holds the file. */
export async function remotesOf(uri: string, files: Pick<Files, 'read' | 'exists'>): Promise<string[]> {
  const root = await gitRootOf(uri, files);
  if (!root) return [];
  // In a worktree or a submodule, `.git` is a file that says where the folder is.
  const [, link = '.git'] = /^gitdir: (.+)/.exec((await files.read(`${root}/.git`)) ?? '') ?? [];
  const own = resolveIn(root, link);
  const common = resolveIn(own, (await files.read(`${own}/commondir`))?.trim() ?? '.');
  const sections = (await files.read(`${common}/config`))?.split(/^[ \t]*\[/m) ?? [];
  return sections
    .filter((section) => section.startsWith('remote '))
    .flatMap((section) => Array.from(section.matchAll(/^[ \t]*(?:push)?url *= *"?([^\s"]+)/gm), ([, url = '']) => url));
}

/** Whether a .gitignore names the file, which need not be there. */
export async function isGitIgnored(uri: string, files: Pick<Files, 'exists'>): Promise<boolean> {
  const root = await gitRootOf(uri, files);
  if (!root) return false;
  const { convertPathToPattern, isIgnoredByIgnoreFiles } = await import('globby');
  const patterns = foldersAbove(uri)
    .filter((folder) => folder.length >= root.length)
    .map((folder) =>
      convertPathToPattern(posix.join('.', decodeURIComponent(folder.slice(root.length)), '.gitignore')),
    );
  return (await isIgnoredByIgnoreFiles(patterns, { cwd: pathOf(root), suppressErrors: true }))(pathOf(uri));
}

async function gitRootOf(uri: string, files: Pick<Files, 'exists'>): Promise<string | undefined> {
  for (const folder of foldersAbove(uri)) if (await files.exists(`${folder}/.git`)) return folder;
  return undefined;
}
