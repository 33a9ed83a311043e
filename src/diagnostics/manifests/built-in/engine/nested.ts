import type { SoundMaps } from '../../../../yaml/sound-maps';
import type { Field } from './field';

/**
 * Extends a check to all that nests in its field. A large part that has passed is skipped until it is edited, so the
 * check must look at nothing above the field that it is given.
 */
export function throughout<T>(
  partsOf: (field: Field) => readonly Field[],
  check: (field: Field, found: T[]) => void,
  sound: SoundMaps,
): (field: Field, found: T[]) => void {
  return function visit(field, found) {
    const before = found.length;
    sound.checkOnce(field.node, [field.partial], () => {
      check(field, found);
      for (const part of partsOf(field)) visit(part, found);
      return found.length === before;
    });
  };
}
