// Which namespaces a controller is told to watch. No standard says how, so this reads the usual spellings.
import { type Setting, settingsNamed } from './settings';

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

const WATCHED = /(?:watch(?:ed|ing)?namespaces?|namespaces?towatch)$/;
const LISTED = /^(?:(?:target|managed|included?|allowed)namespaces?|namespaces)$/;
const EXCLUDED = /^(?:(?:excluded?|ignored?|deny|denied)namespaces?|namespaces?(?:denylist|toignore|toexclude))$/;
const EVERYWHERE = /^(?:watch)?allnamespaces$|^clusterwide$/;
const OWN_ONLY = /^(?:namespaced|(?:watch)?(?:own|current)namespace(?:only)?)$/;
const NAMESPACE = /^[a-z\d*][a-z\d*-]{0,62}$/;

/** Undefined if nothing that can be read here limits it. */
export function watchScopeOf(namespace: string, settings: readonly Setting[]): WatchScope | undefined {
  const isOn = ([, value]: Setting): boolean => /^(?:true|1)$/i.test(value ?? '');
  const named = (pattern: RegExp): Setting[] => settingsNamed(settings, pattern);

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
