import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

const rootsByFolder = new Map<string, string | undefined>();

/**
 * GitHub finds a file only by its path from the root of the repository, wherever the command was run. A file that is
 * in none keeps the name that a report gives it.
 */
export function repositoryPathOf(file: string): string {
  if (file === '-') return file;
  const path = resolve(file);
  // The current folder's repository comes first, since the file's own may be a submodule of it.
  const names = [process.cwd(), dirname(path)].flatMap((folder) => {
    const root = rootOf(folder);
    return root === undefined ? [] : relative(root, path);
  });
  return (names.find((name) => !name.startsWith(`..${sep}`) && !isAbsolute(name)) ?? file).split(sep).join('/');
}

function rootOf(folder: string): string | undefined {
  if (!rootsByFolder.has(folder)) {
    const above = (): string | undefined => (dirname(folder) === folder ? undefined : rootOf(dirname(folder)));
    rootsByFolder.set(folder, existsSync(join(folder, '.git')) ? folder : above());
  }
  return rootsByFolder.get(folder);
}
