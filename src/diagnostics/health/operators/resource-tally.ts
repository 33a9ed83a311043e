import { type Finding, worstFirst } from '../../../model/finding';
import type { ServedKind } from '../../../model/target/discovery';
import { asObject, type JsonObject } from '../../../model/target/json';
import { type Attempt, attemptOf, isReplaced } from '../objects/attempts';
import type { DeclaredStatus } from '../objects/declared-status';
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

/** Judges the objects of one kind as their pages arrive, and reports the worst few. */
export class ResourceTally {
  count = 0;
  /** It was given more objects than it judges. */
  hasOverflowed = false;
  /** Worth setting only if the kind `isSilent`. */
  declared: DeclaredStatus = 'undeclared';
  private readonly troubled: { resource: FailingResource; attempt?: Attempt }[] = [];
  private readonly attempts: Attempt[] = [];
  /** Those without any status, which is a fault only in a kind that gets one. */
  private readonly untouched: FailingResource[] = [];
  private hasSeenStatus = false;

  constructor(private readonly served: ServedKind) {}

  add(objects: readonly JsonObject[], now: number): void {
    const { apiVersion, kind, subresources } = this.served;
    const room = RESOURCES_READ - this.count;
    this.hasOverflowed ||= objects.length > room;
    for (const object of objects.slice(0, room)) {
      const hasStatus = Object.keys(asObject(object.status) ?? {}).length > 0;
      const facts = { hasStatus: !hasStatus || subresources.includes('status'), now };
      const { state, findings } = statusOf({ ...object, apiVersion, kind }, facts);
      const attempt = attemptOf(object);
      if (attempt) this.attempts.push(attempt);
      this.hasSeenStatus ||= hasStatus;
      this.count++;
      if (findings.length === 0) continue;
      const [namespace, name = ''] = ['namespace', 'name'].map((key) => textAt(object, 'metadata', key));
      const isUntouched = !hasStatus && findings.every(({ code }) => code === 'not-reconciled');
      const resource = { namespace, name, state, findings };
      if (isUntouched) this.untouched.push(resource);
      else this.troubled.push({ resource, attempt });
    }
  }

  /** It has objects, and none has a status. */
  get isSilent(): boolean {
    return !this.hasSeenStatus && this.untouched.length > 0;
  }

  /** The worst of the failing resources, and how many there are in all. */
  get result(): { readonly failing: FailingResource[]; readonly failingCount: number } {
    const current = this.troubled.filter(({ attempt }) => !isReplaced(attempt, this.attempts));
    const all = [...current.map(({ resource }) => resource), ...this.unreconciled()];
    return { failing: worstOf(all), failingCount: all.length };
  }

  private unreconciled(): readonly FailingResource[] {
    if (this.hasSeenStatus) return this.untouched;
    const { declared, served } = this;
    const mayGetStatus = declared === 'verdict' || (declared !== 'details' && served.subresources.includes('status'));
    // Some kinds declare a status that nothing ever writes. So one such object stands for all, and as a warning.
    return mayGetStatus
      ? worstOf(this.untouched)
          .slice(0, 1)
          .map((one) => this.inDoubt(one))
      : [];
  }

  private inDoubt(resource: FailingResource): FailingResource {
    const evidence = [`No ${this.served.kind} that was read has a status, so this kind may never get one.`];
    return { ...resource, findings: resource.findings.map((each) => ({ ...each, severity: 'warning', evidence })) };
  }
}

function worstOf(resources: readonly FailingResource[]): FailingResource[] {
  const worst = ({ findings }: FailingResource): Pick<Finding, 'severity'> => findings[0] ?? { severity: 'info' };
  return resources.toSorted((a, b) => worstFirst(worst(a), worst(b))).slice(0, RESOURCES_SHOWN);
}
