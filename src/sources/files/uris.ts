import { unescape } from 'node:querystring';
import { URI, Utils } from 'vscode-uri';

/** The folders that hold the file, nearest first, each without a slash at its end. */
export function foldersAbove(uri: string): string[] {
  const folders: string[] = [];
  const root = uri.indexOf('/', uri.indexOf('://') + '://'.length);
  if (!uri.includes('://') || root < 0) return folders;
  for (let end = uri.lastIndexOf('/'); end >= root; end = uri.lastIndexOf('/', end - 1))
    folders.push(uri.slice(0, end));
  return folders;
}

export function baseNameOf(uri: string): string {
  return uri.slice(uri.lastIndexOf('/') + 1);
}

/** A path as a file in `folder` writes it. */
export function resolveIn(folder: string, path: string): string {
  // No file's name holds a NUL or half of a surrogate pair, and Node and the URI library throw on them.
  return Utils.resolvePath(URI.parse(`${folder}/`), path.replace(/\0|\p{Cs}/gu, '\uFFFD')).toString();
}

/** The path below the nearest of the roots, or else the file's name. */
export function relativeName(uri: string, roots: readonly string[]): string {
  if (roots.some((root) => root.replace(/\/$/, '') === uri)) return '.';
  const root = foldersAbove(uri).find((folder) => roots.includes(folder) || roots.includes(`${folder}/`));
  return root === undefined ? baseNameOf(URI.parse(uri).path) : unescape(uri.slice(root.length + 1));
}
