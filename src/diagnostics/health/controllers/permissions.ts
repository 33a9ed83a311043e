// What any controller must be allowed, whether or not its log has complained.
import type { Finding } from '../../../model/finding';
import { classifyMessage } from '../../logs/scan';
import { type Access, type Account, userOf } from '../../rbac/policy';
import type { Resource } from './resource';

/** One need is met by any of its requests. */
export type Need = readonly [Access, ...Access[]];

export function needsOf({ served: { group, resource, subresources }, namespace, name }: Resource): Need[] {
  const status = { group, resource: `${resource}/status`, namespace, name };
  const writes: Need = [
    { verb: 'update', ...status },
    { verb: 'patch', ...status },
  ];
  const reads = ['list', 'watch'].map((verb): Need => [{ verb, group, resource, namespace }]);
  return subresources.includes('status') ? [...reads, writes] : reads;
}

/** The finding that the log would give, had the controller logged the API server's answer to this request. */
export function refusalFor(account: Account, { verb, group, resource, namespace }: Access): Finding | undefined {
  const scope = namespace ? `in the namespace "${namespace}"` : 'at the cluster scope';
  const answer = `User "${userOf(account)}" cannot ${verb} resource "${resource}" in API group "${group}" ${scope}`;
  const finding = classifyMessage(verb === 'list' ? `Failed to watch: ${answer}` : answer);
  return finding && { ...finding, history: undefined };
}
