import type {
  V1SelfSubjectAccessReviewSpec,
  V1SubjectAccessReview,
  V1SubjectRulesReviewStatus,
} from '@kubernetes/client-node';
import { type Access, type Account, groupsOf, isUrl, type Rule, userOf } from '../../diagnostics/rbac/policy';
import { Store } from '../../model/store';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { unlessRefused } from '../errors';

const AUTHORIZATION = 'authorization.k8s.io/v1';
const KEEP_DENIED_MS = 2000;
const KEEP_ALLOWED_MS = 30_000;
const KEEP_METHOD_MS = 5 * 60_000;

type Attributes = Wire<V1SelfSubjectAccessReviewSpec>;

export interface Review {
  readonly allowed: boolean;
  /** How it was asked, as in "a SubjectAccessReview". */
  readonly by: string;
  /** The authorizer's own complaint, such as a role that it could not find. */
  readonly remark?: string;
}

/** One way to ask what another account may do. Which ways work depends on this user's own roles. */
interface ReviewMethod {
  readonly kind: string;
  readonly namespace?: string;
  /** The account to impersonate. */
  readonly as?: Account;
}

interface ReviewRequest extends ReviewMethod {
  readonly spec: object;
}

/** Asks what a ServiceAccount may do, by whichever method this user is allowed. Nothing is stored on the cluster. */
export class AccessReviews {
  private readonly reviews = new Store({
    load: ([account, attributes]: [Account, Attributes]) => this.tryEachMethod(account, attributes),
    idOf: ([account, attributes]) => JSON.stringify([userOf(account), attributes]),
    maxAgeMs: (review) => (review?.allowed ? KEEP_ALLOWED_MS : KEEP_DENIED_MS),
  });
  private readonly rules = new Store({
    load: (account: Account) => this.readRules(account),
    idOf: userOf,
    maxAgeMs: () => KEEP_ALLOWED_MS,
  });
  /** The first request by each method. Its answer shows whether this user may use that method. */
  private readonly firstRequests = new Store({
    load: async (request: ReviewRequest) => ({ request, answer: await this.send(request) }),
    idOf: ({ kind, namespace, as }) => (as ? userOf(as) : `${kind} ${namespace ?? ''}`),
    maxAgeMs: () => KEEP_METHOD_MS,
  });

  constructor(private readonly connection: Connection) {}

  /** Undefined if this user may not ask. Rejects if the cluster does not answer. */
  review(account: Account, access: Access): Promise<Review | undefined> {
    const { verb, group, namespace, name } = access;
    const [resource, subresource] = access.resource.split('/');
    const attributes = isUrl(access)
      ? { nonResourceAttributes: { verb, path: access.resource } }
      : { resourceAttributes: { verb, group, resource, subresource, namespace, name } };
    return this.reviews.get([account, attributes]);
  }

  /** All that the account may do in its own namespace. Undefined if this user may not impersonate it. */
  rulesOf(account: Account): Promise<Rule[] | undefined> {
    return this.rules.get(account);
  }

  private async tryEachMethod(account: Account, attributes: Attributes): Promise<Review | undefined> {
    const namespace = attributes.resourceAttributes?.namespace;
    const methods: ReviewMethod[] = [
      { kind: 'SubjectAccessReview' },
      ...(namespace ? [{ kind: 'LocalSubjectAccessReview', namespace }] : []),
      { kind: 'SelfSubjectAccessReview', as: account },
    ];
    for (const method of methods) {
      // The server itself gives an impersonated ServiceAccount its groups.
      const spec = method.as ? attributes : { ...attributes, user: userOf(account), groups: groupsOf(account) };
      const { status } = (await this.ask<V1SubjectAccessReview>({ ...method, spec })) ?? {};
      if (!status) continue;
      return {
        allowed: status.allowed,
        by: `a ${method.kind}${method.as ? ' as that account' : ''}`,
        remark: status.allowed ? undefined : (status.evaluationError ?? status.reason),
      };
    }
    return undefined;
  }

  private async readRules(account: Account): Promise<Rule[] | undefined> {
    const request = { kind: 'SelfSubjectRulesReview', as: account, spec: { namespace: account.namespace } };
    // An account without rules gets null for them, whatever the client library's type says.
    const review = await this.ask<{ status?: Partial<V1SubjectRulesReviewStatus> }>(request);
    return review?.status && [...(review.status.resourceRules ?? [])];
  }

  /** Waits for the first request by the same method, and sends nothing if that one was refused. */
  private async ask<T>(request: ReviewRequest): Promise<Wire<T> | undefined> {
    const first = await this.firstRequests.get(request);
    const answer = first.answer && first.request !== request ? await this.send(request) : first.answer;
    return answer as Wire<T> | undefined;
  }

  private send({ kind, namespace, as, spec }: ReviewRequest): Promise<object | undefined> {
    const path = apiPath({ apiVersion: AUTHORIZATION, resource: `${kind.toLowerCase()}s`, namespace });
    const body = { apiVersion: AUTHORIZATION, kind, metadata: { namespace }, spec };
    const headers = as && { 'Impersonate-User': userOf(as) };
    return unlessRefused(this.connection.json<object>(path, { method: 'POST', body, headers }));
  }
}
