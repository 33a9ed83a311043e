import type { Connection } from '../../cluster/client/connection';
import { AccessReviews } from '../../cluster/objects/access-reviews';
import { readAccounts, readPolicy } from '../../cluster/objects/rbac';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import { type Access, type Account, bindingsOf, type ClusterPolicy, grantsOf } from '../../diagnostics/rbac/policy';
import { generatedRules } from '../../diagnostics/rbac/refusals/additions';
import { loginWithoutAccount, soleAccount, withoutAccount } from '../../diagnostics/rbac/refusals/accounts';
import { analyse } from '../../diagnostics/rbac/refusals/analysis';
import { explained, type PermissionStatus } from '../../diagnostics/rbac/refusals/explained';
import { type MarkerRole, markerRolesOf } from '../../diagnostics/rbac/markers';
import { isMissing, type ListedAccounts, namespacesAround } from '../../diagnostics/rbac/refusals/misbinding';
import { finalizersNeeds } from '../../diagnostics/rbac/refusals/needs';
import { type OfferedFix, offersFor, type Plan, planOf } from '../../diagnostics/rbac/refusals/offers';
import type { KnownKind, Owner, OwnerEvent } from '../../diagnostics/rbac/refusals/owners';
import {
  isCoveredByName,
  type NeededPermission,
  type Refusal,
  refusalOf,
  type RefusedPod,
  requestsOf,
} from '../../diagnostics/rbac/refusals/refusal';
import { fixOf } from '../../diagnostics/rbac/refusals/remedy';
import { type ExplainedRefusal, oneForEachCause } from '../../diagnostics/rbac/refusals/shared-cause';
import { describeAccount } from '../../diagnostics/rbac/wording';
import { assertExpected, unknownIfExpected } from '../../model/errors';
import type { Finding, Fix } from '../../model/finding';
import { Store } from '../../model/store';
import type { Workspace } from '../../sources/workspace';
import { readRenderedPolicy, readSourceKinds, readSourcePolicy } from './source-policy';

const KEEP_ACCOUNTS_MS = 30_000;
/** Each refusal costs an access review every few seconds, and a log can hold any number of them. */
const MAX_REFUSALS = 100;

/** Where a log came from. A saved log has neither. */
export interface LogContext {
  readonly pod?: RefusedPod;
  /** Warning events of any object, since the event for a refused finalizer is on the owner. */
  readonly warnings?: readonly OwnerEvent[];
}

interface Dependencies {
  readonly connection?: Connection;
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
}

/** Takes a refusal in a log to its cause on the cluster, and to the edit in the source that ends it. */
export class Refusals {
  private readonly reviews: AccessReviews | undefined;
  private readonly accounts = new Store({
    load: async (namespace: string) => this.deps.connection && readAccounts(this.deps.connection, namespace),
    maxAgeMs: () => KEEP_ACCOUNTS_MS,
  });
  /** By the ids of their fixes. Their edits hold only for the files as they were, so a change to those drops them. */
  private offers = { revision: 0, byId: new Map<string, OfferedFix>() };

  constructor(private readonly deps: Dependencies) {
    this.reviews = deps.connection && new AccessReviews(deps.connection);
  }

  /**
   * Adds owner, state, cause, evidence and fixes to the refusals among the findings, and keeps their order. Refusals
   * that one fault in a binding causes become one finding. The fixes are for the files as they are now. Where the
   * cluster cannot be asked, a refusal stays unverified.
   */
  async explain<T extends Finding>(findings: readonly T[], log: LogContext): Promise<T[]> {
    const refused = findings.filter(({ code }) => code === 'rbac-forbidden' || code === 'finalizers-forbidden');
    const results = await Promise.all(
      refused.map(async (finding, index): Promise<ExplainedRefusal<T>> => {
        const refusal = index < MAX_REFUSALS ? refusalOf(finding, log.pod) : undefined;
        if (refusal) {
          const needs = await this.needsOf(finding, refusal, log);
          const outcomes = await Promise.all(needs.map(({ need, owner }) => this.outcomeOf(need, owner)));
          return { finding: explained(finding, refusal, outcomes), outcomes };
        }
        const why =
          index < MAX_REFUSALS
            ? 'The entry does not name a valid request'
            : `The log is over the limit of ${MAX_REFUSALS} different refusals`;
        return {
          finding: { ...finding, state: 'unverified', evidence: [`${why}, so this one was not followed up.`] },
          outcomes: [],
        };
      }),
    );
    const causes = oneForEachCause(results);
    const offers = offersFor(causes.map(({ finding: { id }, outcomes }) => ({ id, outcomes })));
    for (const offer of offers.flat()) this.currentOffers.set(offer.fix.id, offer);
    const byId = new Map(
      causes.map(({ finding }, at) => [finding.id, { ...finding, fixes: offers[at]?.map(({ fix }) => fix) }]),
    );
    const kept = findings.flatMap((finding) => (refused.includes(finding) ? (byId.get(finding.id) ?? []) : finding));
    return Promise.all(kept.map(async (one) => (one.code === 'unauthorized' ? this.explainLogin(one, log) : one)));
  }

  /** For a `finalizers-rule-missing` in a role that kubebuilder markers generate, the fix that edits those too. */
  async markerFixes(uri: string, finding: Finding): Promise<Fix[]> {
    if (finding.code !== 'finalizers-rule-missing') return [];
    const { workspace } = this.deps;
    const markers = await this.markers();
    const source = markers.length > 0 ? await readSourcePolicy(workspace) : [];
    const remedy = generatedRules(uri, finding, { source, markers });
    return remedy ? [fixOf(remedy, false, finding.id)] : [];
  }

  /** What `--fix` and `--grant VERB:RESOURCE` write, for findings that hold the fixes that `explain` gave them. */
  plan(findings: readonly Finding[], grants: readonly string[]): Promise<Plan> {
    const offers = findings.map(({ fixes = [] }) => fixes.flatMap(({ id }) => this.currentOffers.get(id) ?? []));
    return Promise.resolve(planOf(offers, grants));
  }

  private get currentOffers(): Map<string, OfferedFix> {
    const { revision } = this.deps.workspace;
    if (this.offers.revision !== revision) this.offers = { revision, byId: new Map() };
    return this.offers.byId;
  }

  private async markers(): Promise<MarkerRole[]> {
    return markerRolesOf(await this.deps.workspace.markers.installs());
  }

  private async explainLogin<T extends Finding>(finding: T, { pod }: LogContext): Promise<T> {
    const { connection, workspace } = this.deps;
    if (!connection) return finding;
    const account = pod
      ? { namespace: pod.namespace, name: pod.serviceAccount }
      : soleAccount(await readSourcePolicy(workspace));
    if (!account || !isMissing(account, await this.accountsIn([account.namespace]))) return finding;
    // A saved log may be anyone's. The workspace's account counts only if this cluster has bindings left for it.
    const policy = pod ? undefined : await this.policyOf({ account });
    const isMeant = pod !== undefined || (policy !== undefined && bindingsOf(policy, account).length > 0);
    return isMeant ? loginWithoutAccount(finding, account, await readRenderedPolicy(workspace)) : finding;
  }

  private async needsOf(
    finding: Finding,
    refusal: Refusal,
    { warnings = [] }: LogContext,
  ): Promise<{ need: NeededPermission; owner?: Owner }[]> {
    const { account, access } = refusal;
    if (access && finding.code === 'rbac-forbidden') {
      if (account || refusal.otherUser !== undefined) return [{ need: { ...refusal, access } }];
      const sole = soleAccount(await readRenderedPolicy(this.deps.workspace));
      return [{ need: { ...refusal, access, account: sole, accountAssumed: sole !== undefined } }];
    }
    const [kinds, source, policy] = await Promise.all([
      this.kinds(),
      readRenderedPolicy(this.deps.workspace),
      this.policyOf(refusal),
    ]);
    const rules =
      account && policy?.hidden.length ? await this.reviews?.rulesOf(account).catch(unknownIfExpected) : undefined;
    return finalizersNeeds(finding, refusal, { kinds, warnings, source, policy, rules });
  }

  private async outcomeOf(refused: NeededPermission, owner: Owner | undefined): Promise<PermissionStatus> {
    const { workspace } = this.deps;
    const { account } = refused;
    const { need, review } = account ? await this.reviewAll(refused, account) : { need: refused, review: undefined };
    if (need.otherUser !== undefined) return { need, owner, review };
    const isAllowed = typeof review === 'object' && review.allowed;
    const isGone =
      account &&
      !need.accountAssumed &&
      typeof review === 'object' &&
      isMissing(account, await this.accountsIn([account.namespace]));
    if (isAllowed && !isGone) return { need, owner, review };

    const [source, markers, policy] = await Promise.all([
      readRenderedPolicy(workspace),
      this.markers(),
      this.policyOf(need),
    ]);
    const accounts = await this.accountsIn(account ? namespacesAround(account, policy) : []);
    const analysis = isAllowed ? undefined : analyse(need, { source, markers, live: policy && { policy, accounts } });
    return {
      need,
      owner,
      review,
      policy,
      analysis: isGone ? withoutAccount(need, account, source, analysis) : analysis,
    };
  }

  /** Allowed only if all that the client needs is. */
  private async reviewAll(
    need: NeededPermission,
    account: Account,
  ): Promise<Pick<PermissionStatus, 'need' | 'review'>> {
    const live = need.client === 'leader-election' ? await this.policyOf(need) : undefined;
    const rules = live ? grantsOf(live, account).flatMap(({ role }) => role.rules) : [];
    const requests = requestsOf(need).filter((request) => !isCoveredByName(need, request, rules));
    const reviews = await Promise.all(requests.map((request) => this.review(request, account)));
    const isOpen = (review: PermissionStatus['review']): boolean => typeof review !== 'object' || !review.allowed;
    const open = reviews.findIndex(isOpen);
    if (typeof reviews[open] !== 'object') return { need, review: reviews[Math.max(open, 0)] };
    return { need: { ...need, lacking: requests.filter((_, at) => isOpen(reviews[at])) }, review: reviews[open] };
  }

  private async accountsIn(namespaces: readonly string[]): Promise<ListedAccounts> {
    const lists = await Promise.all(namespaces.map((one) => this.accounts.get(one).catch(unknownIfExpected)));
    return new Map(namespaces.map((namespace, at) => [namespace, lists[at]?.map(({ name }) => name)]));
  }

  private async review(access: Access, account: Account): Promise<PermissionStatus['review']> {
    try {
      const forbidden = `Not confirmed: you may neither send an access review for that scope nor impersonate ${describeAccount(account)}.`;
      return this.reviews && ((await this.reviews.review(account, access)) ?? forbidden);
    } catch (error) {
      assertExpected(error);
      return `The cluster could not be asked: ${error.message}`;
    }
  }

  private async policyOf({ account, namespace }: Refusal): Promise<ClusterPolicy | undefined> {
    const { connection } = this.deps;
    return (
      account && connection && readPolicy(connection, [account.namespace, namespace ?? '']).catch(unknownIfExpected)
    );
  }

  private async kinds(): Promise<readonly KnownKind[]> {
    const { catalog, workspace } = this.deps;
    const first = await catalog.ready();
    const { basis, kinds } = catalog.discovery ?? first;
    return basis.source === 'live' ? kinds : [...kinds, ...(await readSourceKinds(workspace))];
  }
}
