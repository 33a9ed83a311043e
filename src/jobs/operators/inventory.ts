import type { Connection } from '../../cluster/client/connection';
import { Informer, type ListFailure, type ResourceQuery } from '../../cluster/objects/informer';
import { BINDINGS, LEASES, PODS, ROLES, WARNINGS } from '../../cluster/objects/queries';
import { readMissingPod, readOwners, SCALED_TO_ZERO } from '../../cluster/objects/workloads';
import { findCandidates } from '../../diagnostics/health/operators/candidates';
import { type Client, CLIENTS_READ, sampleOf, withBindings } from '../../diagnostics/health/operators/clients';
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
import { type Account, type Binding, bindingsOf, grantsOf, type Named, type Role } from '../../diagnostics/rbac/policy';
import { sourceGrantsOf } from '../../diagnostics/rbac/source-policy';
import { unknownIfExpected } from '../../model/errors';
import { Store } from '../../model/store';
import type { Workspace } from '../../sources/workspace';
import { readSourcePolicy } from '../logs/source-policy';
import type { OperatorSearch } from './report';

const REPLICATED_KINDS = new Set(['ReplicaSet', 'StatefulSet', 'DaemonSet']);

/** What the cluster's policy, and the workspace where that is hidden, say of an account. */
interface Accounts {
  readonly rolesOf: (account: Account) => BoundRole[];
  readonly bindingsOf: (account: Account) => Named[];
}

/** Finds the operators and the other API clients among the pods that this user may see. */
export class OperatorInventory {
  readonly pods: Informer<Pod>;
  readonly warnings: Informer<WarningEvent>;
  /** Roles and bindings. */
  readonly policy: readonly Informer<unknown>[];
  readonly informers: readonly Informer<unknown>[];
  readonly leases: Informer<Lease>;
  /** Where to look for what may not be listed across the cluster. */
  readonly namespaces: readonly string[];
  private readonly scaledToZero: readonly Informer<Pod | undefined>[];
  private clientsLeftOut = 0;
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
    this.scaledToZero = SCALED_TO_ZERO.map(
      (query) => new Informer(connection, query, namespaces, search.namespaces.length === 0),
    );
    this.warnings = clusterWide(WARNINGS);
    this.leases = clusterWide(LEASES);
    this.roles = ROLES.map(clusterWide);
    this.bindings = BINDINGS.map(clusterWide);
    this.policy = [...this.roles, ...this.bindings];
    this.informers = [this.pods, this.warnings, this.leases, ...this.policy, ...this.scaledToZero];
  }

  /** From what the informers hold now. */
  async operators(): Promise<Operator[]> {
    const pods = this.pods.items;
    const [missing, accounts] = await Promise.all([this.findMissing(pods), this.readAccounts()]);
    const stopped = this.scaledToZero.flatMap(({ items }) => items).filter((pod) => pod !== undefined);
    const selectors = this.search.selectors.flatMap((text) => parseSelector(text) ?? []);
    const candidates = findCandidates({
      pods: [...pods, ...missing, ...stopped],
      leases: this.leases.items,
      selectors,
      rolesOf: accounts.rolesOf,
    });
    const withEvidence = await Promise.all(
      candidates.map(async (candidate): Promise<Operator> => {
        const owners = await this.ownersOf(candidate.pod);
        return {
          ...candidate,
          group: 'operator',
          workload: workloadOf(candidate.pod, owners),
          evidence: evidenceOf(candidate, owners),
        };
      }),
    );
    const operators = withEvidence.filter(({ evidence }) => evidence.length > 0);
    const taken = new Set(operators.map(({ pod }) => pod));
    const rest = [...pods, ...missing].filter((pod) => !taken.has(pod));
    return [...operators, ...(await this.clientsAmong(withBindings(rest, accounts.bindingsOf)))];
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
      ...this.describe(this.workloadFailures, 'Deployments and StatefulSets', 'an operator scaled to 0 is not shown'),
      ...this.describe(this.warnings.listFailures, 'events', 'Warning events there are left out'),
      ...this.describe(this.leases.listFailures, 'leases', 'a leader lease there marks no operator'),
      ...this.describe(policyFailures, 'roles and bindings', 'those in the workspace stand in for them'),
      ...(this.clientsLeftOut > 0
        ? [`Only ${CLIENTS_READ} workloads of API clients are read, which leaves out ${this.clientsLeftOut}.`]
        : []),
    ];
  }

  /** Only where the pods could be listed. Elsewhere, it is already said that no operator is shown. */
  private get workloadFailures(): ListFailure[] {
    return this.scaledToZero
      .flatMap(({ listFailures }) => listFailures)
      .filter(({ namespace }) => this.pods.covers(namespace));
  }

  private clientsAmong(pods: readonly Client[]): Promise<Operator[]> {
    const sample = this.search.all ? undefined : sampleOf(pods.filter(({ evidence }) => evidence.length > 0));
    this.clientsLeftOut = sample?.workloadsLeftOut ?? 0;
    return Promise.all(
      (sample?.read ?? pods).map(async (client) => ({
        ...{ ...client, writes: [], selectors: [], sharesAccount: false },
        group: client.evidence.length > 0 ? 'client' : 'other',
        workload: workloadOf(client.pod, await this.ownersOf(client.pod)),
      })),
    );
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

  private async readAccounts(): Promise<Accounts> {
    const policy = {
      roles: this.roles.flatMap(({ items }) => items),
      bindings: this.bindings.flatMap(({ items }) => items),
    };
    const isPartial = this.policy.some(({ listFailures }) => listFailures.length > 0);
    const source = isPartial ? await readSourcePolicy(this.workspace) : undefined;
    const inSource = (account: Account) => (source ? sourceGrantsOf(source, account) : []);
    return {
      rolesOf: (account) => [
        ...grantsOf(policy, account).map(({ role, binding }) => ({ role, namespace: binding.namespace })),
        ...inSource(account).map(({ role, binding }) => ({
          role,
          file: role.location.file,
          // A file may leave the namespace to whoever applies it.
          namespace: binding.kind === 'RoleBinding' ? account.namespace : undefined,
        })),
      ],
      bindingsOf: (account) => [...bindingsOf(policy, account), ...inSource(account).map(({ binding }) => binding)],
    };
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
