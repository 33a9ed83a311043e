// Where no file names a release, a chart is rendered under stand-ins, which are then turned back into expressions.
import { RELEASE_NAME, RELEASE_NAMESPACE } from '../../../model/install';
import { type KubeObject, withRoot } from '../../../model/object';
import { serviceAccountPath } from '../../../model/workloads';
import { itemsOf, nodeAt, type Path, textAt } from '../../../yaml/tree';
import { withTextAt } from '../../../yaml/value';
import { DEFAULT_NAMESPACE, DEFAULT_RELEASE, type HelmRelease } from '../../render/rendering';

/** Short, so that `trunc` spares the rest of a name, and unlike any word that a chart could look for in them. */
const STAND_INS = { release: 'zq0xj', namespace: 'zq1xj' };

export function underStandIns(release: HelmRelease): HelmRelease {
  const isOpen = release.certainty === 'guessed';
  return {
    ...release,
    release: isOpen || release.release === DEFAULT_RELEASE ? STAND_INS.release : release.release,
    namespace: isOpen || release.namespace === DEFAULT_NAMESPACE ? STAND_INS.namespace : release.namespace,
  };
}

/** The object in the namespace that Helm would put it in, with an expression for each stand-in in its names. */
export function asReleased(object: KubeObject, { namespace }: HelmRelease): KubeObject {
  let { root } = object;
  if (!object.namespace && !object.kind.startsWith('Cluster'))
    root = withTextAt(root, ['metadata', 'namespace'], namespace);
  const subjects = itemsOf(nodeAt(root, 'subjects')).map((_, index): Path => ['subjects', index]);
  const names = [['metadata'], ['roleRef'], ...subjects].flatMap((path) => [
    [...path, 'name'],
    [...path, 'namespace'],
  ]);
  const account = serviceAccountPath(object);
  for (const path of account ? [...names, account] : names) {
    const text = textAt(root, ...path)?.replaceAll(STAND_INS.release, RELEASE_NAME);
    root = withTextAt(root, path, text?.replaceAll(STAND_INS.namespace, RELEASE_NAMESPACE));
  }
  return withRoot(object, root);
}
