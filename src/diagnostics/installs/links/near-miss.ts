import type { Proposal } from '../../../model/rule';
import type { Path } from '../../../yaml/tree';

/** A guess, so it is never applied in bulk. */
export function changeTo(path: Path, value: string | number): Proposal {
  return { title: `Change to ${value}`, changes: [{ op: 'set', path, value }], safe: false };
}
