import type { Connection } from '../../cluster/client/connection';
import { Informer, type ListFailure, type ResourceQuery } from '../../cluster/objects/informer';
import { BINDINGS, LEASES, PODS, ROLES, WARNINGS } from '../../cluster/objects/queries';
import { readMissingPod, readOwners } from '../../cluster/objects/workloads';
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
import { sourceGrantsOf } from '../../diagnostics/rbac/source-policy';
import { unknownIfExpected } from '../../model/errors';
import { Store } from '../../model/store';
import type { Workspace } from '../../sources/workspace';
import { readSourcePolicy } from '../logs/source-policy';
import type { OperatorSearch } from './report';

const REPLICATED_KINDS = new Set(['ReplicaSet', 'StatefulSet', 'DaemonSet']);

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
  /** Replicas have the same owner, so they share one entry. */
  private readonly owners = new Store({
    load: (pod: Pod) => readOwners(this.connection, pod, this.signal),
    idOf: ({ namespace, owner }) => JSON.stringify([namespace, owner?.kind, owner?.name]),
    maxAgeMs: () => 60 * 60_000,
  });
  private readonly missingPods = new Store({
    load: ({ namespace = '', apiVersion, kind, name }: WarningEvent['involved']) =>
      readMissingPod(this.connection, namespace, { apiVersion, kind, name }, this.signal),
    idOf: objectKey,
    maxAgeMs: () => 10_000,
  });

  constructor(
    private readonly connection: Connection,
    private readonly workspace: Workspace,
    private readonly search: OperatorSearch,
    private readonly signal: AbortSignal,
  ) {
    const namespaces = (this.namespaces = search.namespaces.length > 0 ? search.namespaces : [connection.namespace]);
    // An operator's bindings, its lease and the objects that it reconciles may be in any namespace.
    const clusterWide = <T>(query: ResourceQuery<T>): Informer<T> => new Informer(connection, query, namespaces, true);
    this.pods = new Informer(connection, PODS, namespaces, search.namespaces.length === 0);
    this.warnings = clusterWide(WARNINGS);
    this.leases = clusterWide(LEASES);
    this.roles = ROLES.map(clusterWide);
    this.bindings = BINDINGS.map(clusterWide);
    this.policy = [...this.roles, ...this.bindings];
    this.informers = [this.pods, this.warnings, this.leases, ...this.policy];
  }

  /** From what the informers hold now. */
  async operators(): Promise<Operator[]> {
    const pods = this.pods.items;
    const [missing, rolesOf] = await Promise.all([this.findMissing(pods), this.boundRoles()]);
    const selectors = this.search.selectors.flatMap((text) => parseSelector(text) ?? []);
    const candidates = findCandidates({ pods: [...pods, ...missing], leases: this.leases.items, selectors, rolesOf });
    const withEvidence = await Promise.all(
      candidates.map(async (candidate) => {
        const owners = await this.ownersOf(candidate.pod);
        return { ...candidate, workload: workloadOf(candidate.pod, owners), evidence: evidenceOf(candidate, owners) };
      }),
    );
    return withEvidence.filter(({ evidence }) => evidence.length > 0);
  }

  get cannotListPods(): boolean {
    return !this.namespaces.some((namespace) => this.pods.covers(namespace));
  }

  get omissions(): string[] {
    const policyFailures = this.policy.flatMap(({ listFailures }) => listFailures);
    return [
      ...this.search.selectors
        .filter((text) => !parseSelector(text))
        .map((text) => `"${text}" is not a label selector, so it is ignored. One reads like app=backup,tier in (a,b).`),
      ...this.describe(this.pods.listFailures, 'pods', 'operators there are not shown'),
      ...this.describe(this.warnings.listFailures, 'events', 'Warning events there are left out'),
      ...this.describe(this.leases.listFailures, 'leases', 'a leader lease there marks no operator'),
      ...this.describe(policyFailures, 'roles and bindings', 'those in the workspace stand in for them'),
    ];
  }

  private describe(failures: readonly ListFailure[], what: string, consequence: string): string[] {
    const failure = failures.find((each) => each.failure !== undefined)?.failure;
    if (failure !== undefined) return [`Could not list ${what} (${failure}), so ${consequence}.`];
    if (failures.length === 0) return [];
    const refused = [...new Set(failures.flatMap(({ namespace }) => namespace ?? []))];
    const where = !failures.some(({ namespace }) => !namespace)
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
    const isPartial = this.policy.some(({ listFailures }) => listFailures.length > 0);
    const source = isPartial ? await readSourcePolicy(this.workspace) : undefined;
    return (account) => [
      ...grantsOf(policy, account),
      ...(source ? sourceGrantsOf(source, account) : []).map(({ role }) => ({ role, file: role.location.file })),
    ];
  }

  private async ownersOf(pod: Pod): Promise<PodOwners> {
    if (!pod.owner) return {};
    return (await this.owners.get(pod).catch(unknownIfExpected)) ?? { workload: pod.owner };
  }

  /** Stand-ins for the pods of workloads that have none, because creating them fails. */
  private async findMissing(pods: readonly Pod[]): Promise<Pod[]> {
    const failing = new Map(
      this.warnings.items
        .filter(({ reason, involved }) => reason === 'FailedCreate' && REPLICATED_KINDS.has(involved.kind))
        .filter(({ involved }) => this.pods.covers(involved.namespace))
        .map(({ involved }) => [objectKey(involved), involved]),
    );
    for (const { owner, namespace } of pods) if (owner) failing.delete(objectKey({ ...owner, namespace }));
    const missing = [...failing.values()].map((workload) => this.missingPods.get(workload).catch(unknownIfExpected));
    return (await Promise.all(missing)).filter((pod) => pod !== undefined);
  }
}
