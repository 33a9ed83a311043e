import { readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { V1APIGroupList, V1APIResourceList } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { KubectlCache } from '../../diagnostics/connection/kubectl-cache';
import { assertExpected } from '../../model/errors';
import type { Wire } from '../../model/wire';
import { type AnswerShape, findMismatch } from '../client/answer-shape';
import { parseObject } from '../json';
import type { Context } from '../client/kubeconfig/context';
import { kubeFolder } from '../client/kubeconfig/kubeconfig';
import { GROUP_LIST_SHAPE, RESOURCE_LIST_SHAPE } from './discovery';

/** kubectl ignores a cache file that is older than this. */
const TTL_MS = 6 * 3_600_000;
const FILES_AT_ONCE = 16;

/** Undefined if kubectl has no cache for this server that it would use. */
export async function readKubectlCache({ cluster, env }: Context): Promise<KubectlCache | undefined> {
  // kubectl names the folder after the address, so reporting it would show a credential that the address holds.
  if (cluster.url.username) return undefined;
  const host = cluster.server.replace(/^https?:\/\//, '').replace(/[^\w/.()]/g, '_');
  const folder = resolve(join([env.KUBECACHEDIR].find(Boolean) ?? join(kubeFolder(env), 'cache'), 'discovery', host));
  const index = await readFresh(
    join(folder, 'servergroups.json'),
    GROUP_LIST_SHAPE,
    ({ groups }: Wire<V1APIGroupList>) =>
      groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion)),
  );
  if (!index) return undefined;
  const versions = await pLimit(FILES_AT_ONCE).map(index.content, (apiVersion) =>
    readFresh(
      `${folder}/${apiVersion}/serverresources.json`,
      RESOURCE_LIST_SHAPE,
      ({ resources }: Wire<V1APIResourceList>) =>
        resources.filter(({ name, kind }) => kind && !name.includes('/')).map(({ kind }) => ({ apiVersion, kind })),
    ),
  );
  return {
    folder,
    ageMs: index.ageMs,
    kinds: versions.flatMap((version) => version?.content ?? []),
    unknown: index.content.filter((_, position) => !versions[position]),
  };
}

/** Undefined for a file that is old, absent or corrupt, since kubectl would then ask the server. */
async function readFresh<T>(
  file: string,
  shape: AnswerShape,
  pick: (json: never) => T,
): Promise<{ content: T; ageMs: number } | undefined> {
  try {
    const ageMs = Date.now() - (await stat(file)).mtimeMs;
    const json = ageMs < TTL_MS ? parseObject(await readFile(file, 'utf8')) : undefined;
    return json && !findMismatch(json, shape) ? { content: pick(json as never), ageMs } : undefined;
  } catch (error) {
    assertExpected(error);
    return undefined;
  }
}
