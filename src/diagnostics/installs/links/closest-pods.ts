// Which pods a selector that matches none was most likely meant for.
import type { Labels, Pods } from '../../../model/target/held-objects';
import { slipsBetween } from '../../text/spelling';
import type { Selection } from '../members/selection';
import { isNearMiss } from '../members/spellings';

type Label = readonly [key: string, value: string];

/** How far some pods are from a selector. */
export interface Comparison {
  readonly pods: Pods;
  /** The selector's keys that they lack, or have another value for. */
  readonly unmet: readonly string[];
  /** The one label of theirs that the selector misspells. */
  readonly meant?: Label;
}

export function closestTo(selection: Selection, candidates: readonly Pods[]): Comparison | undefined {
  const wanted = Object.entries(selection.labels);
  const distanceOf = ({ pods, unmet, meant }: Comparison): number =>
    meant ? 0 : unmet.reduce((sum, key) => sum + (Object.hasOwn(pods.labels, key) ? 1 : 1.5), 0);
  const slipsOf = ({ pods: { labels }, unmet }: Comparison): number =>
    unmet
      .filter((key) => Object.hasOwn(labels, key))
      .reduce((sum, key) => sum + slipsBetween(selection.labels[key] ?? '', labels[key] ?? ''), 0);
  let closest: Comparison | undefined;
  for (const pods of candidates) {
    const unmet = wanted.filter(([key, value]) => pods.labels[key] !== value);
    const [only] = unmet.length === 1 ? unmet : [];
    const comparison = { pods, unmet: unmet.map(([key]) => key), meant: only && meantBy(only, pods.labels) };
    if (!closest || (distanceOf(comparison) - distanceOf(closest) || slipsOf(comparison) - slipsOf(closest)) < 0)
      closest = comparison;
  }
  return closest;
}

export function describeClosest({ pods: { owner, labels }, unmet, meant }: Comparison): string {
  const all = Object.entries(labels);
  const differing = meant ? [meant] : all.filter(([key]) => unmet.includes(key));
  const lacking = meant ? [] : unmet.filter((key) => !Object.hasOwn(labels, key));
  const shown = describeLabels(differing.length > 0 ? differing : all.slice(0, 4));
  const parts = [shown, lacking.length > 0 && `no ${lacking.join(' or ')}`].filter(Boolean);
  return `Closest are the pods of ${owner}, with ${parts.join(' and ') || 'no labels'}.`;
}

export function describeLabels(labels: readonly (readonly [string, string | undefined])[]): string {
  return labels.map(([key, value = '']) => `${key}=${value}`).join(', ');
}

function meantBy([key, value = '']: readonly [string, string | undefined], labels: Labels): Label | undefined {
  const own = Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (own !== undefined) return isNearMiss(value, own) ? [key, own] : undefined;
  const other = Object.keys(labels).find((one) => labels[one] === value && isNearMiss(key, one));
  return other === undefined ? undefined : [other, value];
}
