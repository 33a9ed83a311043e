import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { LineCounter, parseDocument } from 'yaml';
import { invalidKubeconfig, unreadableFile } from '../../../diagnostics/connection/kubeconfig';
import { ConnectionError } from '../../errors';

const MAX_FILE_MIB = 16;

const CLUSTER = {
  server: 'text',
  'tls-server-name': 'text',
  'insecure-skip-tls-verify': 'flag',
  'certificate-authority': 'text',
  'certificate-authority-data': 'text',
  'proxy-url': 'text',
  'disable-compression': 'flag',
  extensions: [{ name: 'text', extension: 'free' }],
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
  'client-certificate-data': 'text',
  'client-key': 'text',
  'client-key-data': 'text',
  token: 'text',
  tokenFile: 'text',
  username: 'text',
  password: 'text',
  as: 'text',
  'as-uid': 'text',
  'as-groups': ['text'],
  'as-user-extra': 'free',
  'auth-provider': { name: 'text', config: { 'id-token': 'text' } },
  exec: EXEC,
} as const;

const KUBECONFIG = {
  'current-context': 'text',
  contexts: [{ name: 'text', context: { cluster: 'text', user: 'text', namespace: 'text' } }],
  clusters: [{ name: 'text', cluster: CLUSTER }],
  users: [{ name: 'text', user: USER }],
} as const;

type Shape = 'text' | 'flag' | 'free' | readonly [Shape] | { readonly [field: string]: Shape };

type Shaped<S> = S extends string
  ? { text: string; flag: boolean; free: unknown }[S & ('text' | 'flag' | 'free')]
  : S extends readonly [infer Item]
    ? readonly Shaped<Item>[]
    : { readonly [Field in keyof S]?: Shaped<S[Field]> };

export type ClusterEntry = Shaped<typeof CLUSTER>;
export type UserEntry = Shaped<typeof USER>;
export type ExecEntry = Shaped<typeof EXEC>;
export type KubeconfigFile = Shaped<typeof KUBECONFIG>;

/** Keeps the fields that kubectl knows, and drops those that are null or empty. */
export function readKubeconfigFile(path: string): KubeconfigFile {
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
  let content: unknown;
  try {
    content = document.toJS();
  } catch (error) {
    // The parser throws a ReferenceError for a bad alias, and a plain Error for a merge key that names no mapping.
    if (error instanceof TypeError) throw error;
    refuse('has a YAML alias that cannot be expanded');
  }
  return conform(content ?? {}, KUBECONFIG, '', refuse) as KubeconfigFile;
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

function conform(value: unknown, shape: Shape, path: string, refuse: (fault: string) => never): unknown {
  const expected = (what: string): never => refuse(`needs ${what} at ${path.slice(1) || 'its top level'}`);
  if (shape === 'free') return value;
  if (shape === 'text') return typeof value === 'string' ? value : expected('a string');
  if (shape === 'flag') {
    // kubectl reads YAML 1.1, where these words are booleans too.
    const word = typeof value === 'string' && /^(?:(y|yes|on)|n|no|off)$/i.exec(value);
    if (word) return word[1] !== undefined;
    return typeof value === 'boolean' ? value : expected('true or false');
  }
  if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return expected('a list');
    return value.map((item, index) => conform(item, shape[0] as Shape, `${path}[${index}]`, refuse));
  }
  if (typeof value !== 'object' || !value || Array.isArray(value)) return expected('a mapping');
  const fields = Object.entries(shape).flatMap(([field, inner]) => {
    const given = (value as Record<string, unknown>)[field] ?? '';
    return given === '' ? [] : [[field, conform(given, inner, `${path}.${field}`, refuse)]];
  });
  return Object.fromEntries(fields);
}
