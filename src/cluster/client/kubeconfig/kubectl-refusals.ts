import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { refusedByKubectl } from '../../../diagnostics/connection/kubeconfig';
import type { Finding } from '../../../model/finding';
import type { Located } from './kubeconfig';
import type { ClusterEntry, UserEntry } from './kubeconfig-file';

const EXEC_GROUP = 'client.authentication.k8s.io';
const INTERACTIVE_MODES = ['Never', 'IfAvailable', 'Always'];

/** Something that kubectl refuses in the entry that it is asked to use, and that does not keep us from connecting. */
interface Rule<Entry> {
  readonly fault: string;
  readonly nextStep: string;
  /** kubectl sets up no login for a plain HTTP server, so there it does not notice. */
  readonly onlyOverTls?: true;
  applies(entry: Entry, isMissing: (path: string | undefined) => boolean): unknown;
}

const CLUSTER_RULES: readonly Rule<ClusterEntry>[] = [
  {
    fault: 'has a server with white space around it',
    nextStep: 'Remove the white space.',
    applies: ({ server }) => server !== server?.trim(),
  },
  {
    fault: 'has a proxy-url that does not start with http://, https:// or socks5://',
    nextStep: 'Give it one of those schemes. With socks5:// too, the proxy resolves host names.',
    applies: ({ 'proxy-url': url }) => url && !/^(https?|socks5):/i.test(url),
  },
  {
    fault: 'names a certificate-authority file that does not exist',
    nextStep: 'Restore the file, or remove the field.',
    applies: (cluster, isMissing) => isMissing(cluster['certificate-authority']),
  },
];

const USER_RULES: readonly Rule<UserEntry>[] = [
  {
    fault: `has an exec.apiVersion other than ${EXEC_GROUP}/v1 or v1beta1`,
    nextStep: 'Update the plugin, and have its tool write the kubeconfig again. kubectl 1.24 dropped v1alpha1.',
    onlyOverTls: true,
    applies: ({ exec }) => exec && ![`${EXEC_GROUP}/v1`, `${EXEC_GROUP}/v1beta1`].includes(exec.apiVersion ?? ''),
  },
  {
    fault: 'has no exec.interactiveMode',
    nextStep: 'Add interactiveMode: IfAvailable, or Never for a plugin that asks no questions.',
    applies: ({ exec }) => exec?.apiVersion === `${EXEC_GROUP}/v1` && !exec.interactiveMode,
  },
  {
    fault: 'has an exec.interactiveMode other than Never, IfAvailable or Always',
    nextStep: 'Use one of those, spelt with its capitals.',
    applies: ({ exec }) => exec?.interactiveMode && !INTERACTIVE_MODES.includes(exec.interactiveMode),
  },
  {
    fault: 'has a variable without a name in exec.env',
    nextStep: 'Give each entry a name and a value.',
    applies: ({ exec }) => exec?.env?.some(({ name }) => !name),
  },
  {
    fault: 'sets both token and password',
    nextStep: 'Remove one of them.',
    applies: ({ token, password }) => token && password,
  },
  {
    fault: 'sets both tokenFile and username',
    nextStep: 'Remove one of them.',
    onlyOverTls: true,
    applies: ({ tokenFile, username }) => tokenFile && username,
  },
  {
    fault: 'has an auth-provider other than oidc',
    nextStep: 'Remove it, or replace it with a credential plugin, under exec.',
    onlyOverTls: true,
    applies: ({ 'auth-provider': provider }) => provider && provider.name !== 'oidc',
  },
  {
    fault: 'lacks idp-issuer-url or client-id in its oidc auth-provider',
    nextStep: 'Add both to its config.',
    onlyOverTls: true,
    applies: ({ 'auth-provider': { name, config } = {} }) =>
      name === 'oidc' && !(config?.['idp-issuer-url'] && config['client-id']),
  },
  {
    fault: 'has a token with a line break',
    nextStep: 'Write it on the line of its key, or after |- in place of |.',
    onlyOverTls: true,
    applies: ({ token }) => token?.includes('\n'),
  },
  {
    fault: 'has a client certificate whose file or key is missing',
    nextStep: 'Restore them, or remove the certificate.',
    applies: (user, isMissing) =>
      (user['client-certificate'] ?? user['client-certificate-data']) &&
      (!(user['client-key'] ?? user['client-key-data']) ||
        [user['client-certificate'], user['client-key']].some(isMissing)),
  },
];

export function clusterRefusals(name: string, cluster: Located<ClusterEntry>, secure: boolean): Finding[] {
  return refusals(CLUSTER_RULES, `The cluster "${name}"`, cluster, secure);
}

export function userRefusals(name: string, user: Located<UserEntry>, secure: boolean): Finding[] {
  return refusals(USER_RULES, `The user "${name}"`, user, secure);
}

function refusals<Entry>(
  rules: readonly Rule<Entry>[],
  subject: string,
  { entry, file }: Located<Entry>,
  secure: boolean,
): Finding[] {
  const isMissing = (path: string | undefined): boolean => !!path && !existsSync(resolve(dirname(file), path));
  return rules
    .filter((rule) => (secure || !rule.onlyOverTls) && rule.applies(entry, isMissing))
    .map(({ fault, nextStep }) => refusedByKubectl(`${subject} in ${file}`, fault, nextStep));
}
