import type { Proposal } from '../../../model/rule';
import { propertyOf, type Schema } from '../../../model/target/schema';
import { entryOf, isAbsent, keyOf, type Path, type YamlEntry, type YamlMap } from '../../../yaml/tree';
import { closestSpelling } from '../../text/spelling';
import { fits, homeOf, moveFix } from './misplaced-field';
import { nameOf, pathOf, type Place, placeOfEntry, report, type Walk } from './place';

/** Each suggestion costs a search of the schema, so none is made past this many findings in one object. */
const MOST_GUESSES = 100;

interface Guess {
  readonly advice: string;
  readonly fix?: Proposal;
}

/**
 * Returns whether the entry is likely a misspelt or misplaced field. That field is then not also reported as missing.
 */
export function reportUnknownField(entry: YamlEntry, place: Place, walk: Walk): boolean {
  const guess = walk.problems.length < MOST_GUESSES ? guessField(entry, place) : undefined;
  const dropped = dropsUnknownFields(place);
  // An unknown field that is null fails `kubectl create`, but passes `kubectl apply`.
  const refused = !dropped && !isAbsent(entry.value);
  const fact = `${nameOf(place, walk)} has no field "${entry.key}"${dropped ? ', so the server drops it' : ''}.`;
  report(walk, placeOfEntry(place, entry, {}), {
    code: 'unknown-field',
    severity: refused ? 'error' : 'warning',
    message: guess ? `${fact} ${guess.advice}` : fact,
    on: 'key',
    fixes: guess?.fix ? [guess.fix] : [],
  });
  return refused && guess !== undefined;
}

function dropsUnknownFields(place: Place | undefined): boolean {
  return place !== undefined && (place.schema.dropsUnknownFields === true || dropsUnknownFields(place.parent));
}

function guessField(entry: YamlEntry, place: Place): Guess | undefined {
  const unused = Object.keys(place.schema.properties ?? {}).filter((key) => !entryOf(place.node, key));
  const spelling = closestSpelling(entry.key, unused);
  const home = spelling && fits(entry, propertyOf(place.schema, spelling)) ? undefined : homeOf(entry, place);
  if (home) {
    const where = home.name ? `under ${home.name}` : 'at the top level';
    const fix = moveFix(`Put ${entry.key} ${where}`, entry, place, home);
    return { advice: `Did you mean to put it ${where}?`, fix };
  }
  return spelling
    ? { advice: `Did you mean "${spelling}"?`, fix: renameFix([...pathOf(place), keyOf(entry)], spelling) }
    : undefined;
}

/** The undeclared key that is likely a slip for one of the missing ones. */
export function misspeltEntry(
  { entries }: YamlMap,
  schema: Schema,
  missing: readonly string[],
): { entry: YamlEntry; meant: string } | undefined {
  for (const entry of entries) {
    const meant = propertyOf(schema, entry.key) ? undefined : closestSpelling(entry.key, missing);
    if (meant) return { entry, meant };
  }
  return undefined;
}

export function renameFix(path: Path, key: string): Proposal {
  return { title: `Rename to ${key}`, changes: [{ op: 'rename', path, key }], safe: false };
}
