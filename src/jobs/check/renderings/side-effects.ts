import type { Path } from '../../../yaml/tree';
import { writtenValueOf } from '../../../yaml/value';
import type { Judged } from './judge';

/** Charts annotate pods with the checksum of their configuration, which any edit changes. */
const CHECKSUM = /^[\da-f]{40,64}$/;

/**
 * Where a chart's output has changed, other than beside the problems that it had. A template can branch on any value:
 * `"false"` is true to an `if`, so to quote it may switch a feature on.
 */
export function sideEffectsOf({ rendering, rendered, sites }: Judged, after: Judged): string[] {
  if (rendering.renderer !== 'helm') return [];
  const { objects } = after.rendered;
  if (objects.length !== rendered.objects.length) return ['objects'];
  return rendered.objects.flatMap((object, index) => {
    const parents = sites.filter((site) => site.object === object).map(({ problem }) => problem.path.slice(0, -1));
    return differences(writtenValueOf(object.root), writtenValueOf(objects[index]?.root), [])
      .filter((path) => !parents.some((parent) => parent.every((step, at) => step === path[at])))
      .map((path) => JSON.stringify([index, path]));
  });
}

function differences(a: unknown, b: unknown, path: Path): Path[] {
  if (a === b || [a, b].every((value) => typeof value === 'string' && CHECKSUM.test(value))) return [];
  if (!isCollection(a) || !isCollection(b)) return [path];
  return Object.keys({ ...a, ...b }).flatMap((key) =>
    differences(a[key], b[key], [...path, Array.isArray(a) ? Number(key) : key]),
  );
}

function isCollection(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
