import { existsSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { type Cluster, newClusters, newUsers, type User } from '@kubernetes/client-node/dist/config_types.js';
import {
  invalidKubeconfig,
  missingEntry,
  noCurrentContext,
  noKubeconfig,
} from '../../../diagnostics/connection/kubeconfig';
import type { Finding } from '../../../model/finding';
import { ConnectionError } from '../../errors';
import { type Kubeconfig, type KubeconfigOptions, kubeconfigPaths, loadKubeconfig, type Located } from './kubeconfig';
import { type ClusterEntry, type ExecEntry, readNamedFile, type UserEntry } from './kubeconfig-file';
import { clusterRefusals, userRefusals } from './kubectl-refusals';
import { parseAddress, proxyFromEnvironment } from './proxy';

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

/** Fields that kubectl refuses together. It reads a client key only for a certificate. */
const EXCLUSIVE: readonly (readonly (keyof ClusterEntry | keyof UserEntry)[])[] = [
  ['certificate-authority', 'certificate-authority-data'],
  ['client-certificate', 'client-certificate-data'],
  ['client-key', 'client-key-data', 'client-certificate'],
  ['client-key', 'client-key-data', 'client-certificate-data'],
  ['token', 'username'],
  ['exec', 'auth-provider'],
];

/** These describe the user that `as` names. The API server refuses them alone, too. */
const IMPERSONATED = ['as-groups', 'as-uid', 'as-user-extra'] as const;

export interface ContextOptions extends KubeconfigOptions {
  /** Where a pod's own credentials are mounted. */
  readonly serviceAccountFolder?: string;
}

/** The client library's entries, with absolute paths and the fields that it leaves out. */
export interface ContextCluster extends Cluster {
  readonly url: URL;
  readonly proxy?: URL;
  readonly compress: boolean;
  readonly pluginConfig?: unknown;
}

export interface ContextUser extends Omit<User, 'exec' | 'authProvider'> {
  readonly exec?: ExecEntry;
  readonly authProvider?: UserEntry['auth-provider'];
  readonly tokenFile?: string;
  readonly impersonation: Readonly<Record<string, string | string[]>>;
}

/** All that it takes to connect as kubectl would. */
export interface Context {
  readonly name: string;
  readonly namespace: string;
  readonly cluster: ContextCluster;
  readonly user: ContextUser;
  /** The kubeconfig files that were read. Empty when a pod's own ServiceAccount is used. */
  readonly files: readonly string[];
  /** What kubectl would refuse in them, though a connection can be made. The doctor reports it. */
  readonly kubectlRefusals: readonly Finding[];
  readonly env: NodeJS.ProcessEnv;
}

export function resolveContext(options: ContextOptions): Context {
  const { env = process.env, serviceAccountFolder = '/var/run/secrets/kubernetes.io/serviceaccount' } = options;
  const kubeconfig = loadKubeconfig(options);
  const name = [options.context, kubeconfig.currentContext].find(Boolean);
  const pod = podContext(env, serviceAccountFolder);
  const chosen = name ? namedContext(kubeconfig, name, env) : pod;
  if (chosen) {
    const namespace = [options.namespace, chosen.namespace, pod?.namespace].find(Boolean) ?? 'default';
    return { ...chosen, namespace, env };
  }
  const contexts = [...kubeconfig.contexts.keys()];
  throw new ConnectionError(
    contexts.length ? noCurrentContext(contexts) : noKubeconfig(kubeconfigPaths(options), kubeconfig.files),
  );
}

function namedContext(
  { contexts, clusters, users, files, kubectlRefusals }: Kubeconfig,
  name: string,
  env: Context['env'],
): Omit<Context, 'env'> {
  const { entry } = lookUp('context', name, contexts);
  const { cluster: clusterName = '', user: userName = '', namespace = '' } = entry;
  const clusterEntry = lookUp('cluster', clusterName, clusters);
  const cluster = resolveCluster(clusterName, clusterEntry, env);
  const secure = cluster.url.protocol === 'https:';
  // kubectl asks for no login over plain HTTP, so there the user may be missing.
  const userEntry = userName && (secure || users.has(userName)) ? lookUp('user', userName, users) : undefined;
  return {
    name,
    namespace,
    cluster,
    user: userEntry ? resolveUser(userName, userEntry) : { name: '', impersonation: {} },
    files,
    kubectlRefusals: [
      ...kubectlRefusals,
      ...clusterRefusals(clusterName, clusterEntry, secure),
      ...(userEntry ? userRefusals(userName, userEntry, secure) : []),
    ],
  };
}

function podContext(env: Context['env'], folder: string): Omit<Context, 'env'> | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const [file, namespaceFile, name] = [join(folder, 'token'), join(folder, 'namespace'), 'in-cluster'];
  if (!host || !port || !existsSync(file)) return undefined;
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  return {
    name,
    namespace: env.POD_NAMESPACE ?? (existsSync(namespaceFile) ? readNamedFile('namespace', namespaceFile).trim() : ''),
    cluster: resolveCluster(name, { file, entry: { server, 'certificate-authority': 'ca.crt' } }, env),
    user: resolveUser(name, { file, entry: { tokenFile: file } }),
    files: [],
    kubectlRefusals: [],
  };
}

function lookUp<Entry extends object>(
  kind: 'context' | 'cluster' | 'user',
  name: string,
  entries: ReadonlyMap<string, Located<Entry>>,
): Located<Entry> {
  const found = name ? entries.get(name) : undefined;
  if (!found) throw new ConnectionError(missingEntry(kind, name, [...entries.keys()]));
  const fields = found.entry as Record<string, unknown>;
  const clash = EXCLUSIVE.find((together) => together.every((field) => fields[field]));
  if (clash) refuse(kind, name, found.file, `sets both ${clash.slice(0, 2).join(' and ')}`);
  return found;
}

function resolveCluster(name: string, { entry, file }: Located<ClusterEntry>, env: Context['env']): ContextCluster {
  const [cluster] = entry.server ? newClusters([{ name, cluster: entry }]) : [];
  if (!cluster) refuse('cluster', name, file, 'has no server');
  const url = parseAddress(cluster.server);
  if (!url || !/^https?:$/.test(url.protocol)) refuse('cluster', name, file, 'has a server that is no http(s) URL');
  const authority = (['certificate-authority', 'certificate-authority-data'] as const).find((field) => entry[field]);
  if (authority && cluster.skipTLSVerify && url.protocol === 'https:') {
    refuse('cluster', name, file, `sets both ${authority} and insecure-skip-tls-verify`);
  }
  const proxyUrl = cluster.proxyUrl ?? proxyFromEnvironment(url, env);
  const proxy = proxyUrl === undefined ? undefined : parseAddress(proxyUrl);
  if (proxyUrl && !/^(https?|socks5h?):$/.test(proxy?.protocol ?? '')) {
    const source = cluster.proxyUrl ? 'its proxy-url' : 'the environment';
    refuse('cluster', name, file, `gets a proxy from ${source} that is no http, https or socks5 URL`);
  }
  return {
    ...cluster,
    caFile: beside(file, cluster.caFile),
    url,
    proxy,
    compress: !entry['disable-compression'],
    pluginConfig: entry.extensions?.find((extension) => extension.name === EXEC_EXTENSION)?.extension,
  };
}

function resolveUser(name: string, { entry, file }: Located<UserEntry>): ContextUser {
  const [user = { name }] = newUsers([{ name, user: entry }]);
  const { exec } = entry;
  if (exec && !(exec.command && exec.apiVersion)) refuse('user', name, file, 'needs exec.command and exec.apiVersion');
  const attribute = IMPERSONATED.find((field) => Object.keys(entry[field] ?? {}).length);
  if (attribute && !entry.as) refuse('user', name, file, `sets ${attribute} without as, the user to impersonate`);
  // A bare command is looked up on PATH.
  const isPath = ['/', sep].some((separator) => exec?.command?.includes(separator));
  return {
    ...user,
    certFile: beside(file, user.certFile),
    keyFile: beside(file, user.keyFile),
    tokenFile: beside(file, entry.tokenFile),
    exec: isPath ? { ...exec, command: beside(file, exec?.command) } : exec,
    impersonation: impersonationHeaders(entry),
  };
}

function impersonationHeaders(entry: UserEntry): ContextUser['impersonation'] {
  const extras = Object.entries(entry['as-user-extra'] ?? {}).map(
    ([key, values]) => [`extra-${encodeURIComponent(key)}`, [values].flat().map(String)] as const,
  );
  const fields = [
    ['user', entry.as],
    ['uid', entry['as-uid']],
    ['group', entry['as-groups']?.slice()],
    ...extras,
  ] as const;
  return Object.fromEntries(fields.flatMap(([field, value]) => (value ? [[`impersonate-${field}`, value]] : [])));
}

function beside(file: string, path: string | undefined): string | undefined {
  return path && resolve(dirname(file), path);
}

function refuse(kind: string, name: string, file: string, fault: string): never {
  throw new ConnectionError(invalidKubeconfig(`The ${kind} "${name}" in ${file}`, fault));
}
