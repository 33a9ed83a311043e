import {
  type Candidate,
  chooseAmong,
  isBoundIn,
  type Likelihood,
  likelihoodOf,
  type Traces,
} from '../../../diagnostics/health/controllers/candidates';
import { isNamedFor, isOperatorName } from '../../../diagnostics/health/controllers/names';
import { mayWriteStatus, nearestFirst, type Rights } from '../../../diagnostics/health/controllers/rights';
import { type Workload, workloadsOfStrays } from '../../../diagnostics/health/controllers/workload';
import { objectKey } from '../../../diagnostics/health/pods/pod';
import { type Account, userOf } from '../../../diagnostics/rbac/policy';
import { inspect, type Inspected, type Question } from './inspected';
import type { Listing } from './reader';

// A cluster can have an operator for each of hundreds of teams. Those that cover the object's namespace come first.
const MAX_ACCOUNTS = 20;
const MAX_INSPECTED = 12;

/** Goes from roles to accounts to workloads, and looks further only while that shows no controller. */
export class CandidateSearch {
  /** Why a controller may have been missed, each as the start of a sentence. */
  readonly gaps = new Set<string>();
  private readonly candidates = new Map<string, Candidate>();
  private readonly inspected = new Map<string, Inspected>();

  constructor(
    private readonly question: Question,
    private readonly traces: Traces,
    private readonly rights: ReadonlyMap<string, Rights>,
    private readonly signal: AbortSignal,
  ) {}

  /** All that were found, whatever became of them. */
  get all(): Candidate[] {
    return [...this.candidates].map(([key, candidate]) => this.inspected.get(key) ?? candidate);
  }

  async run(): Promise<Inspected[]> {
    const { served } = this.traces.resource;
    const isNear = ({ claim, account }: Rights): boolean =>
      !['everything', 'none'].includes(claim) || isNamedFor(served, account.name);
    await this.addAccounts([...this.rights.values()].filter(isNear));
    await this.inspect('certain', 'likely');
    if (this.isSettled()) return this.chosen;

    // An operator whose role lacks the kind, or is an administrator's, shows only by its name or its log.
    const isOpen = (rights: Rights): boolean =>
      rights.claim === 'everything' ||
      ((rights.mayHoldLease || isOperatorName(rights.account.name)) && !rights.hasOtherKinds);
    // The accounts of Kubernetes' own controllers have no pods.
    const isBuiltIn = ({ role }: Rights): boolean => role?.name.startsWith('system:') === true;
    const others = [...this.rights.values()].filter((each) => !isNear(each) && isOpen(each) && !isBuiltIn(each));
    await Promise.all([this.addAccounts(others), this.addWorkloads()]);
    await this.inspect('certain', 'likely');
    if (!this.isSettled()) await this.inspect('possible');
    return this.chosen;
  }

  private get chosen(): Inspected[] {
    return chooseAmong([...this.inspected.values()], this.traces);
  }

  private isSettled(): boolean {
    return this.chosen.some((each) => likelihoodOf(each, this.traces) === 'certain');
  }

  private async addAccounts(accounts: readonly Rights[]): Promise<void> {
    const { namespace } = this.traces.resource;
    const isHere = (rights: Rights): boolean => isBoundIn({ rights }, namespace);
    const sorted = accounts.toSorted((a, b) => Number(isHere(b)) - Number(isHere(a)) || nearestFirst(a, b));
    if (sorted.slice(MAX_ACCOUNTS).some((each) => isHere(each) && each.claim !== 'none')) {
      this.gaps.add(`Only ${MAX_ACCOUNTS} of the ${sorted.length} accounts that may be its controller's were followed`);
    }
    await Promise.all(sorted.slice(0, MAX_ACCOUNTS).map((rights) => this.addAccount(rights.account)));
  }

  private async addAccount(account: Account): Promise<void> {
    const { reader } = this.question;
    const [workloads, pods] = await Promise.all([reader.workloads(account.namespace), reader.pods(account)]);
    const all = [...this.itemsOf(workloads), ...workloadsOfStrays(this.itemsOf(pods), workloads.items)];
    this.add(all.filter((each) => each.account.name === account.name));
  }

  /** No request can ask for a name that resembles another, so this lists them all. */
  private async addWorkloads(): Promise<void> {
    const { reader, resource } = this.question;
    const everywhere = await reader.workloads();
    this.add(this.itemsOf(everywhere));
    if (everywhere.gap && resource.namespace) this.add(this.itemsOf(await reader.workloads(resource.namespace)));
  }

  private add(workloads: readonly Workload[]): void {
    for (const workload of workloads) {
      const candidate = { workload, rights: this.rights.get(userOf(workload.account)) };
      if (likelihoodOf(candidate, this.traces) !== 'no') this.candidates.set(objectKey(workload.object), candidate);
    }
  }

  private async inspect(...likelihoods: Likelihood[]): Promise<void> {
    this.signal.throwIfAborted();
    const { resource } = this.traces;
    const rankOf = ({ workload, rights }: Candidate): number =>
      Number(isBoundIn({ rights }, resource.namespace)) * 8 +
      Number(rights !== undefined && mayWriteStatus(rights)) * 4 +
      Number(rights !== undefined && rights.claim !== 'none') * 2 +
      Number(
        workload.object.namespace === resource.namespace ||
          workload.scope?.namespaces.includes(resource.namespace ?? '') === true,
      );
    const due = [...this.candidates]
      .filter(([key, each]) => !this.inspected.has(key) && likelihoods.includes(likelihoodOf(each, this.traces)))
      .sort(([, a], [, b]) => rankOf(b) - rankOf(a));
    const isBound = ([, each]: [string, Candidate]): boolean => isBoundIn(each, resource.namespace);
    if (due.slice(MAX_INSPECTED).some((each) => isBound(each) && each[1].rights?.bindings.length)) {
      this.gaps.add(`Only ${MAX_INSPECTED} of the ${due.length} workloads that may be its controller were looked at`);
    }
    await Promise.all(
      due.slice(0, MAX_INSPECTED).map(async ([key, candidate]) => {
        const inspected = await inspect(candidate, this.question);
        this.inspected.set(key, inspected);
        const gap = inspected.pods.gap ?? inspected.runs.gap;
        if (gap) this.gaps.add(gap);
      }),
    );
    this.signal.throwIfAborted();
  }

  private itemsOf<T>({ items, gap }: Listing<T>): readonly T[] {
    if (gap) this.gaps.add(gap);
    return items;
  }
}
