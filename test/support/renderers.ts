import { delimiter, dirname } from 'node:path';
import { helmPrograms } from '../../scripts/sandbox/programs';

/** An environment in which the product finds the real helm and kustomize. */
export async function withRenderers() {
  const folders = Object.values(await helmPrograms()).map((program) => dirname(program));
  return { PATH: [...new Set(folders), process.env.PATH].join(delimiter) };
}

export const CHART = 'apiVersion: v2\nname: shop\nversion: 1.0.0\n';
