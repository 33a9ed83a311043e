import { readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { V1APIGroupList, V1APIResourceList } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { KubectlCache } from '../../diagnostics/connection/kubectl-cache';
import type { Wire } from '../../model/wire';
import type { Context } from '../client/kubeconfig/context';
import { kubeFolder } from '../client/kubeconfig/kubeconfig';

/** kubectl ignores a file of its cache that is older. */
const TTL_MS = 6 * 3_600_000;
const FILES_AT_ONCE = 16;

/** Undefined if kubectl has no cache for this server that it would use. */
export async function readKubectlCache({ cluster, env }: Context): Promise<KubectlCache | undefined> {
  // The folder's name would show the credential in such an address.
  if (cluster.url.username) return undefined;
  const host = cluster.server.replace(/^https?:\/\//, '').replace(/[^\w/.()]/g, '_');
  const folder = resolve(join([env.KUBECACHEDIR].find(Boolean) ?? join(kubeFolder(env), 'cache'), 'discovery', host));
  const index = await readFresh(join(folder, 'servergroups.json'), ({ groups }: Wire<V1APIGroupList>) =>
    groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion)),
  );
  if (!index) return undefined;
  const versions = await pLimit(FILES_AT_ONCE).map(index.content, (apiVersion) =>
    readFresh(`${folder}/${apiVersion}/serverresources.json`, ({ resources }: Wire<V1APIResourceList>) =>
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

/** kubectl asks the server in place of a file that is old, absent or corrupt. */
async function readFresh<T>(
  file: string,
  pick: (json: never) => T,
): Promise<{ content: T; ageMs: number } | undefined> {
  try {
    const ageMs = Date.now() - (await stat(file)).mtimeMs;
    return ageMs < TTL_MS ? { content: pick(JSON.parse(await readFile(file, 'utf8')) as never), ageMs } : undefined;
  } catch {
    return undefined;
  }
}
