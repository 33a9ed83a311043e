// Which namespaces a controller is told to watch. No standard says how, so this reads the usual spellings.
import type { V1Container, V1EnvVar, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { Wire } from '../../../model/wire';

export interface WatchScope {
  /** The flag or variable, such as `WATCH_NAMESPACE`. */
  readonly setting: string;
  /** Names, in which `*` stands for anything. */
  readonly namespaces: readonly string[];
  /** It watches all but these. */
  readonly excludes: boolean;
  /** False where the setting may only tell the program where it runs, or be about something else that it does. */
  readonly isCertain: boolean;
}

/** The value is undefined where it comes from a ConfigMap or a Secret. */
type Setting = readonly [name: string, value: string | undefined];

// These are matched against a setting's name in lower case, without its punctuation.
const WATCHED = /(?:watch(?:ed|ing)?namespaces?|namespaces?towatch)$/;
const LISTED = /^(?:(?:target|managed|included?|allowed)namespaces?|namespaces)$/;
const EXCLUDED = /^(?:(?:excluded?|ignored?|deny|denied)namespaces?|namespaces?(?:denylist|toignore|toexclude))$/;
const EVERYWHERE = /^(?:watch)?allnamespaces$|^clusterwide$/;
const OWN_ONLY = /^(?:namespaced|(?:watch)?(?:own|current)namespace(?:only)?)$/;
const NAMESPACE = /^[a-z\d*][a-z\d*-]{0,62}$/;

/** Undefined if nothing that can be read here limits it. */
export function watchScopeOf(namespace: string, { metadata, spec }: Wire<V1PodTemplateSpec>): WatchScope | undefined {
  const valueOf = ({ value = '', valueFrom }: Wire<V1EnvVar>): string | undefined => {
    if (!valueFrom) return value;
    const path = valueFrom.fieldRef?.fieldPath;
    const annotation = /^metadata\.annotations\['(.+)'\]$/.exec(path ?? '')?.[1];
    return path === 'metadata.namespace' ? namespace : annotation && metadata?.annotations?.[annotation];
  };
  const settings = (spec?.containers ?? []).flatMap((container) => settingsOf(container, valueOf));
  const isOn = ([, value]: Setting): boolean => /^(?:true|1)$/i.test(value ?? '');
  const named = (pattern: RegExp): Setting[] =>
    settings.filter(([name]) => pattern.test(name.toLowerCase().replace(/[^a-z]/g, '')));

  if (named(EVERYWHERE).some(isOn)) return undefined;
  const watched = named(WATCHED).filter(([, value]) => !/^(?:true|false)$/i.test(value ?? ''));
  if (watched.length > 0) return scopeOf(watched, { excludes: false, isCertain: true });
  const [ownOnly] = [...named(OWN_ONLY).filter(isOn), ...named(EVERYWHERE).filter(([, value]) => value === 'false')];
  const listed = named(LISTED);
  if (listed.length > 0) return scopeOf(listed, { excludes: false, isCertain: false });
  const flags = settings.filter(([name]) => /^--?namespace$/.test(name));
  // Many programs take their own namespace by this flag, and watch the whole cluster all the same.
  const isCertain = ownOnly !== undefined || flags.some(([, value]) => value !== namespace);
  if (flags.length > 0) return scopeOf(flags, { excludes: false, isCertain });
  if (ownOnly) return { setting: ownOnly[0], namespaces: [namespace], excludes: false, isCertain };
  return scopeOf(named(EXCLUDED), { excludes: true, isCertain: false });
}

export function isWatched(scope: WatchScope | undefined, namespace: string | undefined): boolean {
  if (!scope || namespace === undefined) return true;
  return scope.namespaces.some((pattern) => matches(pattern, namespace)) !== scope.excludes;
}

function matches(pattern: string, name: string): boolean {
  const [start = '', ...parts] = pattern.split('*');
  const end = parts.pop();
  if (end === undefined || !name.startsWith(start)) return name === pattern;
  let at = start.length;
  for (const part of parts) {
    if (!name.includes(part, at)) return false;
    at = name.indexOf(part, at) + part.length;
  }
  return name.slice(at).endsWith(end);
}

function scopeOf(
  settings: readonly Setting[],
  how: Omit<WatchScope, 'setting' | 'namespaces'>,
): WatchScope | undefined {
  // An empty value means all namespaces. So, for all that is known, does one that is not a list of names.
  const namespaces = settings.flatMap(([, value = '']) => value.trim().split(/ ?[,; ] ?/));
  const [[setting] = []] = settings;
  const isList = namespaces.every((each) => NAMESPACE.test(each) && !['all', 'true', 'false'].includes(each));
  return setting && isList ? { setting, namespaces, ...how } : undefined;
}

function settingsOf(
  { env = [], command = [], args = [] }: Wire<V1Container>,
  valueOf: (variable: Wire<V1EnvVar>) => string | undefined,
): Setting[] {
  const variables = new Map<string, string | undefined>();
  const expand = (text: string): string =>
    text.replace(/\$\((\w+)\)/g, (reference, name: string) => variables.get(name) ?? reference);
  for (const variable of env) {
    const value = valueOf(variable);
    variables.set(variable.name, value && expand(value));
  }
  const words = [...command, ...args].map(expand);
  const flags = words.flatMap((word, at): Setting[] => {
    const [, name, value] = /^(--?[a-zA-Z][\w.-]{0,80})(?:=(.*))?$/s.exec(word) ?? [];
    const next = words[at + 1];
    return name ? [[name, value ?? (next === undefined || next.startsWith('-') ? 'true' : next)]] : [];
  });
  return [...flags, ...variables];
}
