// Which value supplied a part of the output? Those that look like it are the suspects.
import { isDeepStrictEqual } from 'node:util';
import { nameOfKey, type Path, type YamlNode } from '../../../yaml/tree';
import { spellingOf, writtenValueOf } from '../../../yaml/value';
import type { OutputDocument } from '../../render/output';
import { type Setting, startsWith, type ValuePath } from '../chart/values';
import { lastIndexIn, lookalikesOf } from './lookalikes';

const MAX_SUSPECTS = 12;
/** What names, labels and quantities may hold. */
const ORDINARY = /^[a-z0-9.-]*$/;

const WEIGHTS = { whole: 12, part: 4, holder: 2, read: 0 };

/** A part of the output. */
export interface Printed {
  readonly document: OutputDocument;
  readonly path: Path;
  readonly node: YamlNode;
  /** The last key of the path is what is wrong, not its value. */
  readonly isKey: boolean;
  /** It is a number or a boolean where another type belongs. */
  readonly needsQuotes: boolean;
  /** The values that the template reads on and around its line. */
  readonly reads: readonly ValuePath[];
}

export interface Suspect extends Setting {
  /** `whole`: it is printed as it is. `part`: it is within what is printed. `holder`: it is a text that holds that. */
  readonly relation: 'whole' | 'part' | 'holder' | 'read';
  /** The template names it there. */
  readonly isRead: boolean;
  /** How many of the last steps of its path are those of the printed one. */
  readonly sharedSteps: number;
  /** A string in its place is printed as a number. Absent where that was not tried. */
  readonly losesQuotes?: boolean;
}

/** The likeliest first. */
export function suspectsFor(printed: Printed, settings: readonly Setting[]): Suspect[] {
  const json = writtenValueOf(printed.node);
  const key = printed.isKey ? textOf(printed) : undefined;
  const suspects = lookalikesOf({ ...printed, key }, settings).flatMap((setting): Suspect | [] => {
    const isRead = printed.reads.some((read) => read.length === setting.path.length && startsWith(setting.path, read));
    const sharedSteps = sharedStepsOf(printed.path, setting.path);
    const relation = relationOf(printed, json, setting.node, sharedSteps > 0, isRead);
    return relation ? { ...setting, relation, isRead, sharedSteps } : [];
  });
  const rank = ({ relation, isRead, sharedSteps, layer, node, path }: Suspect): number =>
    WEIGHTS[relation] +
    (relation === 'part' && !ORDINARY.test(spellingOf(node) ?? '') ? 6 : 0) +
    (isRead ? 4 : 0) +
    Math.min(sharedSteps, 4) +
    (layer.source ? 1.5 : 0) +
    Math.min(spellingOf(node)?.length ?? 0, 99) / 100 +
    // Of many items that are alike, the one at the same index.
    (sharedSteps > 0 && lastIndexIn(path) === lastIndexIn(printed.path) ? 0.001 : 0);
  const isCopied = suspects.some(({ relation, sharedSteps }) => relation === 'whole' && sharedSteps > 0);
  // A marker in a value that is empty or false can switch more output on, so it is a last resort.
  const likely = isCopied ? suspects.filter(({ relation }) => relation !== 'read') : suspects;
  return likely
    .map((suspect) => ({ suspect, rank: rank(suspect) }))
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MAX_SUSPECTS)
    .map(({ suspect }) => suspect);
}

/** The supplier, where the text alone leaves little doubt. */
export function evidentSupplier([first, second]: readonly Suspect[]): Suspect | undefined {
  if (first?.relation !== 'whole') return undefined;
  const isAlone = second?.relation !== 'whole' || first.sharedSteps > second.sharedSteps;
  return (first.isRead && !second?.isRead) || (isAlone && first.sharedSteps > 0) ? first : undefined;
}

function relationOf(
  printed: Printed,
  json: unknown,
  value: YamlNode,
  hasSameKey: boolean,
  isRead: boolean,
): Suspect['relation'] | undefined {
  const [text, written] = [textOf(printed), spellingOf(value)];
  if (printed.isKey && hasSameKey) return 'whole';
  if (text === undefined) {
    if (value.type !== printed.node.type) return isRead && written !== undefined ? 'read' : undefined;
    const own = writtenValueOf(value);
    const isEmpty = Object.keys(own ?? {}).length === 0;
    const fits = isDeepStrictEqual(own, json)
      ? !isEmpty || hasSameKey || isRead
      : hasSameKey && !isEmpty && isWithin(own, json);
    return fits ? 'whole' : undefined;
  }
  if (written === undefined) return isRead && !printed.isKey ? 'read' : undefined;
  const isEqual = written === text || (!printed.isKey && writtenValueOf(value) === json);
  // Too many values are `true` or empty for that alone to mean anything.
  if (isEqual)
    return hasSameKey || isRead || !/^(true|false|null|)$/.test(text) ? (printed.isKey ? 'part' : 'whole') : undefined;
  if (written && text.includes(written) && wordPattern(written).test(text)) {
    // An ordinary value is not to blame for what the template puts around it.
    return ORDINARY.test(written) && !ORDINARY.test(text.replace(written, '')) && !isRead ? undefined : 'part';
  }
  if (text && written.includes('\n') && written.includes(text) && wordPattern(text).test(written)) return 'holder';
  return isRead && !printed.isKey ? 'read' : undefined;
}

export function textOf({ path, node, isKey }: Printed): string | undefined {
  const step = path.at(-1);
  return isKey && step !== undefined && typeof step !== 'number' ? nameOfKey(step) : spellingOf(node);
}

export function wordPattern(word: string): RegExp {
  return new RegExp(
    `(?<![A-Za-z0-9])${word.slice(0, 200).replace(/[^\w\s]/g, '\\$&')}${word.length > 200 ? '' : '(?![A-Za-z0-9])'}`,
  );
}

/** Maps from several files are merged, so each is only a part of what is printed. */
function isWithin(part: unknown, whole: unknown): boolean {
  if (typeof part !== 'object' || typeof whole !== 'object' || !part || !whole || Array.isArray(part)) {
    return isDeepStrictEqual(part, whole);
  }
  return Object.entries(part).every(
    ([key, value]) => value === null || isWithin(value, (whole as Record<string, unknown>)[key]),
  );
}

function sharedStepsOf(printed: Path, value: ValuePath): number {
  let count = 0;
  for (; count < Math.min(printed.length, value.length); count++) {
    const [a, b] = [printed.at(-1 - count), value.at(-1 - count)];
    if (typeof a === 'number' ? typeof b !== 'number' : a !== b) break;
  }
  return count;
}
