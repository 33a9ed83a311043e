import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { LineCounter, parseDocument } from 'yaml';
import { invalidKubeconfig, unreadableFile } from '../../../diagnostics/connection/kubeconfig';
import { ConnectionError } from '../../errors';
import { conform, markKubectlScalars, type Shaped } from './conform';

const MAX_FILE_MIB = 16;

const EXTENSIONS = [{ name: 'text', extension: 'free' }] as const;

const CLUSTER = {
  server: 'text',
  'tls-server-name': 'text',
  'insecure-skip-tls-verify': 'flag',
  'certificate-authority': 'text',
  'certificate-authority-data': 'base64',
  'proxy-url': 'text',
  'disable-compression': 'flag',
  extensions: EXTENSIONS,
} as const;

const EXEC = {
  apiVersion: 'text',
  command: 'text',
  args: ['text'],
  env: [{ name: 'text', value: 'text' }],
  installHint: 'text',
  provideClusterInfo: 'flag',
  interactiveMode: 'text',
} as const;

const USER = {
  'client-certificate': 'text',
  'client-certificate-data': 'base64',
  'client-key': 'text',
  'client-key-data': 'base64',
  token: 'text',
  tokenFile: 'text',
  username: 'text',
  password: 'text',
  as: 'text',
  'as-uid': 'text',
  'as-groups': ['text'],
  'as-user-extra': 'free',
  'auth-provider': { name: 'text', config: { 'id-token': 'text', 'idp-issuer-url': 'free', 'client-id': 'free' } },
  exec: EXEC,
} as const;

const KUBECONFIG = {
  apiVersion: 'free',
  kind: 'free',
  'current-context': 'text',
  contexts: [{ name: 'text', context: { cluster: 'text', user: 'text', namespace: 'text' } }],
  clusters: [{ name: 'text', cluster: CLUSTER }],
  users: [{ name: 'text', user: USER }],
} as const;

/** What kubectl asks of the fields that we do not use, or can use in any form. */
const UNUSED = {
  preferences: { colors: 'flag', extensions: EXTENSIONS },
  extensions: EXTENSIONS,
  contexts: [{ context: { extensions: EXTENSIONS } }],
  users: [
    {
      user: {
        extensions: EXTENSIONS,
        'as-user-extra': { '*': ['text'] },
        'auth-provider': { config: { '*': 'text' } },
      },
    },
  ],
} as const;

export type ClusterEntry = Shaped<typeof CLUSTER>;
export type UserEntry = Shaped<typeof USER>;
export type ExecEntry = Shaped<typeof EXEC>;
export type KubeconfigFile = Shaped<typeof KUBECONFIG>;

/**
 * Keeps the fields that kubectl knows, and drops those that are null or empty. `tolerate` is told of each fault that
 * stops kubectl, though it is clear what was meant.
 */
export function readKubeconfigFile(path: string, tolerate: (fault: string) => void): KubeconfigFile {
  const refuse = (fault: string): never => {
    throw new ConnectionError(invalidKubeconfig(`The kubeconfig ${path}`, fault));
  };
  const lineCounter = new LineCounter();
  const document = parseDocument(readNamedFile('kubeconfig', path), { lineCounter, merge: true, uniqueKeys: false });
  // The parser's own message quotes the text, which may be a credential.
  const error = document.errors.find(({ code }) => code !== 'MULTIPLE_DOCS');
  if (error) {
    const fault = error.code.toLowerCase().replaceAll('_', ' ');
    refuse(`is not valid YAML at line ${lineCounter.linePos(error.pos[0]).line} (${fault})`);
  }
  markKubectlScalars(document);
  let content: unknown;
  try {
    content = document.toJS();
  } catch (error) {
    // The parser throws a ReferenceError for a bad alias, and a plain Error for a merge key that names no mapping.
    if (error instanceof TypeError) throw error;
    refuse('has a YAML alias that cannot be expanded');
  }
  const file = conform(content ?? {}, KUBECONFIG, '', { refuse, tolerate }) as KubeconfigFile;
  conform(content ?? {}, UNUSED, '', { refuse: tolerate, tolerate });
  if ((file.apiVersion ?? 'v1') !== 'v1') tolerate('has an apiVersion other than v1');
  if ((file.kind ?? 'Config') !== 'Config') tolerate('has a kind other than Config');
  return file;
}

/** Reads the kubeconfig, or a file that it names as `role`. */
export function readNamedFile(role: string, path: string): string {
  let fault = `over the limit of ${MAX_FILE_MIB} MiB`;
  try {
    if (statSync(path).size <= MAX_FILE_MIB * 2 ** 20) return legacyHookDecode(readFileSync(path), 'utf-8');
  } catch (error) {
    // A path with a NUL in it is refused by Node and not by the system, but it has a code too.
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    fault = code;
  }
  throw new ConnectionError(unreadableFile(role, path, fault));
}
