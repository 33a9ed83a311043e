import type { Facts } from '../../../model/finding';

export const DNS_LABEL = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
export const DNS_NAME = /^[a-z\d][a-z\d.-]{0,252}$/;
export const GROUP = /^(?:[a-z\d][a-z\d.-]{0,252})?$/;
export const KIND = /^[A-Za-z][A-Za-z\d-]{0,62}$/;
export const API_VERSION = /^(?:[A-Za-z\d][A-Za-z\d.-]{0,252}\/)?\w{1,63}$/;
export const PATH = /^\/[\w./:~%-]{0,300}$/;

/**
 * The valid forms of the facts that several classes give. Facts go into the commands that a finding suggests, and only
 * `user` and a permission's wildcards can need quotes in a shell.
 */
const FORMS: Readonly<Record<string, RegExp>> = {
  address: /^[\w[][\w.:[\]-]{0,260}$/,
  apiVersion: API_VERSION,
  container: DNS_LABEL,
  field: /^\w[\w.[\]/-]{0,200}$/,
  group: new RegExp(`${GROUP.source}|^\\*$`),
  kind: KIND,
  name: /^\w[\w.:@-]{0,252}$/,
  namespace: DNS_LABEL,
  pod: DNS_NAME,
  policy: /^\w[\w.:-]{0,252}$/,
  resource: /^(?:\*|[A-Za-z][A-Za-z\d.-]{0,252})(?:\/[a-z][a-zA-Z\d-]{0,62})?$/,
  user: /^[\p{L}\d_*<[][\p{L}\d_@:/#|+=.,*<>[\] -]{0,252}$/u,
  webhook: /^\w[\w.-]{0,252}$/,
  wording: /^[A-Za-z ]{1,40}$/,
};

/** The one fact that is free text. It is shown, and never goes into a command. */
const FREE_TEXT = 'reason';

/** The parts of a permission. If one is dropped, a rule made from the rest could grant more than was refused. */
const PERMISSION = ['verb', 'resource', 'group', 'namespace', 'nonResourceURL'];

export function hasForm(name: string, ownForms: typeof FORMS = {}): boolean {
  return name === FREE_TEXT || name in ownForms || name in FORMS;
}

/** Keeps the facts that have a valid form, since anyone can write anything into a log. */
export function validFacts(captured: Facts, ownForms: typeof FORMS = {}): Record<string, string> {
  const facts: Record<string, string> = {};
  for (const name in captured) {
    const value = captured[name];
    if (value === undefined) continue;
    if (name === FREE_TEXT ? value !== '' : (ownForms[name] ?? FORMS[name])?.test(value)) facts[name] = value;
    else if (captured.verb !== undefined && PERMISSION.includes(name)) facts.incomplete = 'true';
  }
  return facts;
}

const NAMES_AN_OBJECT = ['name', 'pod'];
const MAX_REFUSED_NAMES = 10;

/**
 * The facts of a finding that has two entries. The first entry's values win, but an object's name is kept only if both
 * entries give the same one. If nothing changes, which is the usual case, `first` itself is returned.
 */
export function sharedFacts<T extends Facts>(first: T, second: T): T {
  const names = refusedNames(first, second);
  const differs = (name: string): boolean =>
    name === 'names' ? !names : NAMES_AN_OBJECT.includes(name) && first[name] !== second[name];
  let changes = names !== first.names || NAMES_AN_OBJECT.some((name) => name in first && differs(name));
  for (const name in second) changes ||= !(name in first) && !differs(name);
  if (!changes) return first;
  const all = Object.entries({ ...second, ...first, names });
  return Object.fromEntries(all.filter(([name]) => !differs(name))) as T;
}

/** A grant can be limited to the objects that were refused, so a few different names are kept, with spaces between. */
function refusedNames(first: Facts, second: Facts): string | undefined {
  const [some, more] = [first.names ?? first.name, second.names ?? second.name];
  if (first.verb === undefined || some === undefined || more === undefined) return undefined;
  const names = [...new Set(`${some} ${more}`.split(' '))];
  return names.length > 1 && names.length <= MAX_REFUSED_NAMES ? names.join(' ') : undefined;
}

/**
 * The parts as one, where a later value wins. A literal that starts with a spread and adds to it takes twenty times as
 * long in Node 20, which makes a new hidden class for every such object.
 */
export function merged(...parts: readonly (Facts | false | '' | undefined)[]): Facts {
  return Object.assign({}, ...parts) as Facts;
}

/** By a pattern's source. V8 keeps a match's `groups` as a hash table, which is slow to list. */
const groupNames = new Map<string, readonly string[]>();

/** What a pattern's named groups capture in the text. */
export function capture(pattern: RegExp, text: string): Facts {
  return groupsOf(pattern, pattern.exec(text));
}

/** The groups that took part in the match. */
export function groupsOf(pattern: RegExp, match: RegExpExecArray | null): Record<string, string | undefined> {
  const facts: Record<string, string> = {};
  const groups = match?.groups;
  if (!groups) return facts;
  const { source } = pattern;
  let names = groupNames.get(source);
  if (!names) groupNames.set(source, (names = Object.keys(groups)));
  for (const name of names) {
    const value = groups[name];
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
