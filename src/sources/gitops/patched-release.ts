// What a HelmRelease says once its patches have acted.
import { itemsOf, nodeAt, type Path, stringAt, type YamlNode } from '../../yaml/tree';
import type { Inline, ValuesSource } from '../render/rendering';
import type { Manifest } from './manifest';
import type { Patching, ReleasePatch } from './release-patches';

/** The fields of `spec` that bear on what Helm prints. */
const RENDERED_FIELDS = [
  'values',
  'valuesFrom',
  'postRenderers',
  'chart',
  'chartRef',
  'releaseName',
  'targetNamespace',
];

interface PatchedRelease {
  readonly values: readonly ValuesSource[];
  /** False if a patch could not be followed. */
  readonly isWhole: boolean;
  /** The file of the last patch, or else of the release. */
  readonly declaredIn: string;
  readonly specAt: (...path: Path) => YamlNode | undefined;
}

/** A node that is written to a place in `spec`. */
interface Write {
  readonly keys: readonly string[];
  readonly node: YamlNode;
  readonly at: Inline;
  /** What was there is gone, and is not merged with it. */
  readonly replaces: boolean;
}

export function patchedRelease({ uri, document, root }: Manifest, { patches, isWhole }: Patching): PatchedRelease {
  const all = [{ root, at: { uri, document, path: [] }, isSure: true }, ...patches].flatMap(writesOf);
  const writes = all.flatMap((write) => write ?? []);
  const lasting = writes.filter(({ keys }, index) => !writes.slice(index + 1).some((later) => hides(later, keys)));
  const values = lasting.filter(({ keys }) => keys[0] === 'values').flatMap(valuesOf);
  return {
    values: values.flatMap((source) => source ?? []),
    isWhole: isWhole && !all.includes(undefined) && !values.includes(undefined),
    declaredIn: writes.at(-1)?.at.uri ?? uri,
    specAt: (...path) =>
      lasting
        .map(({ keys, node }) => (startsWith(path, keys) ? nodeAt(node, ...path.slice(keys.length)) : undefined))
        .findLast(Boolean),
  };
}

/** Undefined stands for a change that cannot be followed. */
function writesOf({ root, at, isSure }: ReleasePatch): (Write | undefined)[] {
  const place = (...path: Path): Inline | undefined => (at && isSure ? below(at, ...path) : undefined);
  if (root.type !== 'list') {
    return RENDERED_FIELDS.flatMap((key) => {
      const [node, where] = [nodeAt(root, 'spec', key), place('spec', key)];
      return node ? [where && { keys: [key], node, at: where, replaces: false }] : [];
    });
  }
  return itemsOf(root).flatMap((operation, index) => {
    const [, top, ...keys] = (stringAt(operation, 'path') ?? '')
      .split('/')
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    const op = stringAt(operation, 'op');
    if (top !== 'spec' || op === 'test' || (keys[0] !== undefined && !RENDERED_FIELDS.includes(keys[0]))) return [];
    const [node, where] = [nodeAt(operation, 'value'), place(index, 'value')];
    const isPlain = keys.length > 0 && !keys.some((key) => /^(\d+|-)$/.test(key));
    return [node && where && isPlain ? { keys, node, at: where, replaces: true } : undefined];
  });
}

/** Whether nothing is left of what was written at these keys. */
function hides({ keys, node, replaces }: Write, earlier: readonly string[]): boolean {
  if (!startsWith(earlier, keys)) return false;
  const own = nodeAt(node, ...earlier.slice(keys.length));
  return replaces || (own !== undefined && own.type !== 'map');
}

/** Helm takes a value below the top only as a flag, and a flag cannot say everything. Undefined stands for the rest. */
function valuesOf(write: Write): (ValuesSource | undefined)[] {
  const { keys, node, at } = write;
  if (keys.length === 1) return [{ inline: at }];
  if (node.type === 'map')
    return node.entries.flatMap(({ key, value }) =>
      valuesOf({ ...write, keys: [...keys, key], node: value, at: below(at, key) }),
    );
  if (node.type !== 'scalar' || node.value === null) return [undefined];
  const { value } = node;
  if (typeof value === 'number' && !Number.isSafeInteger(value)) return [undefined];
  const name = keys.slice(1).map((key) => key.replace(/[\\.,=[]/g, '\\$&'));
  const assignment = `${name.join('.')}=${String(value).replace(/[\\,{]/g, '\\$&')}`;
  return [{ flag: typeof value === 'string' ? '--set-string' : '--set', assignment, writtenAt: at }];
}

function below(at: Inline, ...path: Path): Inline {
  return { ...at, path: [...at.path, ...path] };
}

function startsWith(path: Path, start: Path): boolean {
  return start.every((step, index) => path[index] === step);
}
