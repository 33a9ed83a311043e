import type { Connection } from '../../cluster/client/connection';
import { readLease } from '../../cluster/objects/leases';
import { holderOf, type Lease, type Operator } from '../../diagnostics/health/operators/evidence';
import { leasesOf, scaledToNothing, withoutLease } from '../../diagnostics/health/operators/standing';
import { isStandIn, objectKey } from '../../diagnostics/health/pods/pod';
import { unknownIfExpected } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { groupBy } from '../../model/group-by';
import { Store } from '../../model/store';

/** What is wrong with an operator as a whole: it has no replicas, or none of them leads. */
export class Standings {
  private readonly freshLeases = new Store({
    load: (lease: Lease) => readLease(this.connection, lease, this.signal),
    maxAgeMs: () => 30_000,
  });

  constructor(
    private readonly connection: Connection,
    private readonly signal: AbortSignal,
  ) {}

  /** A workload's finding goes to one of its pods. */
  async of(operators: readonly Operator[], leases: readonly Lease[]): Promise<Map<Operator, Finding>> {
    const running = operators.filter(({ pod, group }) => !isStandIn(pod) && group !== 'other');
    const workloads = [...groupBy(running, ({ workload }) => [objectKey(workload)]).values()];
    const leaderless = await Promise.all(workloads.map((replicas) => this.leaderless(replicas, leases)));
    const stopped = operators
      .filter(({ pod }) => pod.phase === 'ScaledToZero')
      .map((operator): [Operator, Finding] => {
        const { namespace, serviceAccount } = operator.pod;
        const hasTwin = running.some(({ pod }) => pod.namespace === namespace && pod.serviceAccount === serviceAccount);
        // One that only its name marks, or whose account another workload runs as, may well be meant to rest.
        const severity = operator.writes.length > 0 && !hasTwin ? 'error' : 'warning';
        return [operator, { ...scaledToNothing(operator.workload), severity }];
      });
    return new Map([...stopped, ...leaderless.flat()]);
  }

  private async leaderless(members: readonly Operator[], leases: readonly Lease[]): Promise<[Operator, Finding][]> {
    const [first] = members;
    if (!first) return [];
    const groups = first.writes.map(({ group }) => group);
    const replicas = { workload: first.workload, pods: members.map(({ pod }) => pod), groups };
    if (!withoutLease(replicas, leases, Date.now())) return [];

    // This machine's clock may be wrong, and its watch may have stalled. So the API server is asked for both.
    const reads = leasesOf(replicas, leases).map((lease) => this.freshLeases.get(lease));
    const fresh = (await Promise.all(reads).catch(unknownIfExpected)) ?? [];
    const current = fresh.flatMap(({ lease }) => lease ?? []);
    const finding = withoutLease(replicas, current, Math.min(...fresh.map(({ serverTime }) => serverTime)));
    const holder = members.find(({ pod }) => current.some((lease) => holderOf(lease) === pod.name));
    return finding ? [[holder ?? members.find(({ pod }) => pod.ready) ?? first, finding]] : [];
  }
}
