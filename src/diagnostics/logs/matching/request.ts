// Many clients report a 403 without the server's reason. The request's URL and method give the same facts, read as the
// API server reads them for its authorizer.
import type { Facts } from '../../../model/finding';
import { API_PATH } from './api-server';
import { capture, merged } from './facts';

const METHOD = '(?:GET|HEAD|POST|PUT|PATCH|DELETE|Get|Post|Put|Patch|Delete)';
const REQUEST = new RegExp(
  String.raw`(?:\b(?<method>${METHOD})(?: at:| request (?:to|for):?)? ["']?(?:https?://[^\s/]{1,260})?)?` +
    String.raw`(?=${API_PATH})(?<path>[\w./:%@-]{1,900})(?:\?(?<query>[^\s"'<>]{1,2000}))?`,
);
const METHOD_FIELD = new RegExp(String.raw`\bmethod["']?[:=] ?["']?(?<method>${METHOD})\b`, 'i');
const WATCHER = /[Ii]nformer|\b[Ww]atch(?:er|ing)?\b/;
const LIST_OPTIONS = ['limit', 'continue', 'labelSelector', 'fieldSelector', 'resourceVersion', 'timeoutSeconds'];
const WRITES: Facts = { POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };

/** The permission that the request in this entry needs. Empty if the entry has no URL of a resource. */
export function requestIn(entry: string): Facts {
  const { path, query, ...before } = capture(REQUEST, entry);
  if (path === undefined) return {};
  const method = (before.method ?? capture(METHOD_FIELD, entry).method)?.toUpperCase();
  const options = new URLSearchParams(query);
  const { isWatchPath, ...target } = targetOf(path.replace(/[.:]+$/, ''));
  if (target.resource === undefined) return {};

  const write = WRITES[method ?? ''];
  if (write === 'delete' && target.name === undefined) return merged(target, { verb: 'deletecollection' });
  if (write) return merged(target, { verb: write });
  const isWatch = isWatchPath || /^(?:true|1)$/i.test(options.get('watch') ?? '');
  if (target.name !== undefined && !isWatch)
    return merged(target, { verb: 'get', verbAssumed: method ? undefined : 'true' });

  const informer = isWatch || WATCHER.test(entry);
  const isList = informer || target.namespace === undefined || LIST_OPTIONS.some((option) => options.has(option));
  return merged(target, {
    name: target.name ?? /^metadata\.name=([^,]+)$/.exec(options.get('fieldSelector') ?? '')?.[1],
    verb: isWatch ? 'watch' : 'list',
    informer: informer ? 'true' : undefined,
    verbAssumed: method !== undefined || isList ? undefined : 'true',
  });
}

function targetOf(
  path: string,
): Record<'group' | 'resource' | 'namespace' | 'name', string | undefined> & { isWatchPath: boolean } {
  const [prefix, ...steps] = path.split('/').filter(Boolean);
  const group = prefix === 'apis' ? steps[0] : '';
  const afterVersion = steps.slice(prefix === 'apis' ? 2 : 1);
  const isWatchPath = afterVersion[0] === 'watch';
  const rest = afterVersion.slice(Number(isWatchPath));
  // A request for a Namespace, or for its status or finalizers, counts as one in that namespace.
  const namespace = rest[0] === 'namespaces' ? rest[1] : undefined;
  const isInside = namespace !== undefined && rest[2] !== undefined && !['status', 'finalize'].includes(rest[2]);
  const [resource, name, subresource] = isInside ? rest.slice(2) : rest;
  return {
    group,
    resource: subresource && resource ? `${resource}/${subresource}` : resource,
    namespace,
    name,
    isWatchPath,
  };
}
