import type { V1SelfSubjectReview } from '@kubernetes/client-node';
import { apiPath, type Connection } from '../../cluster/client/connection';
import { ApiError, unlessRefused } from '../../cluster/errors';
import { excerpt, someOf } from '../../diagnostics/connection/problem';
import type { Wire } from '../../model/wire';

/** Kubernetes 1.28 and later serve the first, and 1.27 the second. */
const REVIEW_VERSIONS = ['authentication.k8s.io/v1', 'authentication.k8s.io/v1beta1'];

/** A sentence on who the server takes this user for, if that can be told. */
export async function describeIdentity(connection: Connection, signal: AbortSignal): Promise<string | undefined> {
  for (const apiVersion of REVIEW_VERSIONS) {
    const review = await unlessRefused(
      connection.json<Wire<V1SelfSubjectReview>>(apiPath({ apiVersion, resource: 'selfsubjectreviews' }), {
        method: 'POST',
        body: { apiVersion, kind: 'SelfSubjectReview' },
        shape: { 'status?': { 'userInfo?': { 'groups?': ['string'] } } },
        signal,
      }),
    );
    const { username, groups = [] } = review?.status?.userInfo ?? {};
    if (username) return `You are ${username}${groups.length ? `, in ${someOf(groups)}` : ''}.`;
  }
  const refused = await nameInRefusal(connection, signal);
  if (refused) return `You are ${refused}.`;
  const subject = (await connection.describeLogin()).find((credential) => credential.subject)?.subject;
  const claimed = connection.settings.user.impersonateUser ?? subject;
  return claimed ? `The server accepts the login, which is made out to ${excerpt(claimed)}.` : undefined;
}

/** An older server names the user only in a 403. This provokes one: only administrators may ask for an unknown path. */
async function nameInRefusal(connection: Connection, signal: AbortSignal): Promise<string | undefined> {
  try {
    await connection.request('/kube-triage/who-am-i', { signal });
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return /User "([^"]+)" cannot/.exec(error.message)?.[1];
  }
}
