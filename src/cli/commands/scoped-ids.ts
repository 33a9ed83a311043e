import type { Finding } from '../../model/finding';
import { idOf } from '../../model/id';

/**
 * A finding's id is unique only within its log or pod, so a report of several adds their name as `scope`. A fix keeps
 * its id, by which it is looked up.
 */
export function withScopedIds<T extends Finding>(scope: string, findings: readonly T[]): T[] {
  return findings.map((finding) => ({
    ...finding,
    id: idOf(scope, finding.id),
    ...(finding.symptoms && { symptoms: withScopedIds(scope, finding.symptoms) }),
  }));
}
