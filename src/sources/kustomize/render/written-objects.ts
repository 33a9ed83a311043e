// Which written object became a built one, and which patches are meant for it?
import { groupBy } from '../../../model/group-by';
import type { KubeObject } from '../../../model/object';
import { nodeAt, type Path, stringAt, textAt, type YamlNode } from '../../../yaml/tree';
import { objectsOf } from '../../plain/objects';
import type { TextOrigin } from '../../plain/text-origin';
import { pathsOf } from '../references';
import { chainOf, type Layer, type Overlay } from './overlay';

/** An object as its file or its generator has it. */
export interface Original {
  readonly kind: string;
  readonly origin: TextOrigin;
  readonly layer: Layer;
  /** Its names on the way out, from the written one to the last. */
  readonly names: readonly string[];
  /** Of the generator's entry, in the kustomization. */
  readonly generator?: Path;
}

const byName = new WeakMap<readonly Original[], ReadonlyMap<string, readonly Original[]>>();

export function originalsIn({ resources, layers }: Overlay): Original[] {
  const written = resources.flatMap(({ file, layer }) =>
    file.documents
      .flatMap((placed) => objectsOf(placed))
      .map(({ kind, name, origin }) => ({ kind, origin, layer, names: namesOf(name, layer) })),
  );
  const generated = layers.flatMap((layer) =>
    ['ConfigMap', 'Secret'].flatMap((kind) =>
      pathsOf(layer.root, `${kind}Generator.*`).flatMap((generator) => {
        const names = namesOf(textAt(layer.root, ...generator, 'name'), layer);
        return layer.origin ? { kind, origin: layer.origin, layer, names, generator } : [];
      }),
    ),
  );
  return [...written, ...generated];
}

/** The names of an object that the layer lists, from the written one to the last. */
export function namesOf(name: string | undefined, layer: Layer): string[] {
  return [...chainOf(layer)].reduce(
    (names, { namePrefix = '', nameSuffix = '' }) => [...names, namePrefix + (names.at(-1) ?? '') + nameSuffix],
    [name ?? ''],
  );
}

/** Those that fit the built object best. A generator may add to an object, so there can be several. */
export function originalsOf({ kind, name = '', namespace }: KubeObject, originals: readonly Original[]): Original[] {
  const unhashed = name.replace(/-[a-z\d]{10}$/, '');
  const fitOf = ({ kind: written, names, origin, layer }: Original): number => {
    const [first = ''] = names;
    // A generator adds a hash, and a patch may change the name or the kind.
    const isSame = names.includes(name) || names.includes(unhashed);
    const ofName = isSame ? 2 : first && name.includes(first) ? first.length / name.length : 0;
    const inNamespace =
      [...chainOf(layer)].findLast((one) => one.namespace)?.namespace ?? textAt(origin.root, 'metadata', 'namespace');
    return (written === kind ? 3 : 0) + ofName + (inNamespace === namespace ? 0.01 : 0);
  };
  const index = byName.get(originals) ?? groupBy(originals, ({ names }) => names.map(stemOf));
  byName.set(originals, index);
  // None fits better than one of the same kind and name, so the others need not be weighed.
  const namesakes = index.get(stemOf(name)) ?? [];
  const isNamesake = ({ kind: written, names }: Original): boolean =>
    written === kind && (names.includes(name) || names.includes(unhashed));
  const likely = namesakes.some(isNamesake) ? namesakes : originals;
  const best = likely.reduce((most, original) => Math.max(most, fitOf(original)), 2);
  return likely.filter((original) => fitOf(original) === best);
}

/** The name without all that could be a generator's hash. */
function stemOf(name: string): string {
  return name.replace(/(-[a-z\d]{10})+$/, '');
}

/** Whether a patch's target, or else its own kind and name, could select the object. Labels are not looked at. */
export function selects(
  target: YamlNode | undefined,
  patch: YamlNode,
  { kind, names }: Pick<Original, 'kind' | 'names'>,
): boolean {
  if (target?.type !== 'map')
    return stringAt(patch, 'kind') === kind && names.includes(textAt(patch, 'metadata', 'name') ?? '');
  const fits = (key: string, values: readonly string[]): boolean => {
    const pattern = stringAt(nodeAt(target, key));
    // It is a regular expression. One that is more than a name is taken to match.
    return !pattern || /[^\w.:-]/.test(pattern) || values.includes(pattern);
  };
  return fits('kind', [kind]) && fits('name', names);
}
