// Which value supplied a part of the output? Values that look like it are suspects. Each suspect is then given a marker,
// and the chart is rendered again: the one whose marker turns up in that place is the supplier.
import { isDeepStrictEqual } from 'node:util';
import { itemsOf, nameOfKey, nodeAt, type Path, type YamlNode } from '../../../yaml/tree';
import { spellingOf, writtenValueOf } from '../../../yaml/value';
import { type OutputDocument, splitOutput } from '../../render/output';
import { type Setting, startsWith, type ValuePath, withValueAt } from '../chart/values';
import type { Helm } from './helm';

const MAX_SUSPECTS = 12;
/** Numbers are marked with numbers, since a template may compute with them. These are valid ports, too. */
const FIRST_MARKER = 47_100;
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
}

/** The likeliest first. */
export function suspectsFor(printed: Printed, settings: readonly Setting[]): Suspect[] {
  const json = writtenValueOf(printed.node);
  const suspects = settings.flatMap((setting): Suspect | [] => {
    const isRead = printed.reads.some((read) => read.length === setting.path.length && startsWith(setting.path, read));
    const sharedSteps = sharedStepsOf(printed.path, setting.path);
    const relation = relationOf(printed, json, setting.node, sharedSteps > 0, isRead);
    return relation ? { ...setting, relation, isRead, sharedSteps } : [];
  });
  const rank = ({ relation, isRead, sharedSteps, layer, node }: Suspect): number =>
    WEIGHTS[relation] +
    (relation === 'part' && !ORDINARY.test(spellingOf(node) ?? '') ? 6 : 0) +
    (isRead ? 4 : 0) +
    Math.min(sharedSteps, 4) +
    (layer.source ? 1.5 : 0) +
    Math.min(spellingOf(node)?.length ?? 0, 99) / 100;
  const isCopied = suspects.some(({ relation, sharedSteps }) => relation === 'whole' && sharedSteps > 0);
  // A marker in a value that is empty or false can switch more output on, so it is a last resort.
  const likely = isCopied ? suspects.filter(({ relation }) => relation !== 'read') : suspects;
  return likely.sort((a, b) => rank(b) - rank(a)).slice(0, MAX_SUSPECTS);
}

/** The supplier, where the text alone leaves little doubt. */
export function evidentSupplier([first, second]: readonly Suspect[]): Suspect | undefined {
  if (first?.relation !== 'whole') return undefined;
  const isAlone = second?.relation !== 'whole' || first.sharedSteps > second.sharedSteps;
  return (first.isRead && !second?.isRead) || (isAlone && first.sharedSteps > 0) ? first : undefined;
}

/** The supplier of each printed part, by one more rendering for them all. */
export async function findSuppliers(
  helm: Helm,
  parts: readonly Printed[],
  signal: AbortSignal,
): Promise<(Suspect | undefined)[]> {
  const cases = parts.map((printed) => {
    const suspects = suspectsFor(printed, helm.values.settings);
    // What a template makes of a placeholder is not what it will make of the real value.
    const evident = suspects.find(({ isRead, node }) => isRead && node.type === 'unknown') ?? evidentSupplier(suspects);
    const hasRival = suspects.some((one) => one !== evident && one.relation === 'whole' && one.sharedSteps > 0);
    // A flag wins over every file, so its value cannot be marked.
    const isFlag = evident?.layer.source !== undefined && 'flag' in evident.layer.source;
    const isSettled = isFlag || evident?.node.type === 'unknown' || (evident?.isRead === true && !hasRival);
    return { printed, suspects: isSettled ? [] : suspects, evident };
  });
  const markers = new Markers();
  for (const { printed, suspects } of cases) for (const suspect of suspects) markers.mark(suspect, printed);
  if (markers.isEmpty) return cases.map(({ evident }) => evident);

  const overrides = [...helm.fileLayers.map(({ root }) => writtenValueOf(root)), markers.values];
  const marked = splitOutput((await helm.probe(overrides, signal)).stdout);
  return cases.map(({ printed, suspects, evident }) => {
    const { template, ordinal } = printed.document;
    const root = marked.find((one) => one.template === template && one.ordinal === ordinal)?.document?.root;
    const [parent, node] = [nodeAt(root, ...printed.path.slice(0, -1)), nodeAt(root, ...printed.path)];
    if (suspects.length === 0 || !parent) return evident;
    // Where the key comes from a value, the marker is now among the keys.
    const text = JSON.stringify(
      node ? writtenValueOf(node) : parent.type === 'map' && parent.entries.map(({ key }) => key),
    );
    const hasChanged = node && !isDeepStrictEqual(writtenValueOf(node), writtenValueOf(printed.node));
    // Another marker may have added an item to a list, and so moved the place.
    const hasMoved = hasChanged && evident && markers.isIn(JSON.stringify(writtenValueOf(root)), evident);
    return (
      suspects.find((suspect) => markers.isIn(text, suspect)) ??
      (hasMoved ? evident : undefined) ??
      suspects.find(({ isRead, relation }) => hasChanged && isRead && relation !== 'part') ??
      (node ? undefined : evident)
    );
  });
}

/** One more values file, which replaces each suspect, or the first scalar in it, with a marker. */
class Markers {
  values: unknown = {};
  private readonly byScalar = new Map<YamlNode, string>();
  private readonly lists = new Set<YamlNode>();

  get isEmpty(): boolean {
    return this.byScalar.size === 0;
  }

  mark(suspect: Suspect, printed: Printed): void {
    const { layer, node, path } = firstScalarIn(suspect);
    if (this.byScalar.has(node)) return;
    const number = FIRST_MARKER + this.byScalar.size;
    this.byScalar.set(node, String(number));
    // Helm replaces a list whole, so its other items have to come along.
    const firstIndex = path.findIndex((step) => typeof step === 'number');
    const listPath = path.slice(0, Math.max(0, firstIndex));
    const list = nodeAt(layer.root, ...listPath.slice(layer.mount.length));
    if (list?.type === 'list' && !this.lists.has(list)) {
      this.lists.add(list);
      this.values = withValueAt(this.values, listPath, writtenValueOf(list));
    }
    const word = `m${number}`;
    const held = suspect.relation === 'holder' && textOf(printed);
    const isNumber = node.type === 'scalar' && typeof node.value === 'number';
    const scalar = held ? spellingOf(node)?.replace(wordPattern(held), word) : isNumber ? number : word;
    this.values = withValueAt(
      this.values,
      path,
      node.type === 'map' ? { [word]: word } : node.type === 'list' ? [word] : scalar,
    );
  }

  isIn(text: string, suspect: Suspect): boolean {
    const marker = this.byScalar.get(firstScalarIn(suspect).node);
    return marker !== undefined && text.includes(marker);
  }
}

/** The setting itself, if it is a scalar or is empty. */
function firstScalarIn(setting: Setting): Setting {
  const { node, path } = setting;
  const [entry] = node.type === 'map' ? node.entries : [];
  if (entry) return firstScalarIn({ ...setting, node: entry.value, path: [...path, entry.key] });
  const [item] = itemsOf(node);
  return item ? firstScalarIn({ ...setting, node: item, path: [...path, 0] }) : setting;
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
