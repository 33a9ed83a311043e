import type { Connection } from '../../cluster/client/connection';
import { AccessReviews } from '../../cluster/objects/access-reviews';
import { readAccounts, readPolicy } from '../../cluster/objects/rbac';
import type { ClusterCatalog } from '../../cluster/targets/catalog';
import type { Account, ClusterPolicy } from '../../diagnostics/rbac/policy';
import { generatedRules } from '../../diagnostics/rbac/refusals/additions';
import { analyse } from '../../diagnostics/rbac/refusals/analysis';
import { explained, type PermissionStatus } from '../../diagnostics/rbac/refusals/explained';
import { type MarkerRole, markerRolesOf } from '../../diagnostics/rbac/refusals/markers';
import { finalizersNeeds } from '../../diagnostics/rbac/refusals/needs';
import { type OfferedFix, offersFor, type Plan, planOf } from '../../diagnostics/rbac/refusals/offers';
import type { KnownKind, Owner, WarningEvent } from '../../diagnostics/rbac/refusals/owners';
import {
  type NeededPermission,
  type Refusal,
  refusalOf,
  type RefusedPod,
} from '../../diagnostics/rbac/refusals/refusal';
import { fixOf } from '../../diagnostics/rbac/refusals/remedy';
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
  readonly warnings?: readonly WarningEvent[];
}

interface Dependencies {
  readonly connection?: Connection;
  readonly catalog: ClusterCatalog;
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
   * Adds owner, state, cause, evidence and fixes to the refusals among the findings, and keeps their order. The fixes
   * are for the files as they are now. Where the cluster cannot be asked, a refusal stays unverified.
   */
  async explain<T extends Finding>(findings: readonly T[], log: LogContext): Promise<T[]> {
    const refused = findings.filter(({ code }) => code === 'rbac-forbidden' || code === 'finalizers-forbidden');
    const results = await Promise.all(
      refused.map(async (finding, index): Promise<{ result: T; outcomes: PermissionStatus[] }> => {
        const refusal = index < MAX_REFUSALS ? refusalOf(finding, log.pod) : undefined;
        if (refusal) {
          const needs = await this.needsOf(finding, refusal, log);
          const outcomes = await Promise.all(needs.map(({ need, owner }) => this.outcomeOf(need, owner)));
          return { result: explained(finding, refusal, outcomes), outcomes };
        }
        const why =
          index < MAX_REFUSALS
            ? 'The entry does not name a valid request'
            : `The log is over the limit of ${MAX_REFUSALS} different refusals`;
        return {
          result: { ...finding, state: 'unverified', evidence: [`${why}, so this one was not followed up.`] },
          outcomes: [],
        };
      }),
    );
    const offers = offersFor(results.map(({ result: { id }, outcomes }) => ({ id, outcomes })));
    for (const offer of offers.flat()) this.currentOffers.set(offer.fix.id, offer);
    const byFinding = new Map(
      results.map(({ result }, i) => [refused[i], { ...result, fixes: offers[i]?.map(({ fix }) => fix) }]),
    );
    return findings.map((finding) => byFinding.get(finding) ?? finding);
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

  private async needsOf(
    finding: Finding,
    refusal: Refusal,
    { warnings = [] }: LogContext,
  ): Promise<{ need: NeededPermission; owner?: Owner }[]> {
    const { account, access } = refusal;
    if (access && finding.code === 'rbac-forbidden') return [{ need: { ...refusal, access } }];
    const [kinds, source, policy] = await Promise.all([
      this.kinds(),
      readRenderedPolicy(this.deps.workspace),
      this.policyOf(refusal),
    ]);
    const rules =
      account && policy?.hidden.length ? await this.reviews?.rulesOf(account).catch(unknownIfExpected) : undefined;
    return finalizersNeeds(finding, refusal, { kinds, warnings, source, policy, rules });
  }

  private async outcomeOf(need: NeededPermission, owner: Owner | undefined): Promise<PermissionStatus> {
    const { workspace } = this.deps;
    const { account } = need;
    const review = account && (await this.review(need, account));
    if (need.otherUser !== undefined || (typeof review === 'object' && review.allowed)) return { need, owner, review };

    const [source, markers, policy, accounts] = await Promise.all([
      readRenderedPolicy(workspace),
      this.markers(),
      this.policyOf(need),
      account && this.accounts.get(account.namespace).catch(unknownIfExpected),
    ]);
    return {
      need,
      owner,
      review,
      policy,
      analysis: analyse(need, { source, markers, live: policy && { policy, accounts } }),
    };
  }

  private async review({ access }: NeededPermission, account: Account): Promise<PermissionStatus['review']> {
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
