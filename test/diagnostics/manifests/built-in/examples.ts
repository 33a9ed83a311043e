// Each document in examples/ is a manifest that the server accepts. Its variants differ from it by one slip at any
// place, or by an item of its `refusedWith` or `warnedWith`, which maps paths to values. `{ repeat, times }` stands for
// a long value. `suspectedWith` is for what the server refuses, though the rules can only warn.
// With `slips: false`, only its metadata gets slips. With `warned: true`, it gets warnings as it is.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';

const isText = (value) => typeof value === 'string';
const isNumber = (value) => typeof value === 'number';

const SLIPS = [
  (value, key) => isText(key) && [undefined],
  (value) => isText(value) && ['Not_Valid!', '/absolute', 'a/../b', '', '80'],
  (value) => isNumber(value) && [-1, 0, 70_000, 100_000, String(value)],
  (value) => typeof value === 'boolean' && [!value],
  (value) => Array.isArray(value) && value.map((item) => [...value, item]),
];

/** Kinds differ in these, so each kind gets them. */
const METADATA_SLIPS = [
  [['metadata', 'finalizers'], ['keep']],
  ...['a.b', '1', 'a'.repeat(64), 'a'.repeat(254)].map((name) => [['metadata', 'name'], name]),
];

export function examples() {
  const folder = join(fileURLToPath(new URL('.', import.meta.url)), 'examples');
  return readdirSync(folder)
    .flatMap((file) => parseAllDocuments(readFileSync(join(folder, file), 'utf8')))
    .map((document) => {
      const {
        refusedWith = [],
        warnedWith = [],
        suspectedWith = [],
        warned = false,
        slips = true,
        ...object
      } = document.toJS();
      const changedBy = (changes) =>
        variant(
          object,
          Object.entries(changes).map(([path, value]) => [path.split('.'), expanded(value)]),
        );
      return {
        object,
        warned,
        listed: refusedWith.map(changedBy),
        doubtful: warnedWith.map(changedBy),
        suspected: suspectedWith.map(changedBy),
        slipped: [...METADATA_SLIPS, ...(slips ? slipsIn(object) : [])].map((change) => variant(object, [change])),
      };
    });
}

function expanded(value) {
  if (!value?.times) return value;
  const copies = Array(value.times).fill(value.repeat);
  return isText(value.repeat) ? copies.join('') : copies.flat();
}

function* slipsIn(parent, path = []) {
  for (const [key, value] of Array.isArray(parent) ? parent.entries() : Object.entries(parent)) {
    if (path.length === 0 && (key === 'apiVersion' || key === 'kind')) continue;
    for (const slipped of SLIPS.flatMap((slip) => slip(value, key) || [])) yield [[...path, key], slipped];
    if (value && typeof value === 'object') yield* slipsIn(value, [...path, key]);
  }
}

function variant(original, changes) {
  const object = JSON.parse(JSON.stringify(original));
  for (const [path, value] of changes) valueAt(object, path.slice(0, -1))[path.at(-1)] = value;
  const summary = changes.map(([path, value]) => `${path.join('.')} = ${JSON.stringify(value)?.slice(0, 60)}`);
  return { object, paths: changes.map(([path]) => path), name: `${original.kind}: ${summary.join(', ')}` };
}

export function valueAt(object, path) {
  return path.reduce((parent, key) => parent?.[key], object);
}
