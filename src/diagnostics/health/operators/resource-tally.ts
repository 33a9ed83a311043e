import { type Finding, worstFirst } from '../../../model/finding';
import type { ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/held-objects';
import { asObject } from '../../../model/target/linked-schema';
import { textAt } from '../objects/fields';
import { statusOf } from '../objects/status';

export const RESOURCES_READ = 1000;
const RESOURCES_SHOWN = 20;

export interface FailingResource {
  readonly namespace?: string;
  readonly name: string;
  /** A few words, such as `Ready=False (Failed)`. */
  readonly state: string;
  /** Worst first. */
  readonly findings: readonly Finding[];
}

/** Judges the objects of one kind as their pages arrive, and keeps only the worst few. */
export class ResourceTally {
  count = 0;
  /** It was given more objects than it judges. */
  hasOverflowed = false;
  private readonly troubled = new Worst();
  /** Those without any status, which is a fault only in a kind that gets one. */
  private readonly untouched = new Worst();
  private hasSeenStatus = false;

  constructor(private readonly served: ServedKind) {}

  add(objects: readonly JsonObject[], now: number): void {
    const { apiVersion, kind, subresources } = this.served;
    const room = RESOURCES_READ - this.count;
    this.hasOverflowed ||= objects.length > room;
    for (const object of objects.slice(0, room)) {
      const facts = { hasStatus: subresources.includes('status'), now };
      const { state, findings } = statusOf({ ...object, apiVersion, kind }, facts);
      const hasStatus = Object.keys(asObject(object.status) ?? {}).length > 0;
      this.hasSeenStatus ||= hasStatus;
      this.count++;
      if (findings.length === 0) continue;
      const [namespace, name = ''] = ['namespace', 'name'].map((key) => textAt(object, 'metadata', key));
      const isUntouched = !hasStatus && findings.every(({ code }) => code === 'not-reconciled');
      (isUntouched ? this.untouched : this.troubled).add({ namespace, name, state, findings });
    }
  }

  /** The worst of the failing resources, and how many there are in all. */
  get result(): { readonly failing: FailingResource[]; readonly failingCount: number } {
    const { troubled, untouched } = this;
    // Some kinds declare a status that nothing ever writes. So one such object stands for all, and as a warning.
    const doubted = this.hasSeenStatus ? undefined : untouched.kept.slice(0, 1).map((one) => this.inDoubt(one));
    return {
      failing: worstOf([...troubled.kept, ...(doubted ?? untouched.kept)]),
      failingCount: troubled.count + (doubted?.length ?? untouched.count),
    };
  }

  private inDoubt(resource: FailingResource): FailingResource {
    const evidence = [`No ${this.served.kind} that was read has a status, so this kind may never get one.`];
    return { ...resource, findings: resource.findings.map((each) => ({ ...each, severity: 'warning', evidence })) };
  }
}

class Worst {
  count = 0;
  kept: FailingResource[] = [];

  add(resource: FailingResource): void {
    this.count++;
    this.kept = worstOf([...this.kept, resource]);
  }
}

function worstOf(resources: readonly FailingResource[]): FailingResource[] {
  const worst = ({ findings }: FailingResource): Pick<Finding, 'severity'> => findings[0] ?? { severity: 'info' };
  return resources.toSorted((a, b) => worstFirst(worst(a), worst(b))).slice(0, RESOURCES_SHOWN);
}
