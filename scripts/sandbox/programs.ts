import { execFile } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import envPaths from 'env-paths';
import which from 'which';

const KUBERNETES_VERSION = '1.34.3';
const KUBERNETES_PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl'] as const;

export type KubernetesPrograms = Record<(typeof KUBERNETES_PROGRAMS)[number], string>;

export class MissingPrograms extends Error {}

// Read once and passed on, because tests point the cache folder at a scratch one.
const installFolder = (process.env.KUBE_TRIAGE_PROGRAMS ??= join(
  envPaths('kube-triage-programs', { suffix: '' }).cache,
));

/** Without a version, the user's own programs come first. */
export function kubernetesPrograms(version?: string): Promise<KubernetesPrograms> {
  const wanted = version ?? KUBERNETES_VERSION;
  const packages = [`kubernetes-server=${wanted}`, `kubernetes-client=${wanted}`, 'etcd'];
  const own = version ? [] : [process.env.KUBEBUILDER_ASSETS, process.env.PATH];
  return findOrInstall(KUBERNETES_PROGRAMS, own, `kubernetes-${wanted}`, packages);
}

export function helmPrograms(): Promise<Record<'helm' | 'kustomize', string>> {
  return findOrInstall(['helm', 'kustomize'], [process.env.PATH], 'helm', ['kubernetes-helm', 'kustomize']);
}

export function pipelinePrograms(): Promise<Record<'pre-commit' | 'actionlint' | 'git', string>> {
  const names = ['pre-commit', 'actionlint', 'git'] as const;
  return findOrInstall(names, [process.env.PATH], 'pipelines', names);
}

/** Programs that are no operators, but are refused by the API server as operators are. */
export function clientPrograms(): Promise<Record<'coredns' | 'traefik', string>> {
  const names = ['coredns', 'traefik'] as const;
  return findOrInstall(names, [process.env.PATH], 'clients', names);
}

export async function codeServerProgram(): Promise<string> {
  return (await findOrInstall(['code-server'], [process.env.PATH], 'code-server', ['code-server']))['code-server'];
}

export function chromiumProgram(): string {
  const names = [process.env.CHROME_PATH, 'chromium', 'chromium-browser', 'google-chrome'];
  const program = names.map((name) => name && which.sync(name, { nothrow: true })).find(Boolean);
  if (!program)
    throw new MissingPrograms('Could not find Chromium. Install it (apt-get install chromium), or set CHROME_PATH.');
  return program;
}

async function findOrInstall<Name extends string>(
  names: readonly Name[],
  searchPaths: readonly (string | undefined)[],
  environment: string,
  packages: readonly string[],
): Promise<Record<Name, string>> {
  const prefix = join(installFolder, environment);
  const found = findAll(names, searchPaths.filter(Boolean).join(delimiter)) ?? findAll(names, join(prefix, 'bin'));
  if (found) return found;

  const missing = `Could not find ${names.join(', ')}.`;
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!conda) {
    throw new MissingPrograms(`${missing} Install micromamba, mamba or conda, and they are fetched from conda-forge.`);
  }
  console.error(`Installing ${packages.join(' ')} from conda-forge into ${prefix}`);
  const args = [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...packages,
  ];
  await promisify(execFile)(conda, args).catch((error: unknown) => {
    throw new MissingPrograms(`${missing} Installing them failed: ${String(error)}`);
  });
  const installed = findAll(names, join(prefix, 'bin'));
  if (!installed) throw new MissingPrograms(`${missing} Delete ${prefix} to have them installed again.`);
  return installed;
}

function findAll<Name extends string>(names: readonly Name[], path: string): Record<Name, string> | undefined {
  const found = names.map((name) => [name, path && which.sync(name, { path, nothrow: true })] as const);
  return found.every(([, program]) => program) ? (Object.fromEntries(found) as Record<Name, string>) : undefined;
}
