import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import nativePath, { type PlatformPath } from 'node:path';
import { invalidKubeconfig, refusedByKubectl } from '../../../diagnostics/connection/kubeconfig';
import type { Finding } from '../../../model/finding';
import { ConnectionError } from '../../errors';
import { type ClusterEntry, type KubeconfigFile, readKubeconfigFile, type UserEntry } from './kubeconfig-file';
import { parseAddress, showAddress } from './proxy';

export interface KubeconfigOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  /** By default, this process's. */
  readonly env?: NodeJS.ProcessEnv;
}

export interface ContextSummary {
  readonly name: string;
  readonly server?: string;
  readonly namespace?: string;
  readonly current: boolean;
}

/** An entry, and the file against whose folder its paths resolve. */
export interface Located<Entry> {
  readonly entry: Entry;
  readonly file: string;
}

type ContextEntry = NonNullable<NonNullable<KubeconfigFile['contexts']>[number]['context']>;

export interface Kubeconfig {
  /** The files that exist. */
  readonly files: readonly string[];
  /** What keeps kubectl from loading them, whichever context it is asked for. */
  readonly kubectlRefusals: readonly Finding[];
  readonly currentContext: string | undefined;
  readonly contexts: ReadonlyMap<string, Located<ContextEntry>>;
  readonly clusters: ReadonlyMap<string, Located<ClusterEntry>>;
  readonly users: ReadonlyMap<string, Located<UserEntry>>;
}

/** The files that kubectl would read, whether they exist or not. */
export function kubeconfigPaths(options: KubeconfigOptions, path: PlatformPath = nativePath): string[] {
  const { kubeconfig, env = process.env } = options;
  if (kubeconfig) return [path.resolve(kubeconfig)];
  if (!env.KUBECONFIG) return [path.resolve(kubeFolder(env, path), 'config')];
  // On Windows, quotes protect a separator within an entry.
  const entries =
    path.sep === '/'
      ? env.KUBECONFIG.split(':')
      : (env.KUBECONFIG.match(/(?:"[^"]*"|[^;"])+/g) ?? []).map((entry) => entry.replaceAll('"', ''));
  return [...new Set(entries.filter(Boolean).map((entry) => path.resolve(entry)))];
}

/** `~/.kube`. Windows has three candidates for `~`, of which kubectl prefers one that holds a kubeconfig. */
export function kubeFolder(env: NodeJS.ProcessEnv, path: PlatformPath = nativePath): string {
  const drive = env.HOMEDRIVE && env.HOMEPATH && env.HOMEDRIVE + env.HOMEPATH;
  const folders = (...homes: (string | undefined)[]): string[] =>
    homes.flatMap((home) => (home ? path.join(home, '.kube') : []));
  const windows = path.sep !== '/';
  const inUse = windows ? folders(env.HOME, drive, env.USERPROFILE) : [];
  const [usual = path.join(homedir(), '.kube')] = windows
    ? folders(env.HOME, env.USERPROFILE, drive)
    : folders(env.HOME);
  return inUse.find((folder) => existsSync(path.join(folder, 'config'))) ?? usual;
}

/** Merges as kubectl does: the first file to define a name or the current context wins, and absent ones are skipped. */
export function loadKubeconfig(options: KubeconfigOptions): Kubeconfig {
  const files = kubeconfigPaths(options).filter((file) => Boolean(options.kubeconfig) || existsSync(file));
  // By id, since both passes over a file may see the same fault.
  const refusals = new Map<string, Finding>();
  const contents = files.map((file) => ({
    file,
    content: readKubeconfigFile(file, (fault) => {
      const finding = refusedByKubectl(`The kubeconfig ${file}`, fault);
      refusals.set(finding.id, finding);
    }),
  }));

  function merge<Entry>(
    kind: string,
    entriesOf: (content: KubeconfigFile) => readonly (readonly [string | undefined, Entry])[] | undefined,
  ): Map<string, Located<Entry>> {
    const merged = new Map<string, Located<Entry>>();
    for (const { file, content } of contents) {
      for (const [name = '', entry] of entriesOf(content) ?? []) {
        if (merged.get(name)?.file === file) {
          throw new ConnectionError(invalidKubeconfig(`The kubeconfig ${file}`, `defines the ${kind} "${name}" twice`));
        }
        if (!merged.has(name)) merged.set(name, { entry, file });
      }
    }
    return merged;
  }

  return {
    files,
    kubectlRefusals: [...refusals.values()],
    currentContext: contents.map(({ content }) => content['current-context']).find(Boolean),
    contexts: merge('context', ({ contexts }) => contexts?.map(({ name, context }) => [name, context ?? {}])),
    clusters: merge('cluster', ({ clusters }) => clusters?.map(({ name, cluster }) => [name, cluster ?? {}])),
    users: merge('user', ({ users }) => users?.map(({ name, user }) => [name, user ?? {}])),
  };
}

/** Empty if the kubeconfig cannot be read. `Connection.open` reports the reason. */
export function listContexts(options: KubeconfigOptions): ContextSummary[] {
  try {
    const { contexts, clusters, currentContext } = loadKubeconfig(options);
    return [...contexts].map(([name, { entry }]) => {
      const address = parseAddress(clusters.get(entry.cluster ?? '')?.entry.server ?? '');
      const server = address && showAddress(address);
      return { name, server, namespace: entry.namespace, current: name === currentContext };
    });
  } catch (error) {
    if (error instanceof ConnectionError) return [];
    throw error;
  }
}
