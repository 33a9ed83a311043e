import { renameKey } from '../../../yaml/edits';
import { entryOf, isAbsent, type YamlEntry } from '../../../yaml/tree';
import { closestSpelling } from '../../spelling';
import type { DocumentFix } from '../rule';
import { nameOf, pathOf, type Place, placeOfEntry, report, type Walk } from './place';
import { propertyOf, type Schema } from './schema';
import { hasType } from './wrong-type';

/** As deep as a pod's fields lie below a CronJob's spec. */
const SEARCH_DEPTH = 4;
/** Past this many findings in one object, a guess helps nobody, and each one costs a search. */
const MOST_GUESSES = 100;

interface Guess {
  readonly advice: string;
  readonly fix?: DocumentFix;
}

/** Returns whether the entry seems to stand for another field, which then only looks missing. */
export function reportUnknownField(entry: YamlEntry, place: Place, walk: Walk): boolean {
  const guess = walk.problems.length < MOST_GUESSES ? guessField(entry, place, walk) : undefined;
  const dropped = dropsUnknownFields(place);
  // An unknown field that is null fails `kubectl create`, but passes `kubectl apply`.
  const refused = !dropped && !isAbsent(entry.value);
  const fact = `${nameOf(place, walk)} has no field "${entry.key}"${dropped ? ', so the server drops it' : ''}.`;
  report(walk, placeOfEntry(place, entry, {}), {
    code: 'unknown-field',
    severity: refused ? 'error' : 'warning',
    message: guess ? `${fact} ${guess.advice}` : fact,
    span: entry.keySpan,
    fixes: guess?.fix ? [guess.fix] : [],
  });
  return refused && guess !== undefined;
}

function dropsUnknownFields(place: Place | undefined): boolean {
  return place !== undefined && (place.schema.dropsUnknownFields === true || dropsUnknownFields(place.parent));
}

function guessField(entry: YamlEntry, place: Place, walk: Walk): Guess | undefined {
  const unused = Object.keys(place.schema.properties ?? {}).filter((key) => !entryOf(place.node, key));
  const spelling = closestSpelling(entry.key, unused);
  const home = fits(entry, propertyOf(place.schema, spelling ?? '')) ? undefined : homeOf(entry, place);
  if (home) return { advice: `Did you mean to put it ${home}?` };
  if (!spelling) return undefined;
  const edits = [renameKey(walk.manifest.document, entry, spelling)];
  return { advice: `Did you mean "${spelling}"?`, fix: { title: `Rename to ${spelling}`, edits, safe: false } };
}

/** The nearest place above or below where the field would be right. */
function homeOf(entry: YamlEntry, place: Place): string | undefined {
  const path = pathOf(place);
  let above = place.parent;
  let below = [{ schema: place.schema, path }];
  for (let distance = 1; distance <= SEARCH_DEPTH; distance++) {
    while (above?.node.type === 'list') above = above.parent;
    if (above && fits(entry, propertyOf(above.schema, entry.key)) && !entryOf(above.node, entry.key)) {
      return above.parent ? `under ${pathOf(above)}` : 'at the top level';
    }
    above = above?.parent;
    below = below.flatMap(({ schema, path }) => mapsIn(schema, path));
    const homes = below.filter(({ schema }) => fits(entry, propertyOf(schema, entry.key)));
    // A name that many fields share, such as `name`, says nothing of where it belongs.
    if (homes[0]) return homes.length <= 3 ? `under ${homes[0].path}` : undefined;
  }
  return undefined;
}

function mapsIn(schema: Schema, path: string): { schema: Schema; path: string }[] {
  return Object.entries(schema.properties ?? {})
    .filter(([key, field]) => key !== 'status' && (field.items ?? field).properties)
    .map(([key, field]) => ({
      schema: field.items ?? field,
      path: `${path}${path && '.'}${key}${field.items ? '[]' : ''}`,
    }));
}

function fits({ value }: YamlEntry, schema: Schema | undefined): boolean {
  return schema !== undefined && (value.type === 'unknown' || isAbsent(value) || hasType(value, schema));
}
