import type { Branches } from '../template/actions';
import type { YamlEntry } from '../tree';

/** The entries of one map as they are read. For kubectl the last of equal keys wins, be it written or merged. */
export class Entries {
  private readonly slots: (YamlEntry | undefined)[] = [];
  private readonly latest = new Map<string, number>();

  constructor(
    private readonly branches: Branches,
    private readonly overridden: YamlEntry[],
  ) {}

  add(entry: YamlEntry): void {
    const slot = this.latest.get(entry.key);
    if (slot !== undefined) this.override(slot, entry);
    this.latest.set(entry.key, this.slots.push(entry) - 1);
  }

  list(): YamlEntry[] {
    return this.slots.filter((entry) => entry !== undefined);
  }

  private override(slot: number, later: YamlEntry): void {
    const earlier = this.slots[slot];
    if (earlier && !earlier.merged && !later.merged) {
      // In a template, two branches may each write the key once.
      if (this.branches.at(earlier.keySpan.start) !== this.branches.at(later.keySpan.start)) {
        this.slots[slot] = { ...earlier, branch: slot };
        return;
      }
      this.overridden.push(earlier);
    }
    this.slots[slot] = undefined;
  }
}
