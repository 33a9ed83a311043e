import type { YamlMap, YamlNode } from './tree';

/** In characters. A smaller map is read and checked again sooner than it is remembered. */
const LARGE = 2000;

const originals = new WeakMap<YamlMap, YamlMap>();

export function isLarge({ span }: YamlNode): boolean {
  return span.end - span.start >= LARGE;
}

/** The copy has the map's text, at another offset. */
export function noteMoved(map: YamlMap, copy: YamlMap): void {
  if (isLarge(map)) originals.set(copy, originals.get(map) ?? map);
}

/** The large maps that have passed one check. They need not take it again until an edit touches them. */
export class SoundMaps {
  private readonly inputs = new WeakMap<YamlMap, readonly unknown[]>();

  /** `inputs` are all that the check depends on beside the map. `passes` runs it. */
  checkOnce(node: YamlNode | undefined, inputs: readonly unknown[], passes: () => boolean): void {
    const original = node?.type === 'map' && isLarge(node) ? (originals.get(node) ?? node) : undefined;
    if (original && this.inputs.get(original)?.every((one, index) => one === inputs[index])) return;
    if (passes() && original) this.inputs.set(original, inputs);
  }
}
