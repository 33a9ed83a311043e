import type { Files } from '../../src/sources/files/files';

export const ROOT = 'file:///repo';

/** Files by their path below ROOT. Changes to `texts` show through. */
export function memoryFiles(texts: Record<string, string>): Files {
  return {
    roots: [ROOT],
    list: async (extensions) =>
      Object.keys(texts)
        .filter((path) => extensions.some((extension) => path.endsWith(`.${extension}`)))
        .map((path) => `${ROOT}/${path}`),
    exists: async (uri) => Object.keys(texts).some((path) => `${ROOT}/${path}/`.startsWith(`${uri}/`)),
    read: async (uri) => texts[uri.slice(ROOT.length + 1)],
  };
}
