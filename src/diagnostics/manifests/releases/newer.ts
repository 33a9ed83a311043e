// With no version named and no cluster, the user's Kubernetes may be newer than the bundled one.
import type { KubeObject } from '../../../model/object';
import { isError, type Problem } from '../../../model/rule';
import { fieldOf, type Schema } from '../../../model/target/schema';
import { nameOfKey, nodeAt, type Path, stringAt } from '../../../yaml/tree';
import NEWER_FIELDS from './newer-fields.json';

interface Additions {
  readonly fields?: readonly string[];
  readonly values?: Readonly<Partial<Record<string, readonly string[]>>>;
}

/** By the name of the definition that later releases add them to. scripts/catalog/generate.ts writes the file. */
const ADDITIONS: ReadonlyMap<string, Additions> = new Map(Object.entries(NEWER_FIELDS));

/** A warning, with no fix, in place of an error that a later release's field or value explains. */
export function softenedIfNewer(problem: Problem, object: KubeObject, schema: Schema): Problem {
  const addition = isError(problem) ? additionBehind(problem, object, schema) : undefined;
  if (addition === undefined) return problem;
  const message = `${problem.message} A later release has ${addition}: name your version to be sure.`;
  return { ...problem, severity: 'warning', message, fixes: undefined };
}

function additionBehind({ code, path }: Problem, { root }: KubeObject, schema: Schema): string | undefined {
  if (code === 'missing-field') {
    // A new field may be one more way to fill a choice, as a new kind of probe would be.
    const map = nodeAt(root, ...path);
    const { fields = [] } = additionsAt(schema, path);
    return map?.type === 'map' ? map.entries.find(({ key }) => fields.includes(key))?.key : undefined;
  }
  const at = path.findLastIndex((step) => typeof step !== 'number');
  const step = path[at];
  if (step === undefined || typeof step === 'number') return undefined;
  const [key, { fields = [], values = {} }] = [nameOfKey(step), additionsAt(schema, path.slice(0, at))];
  if (code === 'unknown-field') return fields.includes(key) ? key : undefined;
  const value = stringAt(root, ...path);
  return value !== undefined && Object.hasOwn(values, key) && values[key]?.includes(value) ? value : undefined;
}

function additionsAt(root: Schema, path: Path): Additions {
  const schema = path.reduce<Schema | undefined>(
    (above, step) => (typeof step === 'number' ? above?.items : fieldOf(above, nameOfKey(step))),
    root,
  );
  return ADDITIONS.get(schema?.definition ?? '') ?? {};
}
