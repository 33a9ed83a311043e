import type { Facts } from '../../../model/finding';

const DNS_LABEL = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
const DNS_NAME = /^[a-z\d][a-z\d.-]{0,252}$/;
const GROUP = /^(?:[a-z\d][a-z\d.-]{0,252})?$/;
const KIND = /^[A-Za-z][A-Za-z\d-]{0,62}$/;
const API_VERSION = /^(?:[A-Za-z\d][A-Za-z\d.-]{0,252}\/)?\w{1,63}$/;
const PATH = /^\/[\w./:~%-]{0,300}$/;

/** What each fact may hold. Only `user` and a permission's wildcards can need quotes in a shell. */
const FORMS: Readonly<Record<string, RegExp>> = {
  address: /^[\w[][\w.:[\]-]{0,260}$/,
  apiVersion: API_VERSION,
  container: DNS_LABEL,
  field: /^\w[\w.[\]/-]{0,200}$/,
  group: new RegExp(`${GROUP.source}|^\\*$`),
  image: /^\w[\w.:/@-]{0,300}$/,
  incomplete: /^true$/,
  informer: /^true$/,
  kind: KIND,
  name: /^\w[\w.:@-]{0,252}$/,
  namespace: DNS_LABEL,
  nonResourceURL: PATH,
  ownerApiVersion: API_VERSION,
  ownerGroup: GROUP,
  ownerKind: KIND,
  ownerResource: DNS_LABEL,
  path: PATH,
  pod: DNS_NAME,
  policy: /^\w[\w.:-]{0,252}$/,
  quota: DNS_NAME,
  removedIn: /^v\d{1,3}\.\d{1,3}$/,
  replacement: API_VERSION,
  resource: /^(?:\*|[A-Za-z][A-Za-z\d.-]{0,252})(?:\/[a-z][a-zA-Z\d-]{0,62})?$/,
  server: /^[A-Za-z]{1,20}$/,
  service: DNS_LABEL,
  serviceNamespace: DNS_LABEL,
  user: /^[\p{L}\d_*<[][\p{L}\d_@:/#|+=.,*<>[\] -]{0,252}$/u,
  verb: /^(?:\*|[a-z]{1,30})$/,
  webhook: /^\w[\w.-]{0,252}$/,
  wording: /^[A-Za-z ]{1,40}$/,
};

/** The one fact that is free text. It is shown, and never goes into a command. */
const FREE_TEXT = 'reason';

/** A permission is made of these. With one of them left out, the rest would ask for more than was refused. */
const PERMISSION = ['verb', 'resource', 'group', 'namespace', 'nonResourceURL'];

/** Keeps the facts that Kubernetes could have written. */
export function validFacts(captured: Facts): Record<string, string> {
  const facts: Record<string, string> = {};
  for (const name in captured) {
    const value = captured[name];
    if (value === undefined) continue;
    if (name === FREE_TEXT ? value !== '' : FORMS[name]?.test(value)) facts[name] = value;
    else if (captured.verb !== undefined && PERMISSION.includes(name)) facts.incomplete = 'true';
  }
  return facts;
}

const NAMES_AN_OBJECT = ['name', 'pod'];

/**
 * The facts of two entries of one finding. The first value stands, but an object is named only if both name it.
 * Where that changes nothing, which is the usual case, this is `first` itself.
 */
export function sharedFacts<T extends Facts>(first: T, second: T): T {
  const differing = NAMES_AN_OBJECT.filter((name) => first[name] !== second[name]);
  const adds = Object.keys(second).some((name) => !(name in first) && !differing.includes(name));
  if (!adds && !differing.some((name) => name in first)) return first;
  return Object.fromEntries(Object.entries({ ...second, ...first }).filter(([name]) => !differing.includes(name))) as T;
}

/** What a pattern's named groups capture in the text. */
export function capture(pattern: RegExp, text: string): Facts {
  return groupsOf(pattern.exec(text));
}

/** The groups that took part in the match. V8 keeps `groups` as a hash table, which is slow to spread. */
export function groupsOf(match: RegExpExecArray | null): Facts {
  const facts: Record<string, string> = {};
  for (const name in match?.groups) {
    const value = match.groups[name];
    if (value !== undefined) facts[name] = value;
  }
  return facts;
}

/** `deployments.apps` as a resource and its group. */
export function splitResource(qualified: string | undefined): Facts {
  if (qualified === undefined) return {};
  const dot = qualified.indexOf('.');
  return dot < 0
    ? { resource: qualified, group: '' }
    : { resource: qualified.slice(0, dot), group: qualified.slice(dot + 1) };
}

export function qualifiedResource({ resource, group }: Facts): string | undefined {
  return resource && group ? resource.replace(/\/|$/, `.${group}$&`) : resource;
}
