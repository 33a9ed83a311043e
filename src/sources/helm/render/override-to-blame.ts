import { writtenValueOf } from '../../../yaml/value';
import type { Answer } from '../../render/renderer';
import { type Setting, settingsIn, withValueAt } from '../chart/values';
import type { Helm } from './helm';

/**
 * If the chart renders on its defaults, the value that stops it: the overrides are added one value after another, and a
 * binary search finds the first with which Helm complains as it does with them all.
 */
export async function overrideToBlame(helm: Helm, refusal: Answer, signal: AbortSignal): Promise<Setting | undefined> {
  const leaves = helm.fileLayers.flatMap(settingsIn).filter(isLeaf);
  const renderFirst = (count: number): Promise<Answer> => {
    const add = (json: unknown, { path, node }: Setting): unknown => withValueAt(json, path, writtenValueOf(node));
    return helm.probe([leaves.slice(0, count).reduce(add, {})], signal);
  };
  if (leaves.length === 0 || !(await renderFirst(0)).ok) return undefined;
  let [good, bad] = [0, leaves.length];
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (errorOf(await renderFirst(middle)) === errorOf(refusal)) bad = middle;
    else good = middle;
  }
  return leaves[bad - 1];
}

/** A list is one value, since Helm replaces it whole. */
function isLeaf({ node, path }: Setting): boolean {
  return (node.type !== 'map' || node.entries.length === 0) && path.every((step) => typeof step === 'string');
}

function errorOf({ stderr }: Answer): string | undefined {
  return /^Error: .*/m.exec(stderr)?.[0];
}
