import type { V1SelfSubjectRulesReview, V1SubjectAccessReview } from '@kubernetes/client-node';
import { type Access, type Account, groupsOf, isUrl, type Rule, userOf } from '../../diagnostics/rbac/policy';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { unlessRefused } from '../errors';
import { RecentAnswers } from '../recent-answers';

const AUTHORIZATION = 'authorization.k8s.io/v1';
const KEEP_DENIED_MS = 2000;
const KEEP_ALLOWED_MS = 30_000;
const KEEP_MEANS_MS = 5 * 60_000;

export interface Review {
  readonly allowed: boolean;
  /** How it was asked, as in "a SubjectAccessReview". */
  readonly by: string;
  /** The authorizer's own complaint, such as a role that it could not find. */
  readonly remark?: string;
}

/** One way to put a question about another account. */
interface ReviewMethod {
  readonly kind: string;
  readonly namespace?: string;
  readonly as?: Account;
}

/** Asks what a ServiceAccount may do, by whichever means this user has. Nothing is stored on the cluster. */
export class AccessReviews {
  private readonly reviews = new RecentAnswers<Review | undefined>((review) =>
    review?.allowed ? KEEP_ALLOWED_MS : KEEP_DENIED_MS,
  );
  private readonly rules = new RecentAnswers<Rule[] | undefined>(() => KEEP_ALLOWED_MS);
  private readonly usable = new RecentAnswers<boolean>(() => KEEP_MEANS_MS);

  constructor(private readonly connection: Connection) {}

  /** Undefined if this user may not ask. Rejects if the cluster does not answer. */
  review(account: Account, access: Access): Promise<Review | undefined> {
    const { verb, group, namespace, name } = access;
    const [resource, subresource] = access.resource.split('/');
    const attributes = isUrl(access)
      ? { nonResourceAttributes: { verb, path: access.resource } }
      : { resourceAttributes: { verb, group, resource, subresource, namespace, name } };
    const spec = { ...attributes, user: userOf(account), groups: groupsOf(account) };
    const ways: ReviewMethod[] = [
      { kind: 'SubjectAccessReview' },
      ...(namespace ? [{ kind: 'LocalSubjectAccessReview', namespace }] : []),
      // The server gives an impersonated ServiceAccount its groups.
      { kind: 'SelfSubjectAccessReview', as: account },
    ];
    return this.reviews.get(JSON.stringify(spec), async () => {
      for (const means of ways) {
        const { status } = (await this.ask<V1SubjectAccessReview>(means, means.as ? attributes : spec)) ?? {};
        if (!status) continue;
        const by = `a ${means.kind}${means.as ? ' as that account' : ''}`;
        return {
          allowed: status.allowed,
          by,
          remark: status.allowed ? undefined : (status.evaluationError ?? status.reason),
        };
      }
      return undefined;
    });
  }

  /** All that the account may do in its own namespace. Undefined if this user may not impersonate it. */
  rulesOf(account: Account): Promise<Rule[] | undefined> {
    return this.rules.get(userOf(account), async () => {
      const means = { kind: 'SelfSubjectRulesReview', as: account };
      const review = await this.ask<V1SelfSubjectRulesReview>(means, { namespace: account.namespace });
      return review?.status?.resourceRules.slice();
    });
  }

  /** The first question by some means shows whether this user has it. Others wait for that, and then do not try in vain. */
  private async ask<T>({ kind, namespace, as }: ReviewMethod, spec: object): Promise<Wire<T> | undefined> {
    const send = (): Promise<Wire<T> | undefined> =>
      unlessRefused(
        this.connection.json<Wire<T>>(
          apiPath({ apiVersion: AUTHORIZATION, resource: `${kind.toLowerCase()}s`, namespace }),
          {
            method: 'POST',
            body: { apiVersion: AUTHORIZATION, kind, metadata: { namespace }, spec },
            headers: as && { 'Impersonate-User': userOf(as) },
          },
        ),
      );
    let first: Promise<Wire<T> | undefined> | undefined;
    const key = as ? userOf(as) : `${kind} ${namespace ?? ''}`;
    const usable = await this.usable.get(key, async () => (await (first = send())) !== undefined);
    return usable ? (first ?? send()) : undefined;
  }
}
