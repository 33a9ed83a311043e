import type { Connection } from '../../cluster/client/connection';
import { Informer, type ListFailure, type ResourceQuery } from '../../cluster/objects/informer';
import { BINDINGS, LEASES, PODS, ROLES, WARNINGS } from '../../cluster/objects/queries';
import { readMissingPod, readOwners } from '../../cluster/objects/workloads';
import { RecentAnswers } from '../../cluster/recent-answers';
import { findCandidates } from '../../diagnostics/health/operators/candidates';
import {
  type BoundRole,
  evidenceOf,
  type Lease,
  type Operator,
  type PodOwners,
  workloadOf,
} from '../../diagnostics/health/operators/evidence';
import { parseSelector } from '../../diagnostics/health/operators/selector';
import { objectKey, type Pod } from '../../diagnostics/health/pods/pod';
import type { WarningEvent } from '../../diagnostics/health/pods/warning-event';
import { type Account, type Binding, grantsOf, type Role } from '../../diagnostics/rbac/policy';
import { sourceGrantsOf } from '../../diagnostics/rbac/source';
import { readSourcePolicy } from '../../sources/roles';
import type { Workspace } from '../../sources/workspace';
import type { OperatorSearch } from './report';

const REPLICATORS = new Set(['ReplicaSet', 'StatefulSet', 'DaemonSet']);

/** Finds the operators among the pods that this user may see. */
export class OperatorInventory {
  readonly pods: Informer<Pod>;
  readonly warnings: Informer<WarningEvent>;
  /** Roles and bindings. */
  readonly policy: readonly Informer<unknown>[];
  readonly informers: readonly Informer<unknown>[];
  private readonly namespaces: readonly string[];
  private readonly leases: Informer<Lease>;
  private readonly roles: readonly Informer<Role>[];
  private readonly bindings: readonly Informer<Binding>[];
  private readonly owners = new RecentAnswers<PodOwners>(() => 60 * 60_000);
  private readonly missingPods = new RecentAnswers<Pod | undefined>(() => 10_000);

  constructor(
    private readonly connection: Connection,
    private readonly workspace: Workspace,
    private readonly search: OperatorSearch,
  ) {
    const namespaces = (this.namespaces = search.namespaces.length > 0 ? search.namespaces : [connection.namespace]);
    // An operator's bindings, its lease and the objects that it reconciles may be in any namespace.
    const collect = <T>(source: ResourceQuery<T>): Informer<T> => new Informer(connection, source, namespaces, true);
    this.pods = new Informer(connection, PODS, namespaces, search.namespaces.length === 0);
    this.warnings = collect(WARNINGS);
    this.leases = collect(LEASES);
    this.roles = ROLES.map(collect);
    this.bindings = BINDINGS.map(collect);
    this.policy = [...this.roles, ...this.bindings];
    this.informers = [this.pods, this.warnings, this.leases, ...this.policy];
  }

  /** By the informers as they are now. */
  async operators(signal?: AbortSignal): Promise<Operator[]> {
    const pods = this.pods.items;
    const [missing, rolesOf] = await Promise.all([this.findMissing(pods, signal), this.boundRoles()]);
    const selectors = this.search.selectors.flatMap((text) => parseSelector(text) ?? []);
    const candidates = findCandidates({ pods: [...pods, ...missing], leases: this.leases.items, selectors, rolesOf });
    const judged = await Promise.all(
      candidates.map(async (candidate) => {
        const owners = await this.ownersOf(candidate.pod, signal);
        return { ...candidate, workload: workloadOf(candidate.pod, owners), evidence: evidenceOf(candidate, owners) };
      }),
    );
    return judged.filter(({ evidence }) => evidence.length > 0);
  }

  get cannotListPods(): boolean {
    return !this.namespaces.some((namespace) => this.pods.covers(namespace));
  }

  get omissions(): string[] {
    const policyGaps = this.policy.flatMap(({ listFailures: gaps }) => gaps);
    return [
      ...this.search.selectors
        .filter((text) => !parseSelector(text))
        .map((text) => `"${text}" is not a label selector, so it is ignored. One reads like app=backup,tier in (a,b).`),
      ...this.describe(this.pods.listFailures, 'pods', 'operators there are not shown'),
      ...this.describe(this.warnings.listFailures, 'events', 'Warning events there are left out'),
      ...this.describe(this.leases.listFailures, 'leases', 'a leader lease there marks no operator'),
      ...this.describe(policyGaps, 'roles and bindings', 'those in the workspace stand in for them'),
    ];
  }

  private describe(gaps: readonly ListFailure[], what: string, consequence: string): string[] {
    const failure = gaps.find((gap) => gap.failure !== undefined)?.failure;
    if (failure !== undefined) return [`Could not list ${what} (${failure}), so ${consequence}.`];
    if (gaps.length === 0) return [];
    const refused = [...new Set(gaps.flatMap(({ namespace }) => namespace ?? []))];
    const where = !gaps.some(({ namespace }) => !namespace)
      ? `in namespace ${refused.join(', ')}`
      : refused.length === this.namespaces.length
        ? `across the cluster or in namespace ${refused.join(', ')}`
        : `outside namespace ${this.namespaces.filter((each) => !refused.includes(each)).join(', ')}`;
    return [`You may not list ${what} ${where}, so ${consequence}.`];
  }

  private async boundRoles(): Promise<(account: Account) => BoundRole[]> {
    const policy = {
      roles: this.roles.flatMap(({ items }) => items),
      bindings: this.bindings.flatMap(({ items }) => items),
    };
    const isPartial = this.policy.some(({ listFailures: gaps }) => gaps.length > 0);
    const source = isPartial ? await readSourcePolicy(this.workspace) : undefined;
    return (account) => [
      ...grantsOf(policy, account),
      ...(source ? sourceGrantsOf(source, account) : []).map(({ role }) => ({ role, file: role.place.file })),
    ];
  }

  private async ownersOf(pod: Pod, signal?: AbortSignal): Promise<PodOwners> {
    const { namespace, owner } = pod;
    if (!owner) return {};
    return this.owners
      .get(objectKey({ ...owner, namespace }), () => readOwners(this.connection, pod, signal))
      .catch(() => ({ workload: owner }));
  }

  /** Stand-ins for the pods of workloads that have none, because creating them fails. */
  private async findMissing(pods: readonly Pod[], signal?: AbortSignal): Promise<Pod[]> {
    const failing = new Map(
      this.warnings.items
        .filter(({ reason, involved }) => reason === 'FailedCreate' && REPLICATORS.has(involved.kind))
        .filter(({ involved }) => this.pods.covers(involved.namespace))
        .map(({ involved }) => [objectKey(involved), involved]),
    );
    for (const { owner, namespace } of pods) if (owner) failing.delete(objectKey({ ...owner, namespace }));
    const missing = [...failing].map(([key, { namespace = '', apiVersion, kind, name }]) =>
      this.missingPods
        .get(key, () => readMissingPod(this.connection, namespace, { apiVersion, kind, name }, signal))
        .catch(() => undefined),
    );
    return (await Promise.all(missing)).filter((pod) => pod !== undefined);
  }
}
