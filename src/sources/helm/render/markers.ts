// Each suspect is given a marker, and the chart is rendered again. The one whose marker turns up in a place supplied
// it.
import { isDeepStrictEqual } from 'node:util';
import { itemsOf, nodeAt, stringAt, type YamlNode } from '../../../yaml/tree';
import { spellingOf, writtenValueOf } from '../../../yaml/value';
import { splitOutput } from '../../render/output';
import type { Setting, ValuePath } from '../chart/values';
import type { Helm } from './helm';
import { evidentSupplier, type Printed, type Suspect, suspectsFor, textOf, wordPattern } from './suppliers';

/** Numbers are marked with numbers, since a template may compute with them. These are valid ports, too. */
const FIRST_MARKER = 47_100;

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
    // No other value looks like it. Only a marker shows whether quotes would last, though.
    const isOnlySuspect = evident !== undefined && suspects.length === 1 && !printed.needsQuotes;
    const isSettled =
      isFlag || isOnlySuspect || evident?.node.type === 'unknown' || (evident?.isRead === true && !hasRival);
    return { printed, suspects: isSettled ? [] : suspects, evident };
  });
  const markers = new Markers();
  for (const { printed, suspects } of cases) for (const suspect of suspects) markers.mark(suspect, printed);
  if (markers.isEmpty) return cases.map(({ evident }) => evident);

  const overrides = [...helm.fileLayers.map(({ root }) => writtenValueOf(root)), markers.values];
  const marked = new Map(
    splitOutput((await helm.probe(overrides, signal)).stdout).map((one) => [`${one.ordinal} ${one.template}`, one]),
  );
  return cases.map(({ printed, suspects, evident }) => {
    const { template, ordinal } = printed.document;
    const output = marked.get(`${ordinal} ${template}`);
    const root = output?.document?.root;
    const [parent, node] = [nodeAt(root, ...printed.path.slice(0, -1)), nodeAt(root, ...printed.path)];
    if (suspects.length === 0 || !parent) return evident;
    // Where the key comes from a value, the marker is now among the keys.
    const text = JSON.stringify(
      node ? writtenValueOf(node) : parent.type === 'map' && parent.entries.map(({ key }) => key),
    );
    const hasChanged = node && !isDeepStrictEqual(writtenValueOf(node), writtenValueOf(printed.node));
    const found = suspects.find((suspect) => markers.isIn(text, suspect));
    if (found) return markers.isQuoted(found) ? { ...found, losesQuotes: stringAt(node) === undefined } : found;
    // Another marker may have added an item to a list, and so moved the place.
    const hasMoved = hasChanged && evident && markers.isIn(output?.text ?? '', evident);
    return (
      (hasMoved ? evident : undefined) ??
      suspects.find(({ isRead, relation }) => hasChanged && isRead && relation !== 'part') ??
      (node ? undefined : evident)
    );
  });
}

/** One more values file, which replaces each suspect, or the first scalar in it, with a marker. */
class Markers {
  readonly values: object = {};
  private readonly byScalar = new Map<YamlNode, string>();
  private readonly lists = new Set<YamlNode>();
  private readonly quoted = new Set<YamlNode>();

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
      put(this.values, listPath, writtenValueOf(list));
    }
    const word = `m${number}`;
    const held = suspect.relation === 'holder' && textOf(printed);
    const isNumber = [node, printed.node].some((one) => one.type === 'scalar' && typeof one.value === 'number');
    // Digits in quotes also show whether quotes around the value would reach the output.
    const isQuoted = printed.needsQuotes && suspect.relation === 'whole' && stringAt(node) === undefined;
    if (isQuoted) this.quoted.add(node);
    const marker = isQuoted ? String(number) : isNumber ? number : word;
    const scalar = held ? spellingOf(node)?.replace(wordPattern(held), word) : marker;
    put(this.values, path, node.type === 'map' ? { [word]: word } : node.type === 'list' ? [word] : scalar);
  }

  isQuoted({ node }: Suspect): boolean {
    return this.quoted.has(node);
  }

  isIn(text: string, suspect: Suspect): boolean {
    const marker = this.byScalar.get(firstScalarIn(suspect).node);
    return marker !== undefined && text.includes(marker);
  }
}

/** In place, since a copy for each of thousands of markers is slow. Maps and lists on the way are made as needed. */
function put(json: object, [step, ...rest]: ValuePath, value: unknown): void {
  if (step === undefined) return;
  const define = (inner: unknown): object =>
    Object.defineProperty(json, step, { value: inner, enumerable: true, writable: true, configurable: true });
  if (rest.length === 0) return void define(value);
  const old: unknown = Object.getOwnPropertyDescriptor(json, step)?.value;
  const isList = typeof rest[0] === 'number';
  const inner = typeof old === 'object' && old && Array.isArray(old) === isList ? old : isList ? [] : {};
  define(inner);
  put(inner, rest, value);
}

/** The setting itself, if it is a scalar or is empty. */
function firstScalarIn(setting: Setting): Setting {
  const { node, path } = setting;
  const [entry] = node.type === 'map' ? node.entries : [];
  if (entry) return firstScalarIn({ ...setting, node: entry.value, path: [...path, entry.key] });
  const [item] = itemsOf(node);
  return item ? firstScalarIn({ ...setting, node: item, path: [...path, 0] }) : setting;
}
