import { isDeepStrictEqual } from 'node:util';
import { nodeAt, type Path, stringAt } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';
import type { TextOrigin } from '../../plain/text-origin';
import { pathsOf } from '../references';
import type { Built, Writer } from './patch-writers';
import type { Original } from './written-objects';

/** What a name may hold. */
const NAME_PART = /^[a-z0-9.-]*$/;
/** The maps whose entries kustomize copies into labels, selectors and annotations. */
const PAIRS = [
  'commonLabels',
  'labels.*.pairs',
  'commonAnnotations',
  'generatorOptions.labels',
  'generatorOptions.annotations',
];

/** The kustomization's own fields that show in the part. */
export function fieldWriters(origin: TextOrigin, { kind }: Original, { path, key, text }: Built): Writer[] {
  if (text === undefined) return [];
  const { root } = origin;
  const where = (pattern: string, fits: (written: string, at: Path) => boolean): Path[] =>
    pathsOf(root, pattern).filter((at) => {
      const written = spellingOf(nodeAt(root, ...at));
      return written !== undefined && fits(written, at);
    });
  const isEqual = (written: string): boolean => written === text;
  const parent = path.at(-2);
  const isInMap = typeof parent === 'string' && /labels|selector|annotations/i.test(parent);
  const pairs = PAIRS.flatMap((pattern) => (isInMap && key ? pathsOf(root, pattern) : []))
    .map((map) => [...map, key ?? ''])
    .filter((at) => spellingOf(nodeAt(root, ...at)) === text);
  const whole = [
    ...(key === 'namespace' || (kind === 'Namespace' && key === 'name')
      ? ['namespace', 'targetNamespace'].flatMap((field) => where(field, isEqual))
      : []),
    ...pairs,
    ...(key === 'replicas' ? where('replicas.*.count', isEqual) : []),
  ];
  const parts = [
    // A prefix is to blame only for what no name may hold.
    ...['namePrefix', 'nameSuffix'].flatMap((field) =>
      where(field, (affix) => /name$/i.test(key ?? '') && text.includes(affix) && !NAME_PART.test(affix)),
    ),
    ...(key === 'image'
      ? ['newName', 'newTag', 'digest'].flatMap((field) => where(`images.*.${field}`, (part) => text.includes(part)))
      : []),
  ];
  const replaced = where('replacements.*.targets.*.fieldPaths.*', (fieldPath, at) => {
    const selected = stringAt(root, ...at.slice(0, -2), 'select', 'kind');
    return (selected ?? kind) === kind && key !== undefined && fieldPath.replace(/\]$/, '').endsWith(key);
  });
  return [
    ...whole.map((at): Writer => ({
      origin,
      path: at,
      agrees: true,
      pathIn: (other) => (isDeepStrictEqual(other, path) ? at : undefined),
    })),
    ...parts.map((at) => ({ origin, path: at, agrees: true })),
    ...replaced.map((at) => ({ origin, path: at, agrees: false, source: nodeAt(root, ...at.slice(0, 2), 'source') })),
  ];
}

/** The entry of a ConfigMap's or a Secret's generator that shows in the part. */
export function generatorWriters({ origin, generator = [] }: Original, { path, key = '' }: Built): Writer[] {
  const entry = nodeAt(origin.root, ...generator);
  const [top, second] = path;
  const hasKey = (at: Path): boolean => {
    const [name = ''] = stringAt(entry, ...at)?.split('=') ?? [];
    return name === key || name.endsWith(`/${key}`);
  };
  const sources = [...pathsOf(entry, 'literals.*'), ...pathsOf(entry, 'files.*')].filter(hasKey);
  const inMetadata: Path = second === 'labels' || second === 'annotations' ? ['options', second, key] : [key];
  const found = top === 'data' || top === 'binaryData' ? (sources[0] ?? pathsOf(entry, 'envs.*')[0]) : inMetadata;
  return found && nodeAt(entry, ...found) ? [{ origin, path: [...generator, ...found], agrees: true }] : [];
}
