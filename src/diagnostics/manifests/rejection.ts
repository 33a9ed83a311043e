import { findObjects, type Install } from '../../model/install';
import type { KubeObject } from '../../model/object';
import type { Problem } from '../../model/rule';
import { nodeAt, stringAt, type YamlNode } from '../../yaml/tree';

const MAX_MESSAGE = 1000;
/** The server refused this user, or dry runs as such. Another user's real request might pass. */
const INCONCLUSIVE =
  /is forbidden: User .{0,300} cannot \w+ resource|attempting to grant RBAC|does not support dry run/;

/** The server's answer to a dry run that it refused. */
export interface Rejection {
  readonly status: number;
  readonly message: string;
  readonly causes: readonly { readonly field?: string; readonly message?: string }[];
}

/** Places a rejection on the fields that it names. `install` has the objects that are applied with it. */
export function explainRejection(
  object: KubeObject,
  { status, message, causes }: Rejection,
  { context, install }: { readonly context: string; readonly install: Install },
): Problem[] {
  const missing = /"([^"]{1,253})" not found|no \w+ with name (\S{1,253}) was found/.exec(message);
  const needs = status === 422 ? undefined : (missing?.[1] ?? missing?.[2]);
  if (needs !== undefined && findObjects(install, { name: needs }).length > 0) return [];
  if (INCONCLUSIVE.test(message)) {
    const reason = withoutSecrets(object, message).slice(0, MAX_MESSAGE);
    const told = `The dry run on ${context} could not check it: ${reason}`;
    return [{ code: 'rejected-by-server', severity: 'info', message: told, ...writtenPartOf(object, '') }];
  }
  // Another file may create what is missing, and a webhook may come back. A Secret is sent as new even if it exists.
  const passing =
    needs !== undefined || status >= 500 || (object.kind === 'Secret' && message.includes('exceeded quota'));

  const problem = (path: string | undefined, text: string): Problem => ({
    code: 'rejected-by-server',
    severity: passing ? 'warning' : 'error',
    message: `${context} refuses it: ${withoutSecrets(object, text).slice(0, MAX_MESSAGE)}`,
    ...writtenPartOf(object, path ?? ''),
  });
  const decoding = decodingFaultIn(message);
  const unknown = [...(decoding ?? '').matchAll(/unknown field "([^"]+)"/g)];
  if (unknown.length > 0) return unknown.map(([text, path]) => problem(path, text));
  const named = causes.filter(({ field }) => field && field !== 'patch');
  if (named.length > 0) return named.map(({ field = '', message = '' }) => problem(field, `${field}: ${message}`));
  const path = status === 404 && needs !== undefined ? 'metadata.namespace' : pathIn(decoding ?? message);
  return [problem(path, decoding ?? message)];
}

/** The refusal of a patch quotes the whole live object before it says what could not be decoded. */
function decodingFaultIn(message: string): string | undefined {
  const parts = message.split(/strict decoding error: |": json: /);
  return parts.length > 1 ? parts.at(-1) : undefined;
}

/** A webhook or a decoder names a field, if at all, in its prose. */
function pathIn(message: string): string | undefined {
  const dotted = /(?<![\w-])(?:spec|metadata|data|stringData|rules|subjects)(?:\.[\w-]+|\[[^\]\s]{1,253}\])+/.exec(
    message,
  );
  return dotted?.[0] ?? /\bpath (\/[\w/-]+)/.exec(message)?.[1]?.replaceAll('/', '.');
}

/** The deepest part of a path such as `spec.ports[0].port` or `data[a.b]` that is written, else the kind. */
function writtenPartOf({ root }: KubeObject, field: string): Pick<Problem, 'path' | 'on'> {
  let node: YamlNode | undefined = root;
  const path: (string | number)[] = [];
  for (const [, bracketed, plain] of field.matchAll(/\[([^[\]]*)\]|([^.[\]]+)/g)) {
    const name = bracketed ?? plain ?? '';
    const step: string | number = node.type === 'list' ? Number(name) : name;
    node = nodeAt(node, step);
    if (!node) break;
    path.push(step);
  }
  return path.length > 0 ? { path, on: 'key' } : { path: ['kind'], on: 'value' };
}

/** A webhook may quote what it was sent. */
function withoutSecrets({ kind, root }: KubeObject, message: string): string {
  if (kind !== 'Secret') return message;
  const valuesOf = (key: string): string[] => {
    const map = nodeAt(root, key);
    return map?.type === 'map' ? map.entries.flatMap(({ value }) => stringAt(value) ?? []) : [];
  };
  const forms = [
    ...valuesOf('data').flatMap((value) => [value, Buffer.from(value, 'base64').toString()]),
    ...valuesOf('stringData').flatMap((value) => [value, Buffer.from(value).toString('base64')]),
  ];
  return forms
    .flatMap((form) => [form.trim(), JSON.stringify(form).slice(1, -1)])
    .filter((form) => form.length >= 4)
    .sort((a, b) => b.length - a.length)
    .reduce((text, form) => text.replaceAll(form, '***'), message);
}
