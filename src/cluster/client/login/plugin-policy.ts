import { existsSync } from 'node:fs';
import { join, normalize, resolve } from 'node:path';
import type { PluginFault } from '../../../diagnostics/connection/login';
import { parseYaml } from '../../../yaml/parse/parse';
import { isAbsent, itemsOf, nodeAt, stringAt, type YamlNode } from '../../../yaml/tree';
import { ConnectionError } from '../../errors';
import { kubeFolder } from '../kubeconfig/kubeconfig';
import { readNamedFile } from '../kubeconfig/kubeconfig-file';
import { findProgram } from './find-program';

const [POLICY, ALLOWLIST] = ['credentialPluginPolicy', 'credentialPluginAllowlist'];

/** Why the user's kuberc does not let this plugin run, if it does not. kubectl 1.35 and later hold to the same. */
export function policyFault(command: string, env: NodeJS.ProcessEnv): PluginFault | undefined {
  if (env.KUBERC === 'off' || env.KUBECTL_KUBERC?.toLowerCase() === 'false') return undefined;
  const kuberc = env.KUBERC ? resolve(env.KUBERC) : join(kubeFolder(env), 'kuberc');
  const preference = readPreference(kuberc);
  // kubectl goes on without a kuberc that it cannot read, unless KUBERC names it.
  if (typeof preference === 'string') return env.KUBERC ? { kind: 'forbidden', kuberc, why: preference } : undefined;
  const why = objectionOf(preference, command, env);
  return why === undefined ? undefined : { kind: 'forbidden', kuberc, why };
}

/** The first Preference of a known version, or what is wrong with the file. Undefined if it can set no policy. */
function readPreference(file: string): YamlNode | string | undefined {
  let text: string;
  try {
    text = readNamedFile('kuberc', file);
  } catch (error) {
    if (!(error instanceof ConnectionError)) throw error;
    return existsSync(file) ? 'cannot be read' : undefined;
  }
  const documents = parseYaml(text)
    .documents.map(({ document }) => document)
    .filter(({ root, errors }) => !isAbsent(root) || errors.length);
  for (const { root, errors } of documents) {
    if (errors.length || stringAt(root, 'kind') !== 'Preference') continue;
    if (stringAt(root, 'apiVersion') === 'kubectl.config.k8s.io/v1beta1') return root;
    if (stringAt(root, 'apiVersion') === 'kubectl.config.k8s.io/v1alpha1') return undefined;
  }
  // kubectl 1.34 and older go on without it, and so may we while it says nothing of plugins.
  return text.includes('credentialPlugin') ? 'holds no valid Preference' : undefined;
}

/** A policy with a mistake in it allows nothing. */
function objectionOf(preference: YamlNode | undefined, command: string, env: NodeJS.ProcessEnv): string | undefined {
  const policy = stringAt(preference, POLICY) ?? '';
  const allowlist = nodeAt(preference, ALLOWLIST);
  if (!['', 'AllowAll', 'DenyAll', 'Allowlist'].includes(policy)) {
    return `has a ${POLICY} that is not AllowAll, DenyAll or Allowlist`;
  }
  if (policy === 'DenyAll') return `sets ${POLICY} to DenyAll`;
  if (policy !== 'Allowlist')
    return isAbsent(allowlist) ? undefined : `has a ${ALLOWLIST} without the policy Allowlist`;

  // kubectl 1.35 calls the field `name`.
  const entries = itemsOf(allowlist).map((item) => stringAt(item, 'command') ?? stringAt(item, 'name') ?? '');
  if (entries.some((entry) => normalize(entry) !== entry)) {
    return `has an entry in ${ALLOWLIST} that is empty, or is a path with needless parts`;
  }
  const program = findProgram(command, env);
  const matches = (entry: string): boolean => entry === command || (!!program && findProgram(entry, env) === program);
  return entries.some(matches) ? undefined : `does not list it in ${ALLOWLIST}`;
}
