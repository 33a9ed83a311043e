// Which of the findings in a controller's log bear on one object, now.
import type { Code } from '../../../model/codes';
import type { Finding } from '../../../model/finding';
import { RETRIED } from '../../logs/outcome';
import { flatten } from '../symptoms';
import type { Resource } from './resource';

/** When the controller last did these things, by its logs. 0 for never. */
export interface Activity {
  readonly succeededAt: number;
  readonly mentionedAt: number;
  readonly workedAt: number;
}

/** The times in an object are rounded down to the second, and the entries of one pass lie as close together. */
const SECOND = 1000;
/** An informer or an elector that still fails says so again within this time. */
const REPEATS_MS = 5 * 60_000;
const STOPS_ALL = new Set<Code>([
  'apiserver-unreachable',
  'cache-sync-timeout',
  'leader-election-lost',
  'no-kubeconfig',
  'not-kubernetes',
  'scheme-not-registered',
  'tls-untrusted',
  'unauthorized',
]);
/** These stop a controller when they hit an informer. */
const STOPS_INFORMER = new Set<Code>(['kind-not-served', 'resource-not-served', 'webhook-unavailable']);
const INFORMER = /reflector|informer|fail\w{0,3} to (?:list|watch)|source\b|conversion webhook|before calling Start/i;

/** Of the findings that name the object, those that nothing has outlived. The latest comes first. */
export function currentErrors<T extends Finding>(findings: readonly T[], resource: Resource, activity: Activity): T[] {
  const errors = findings.filter(({ code, severity }) => severity !== 'info' || !RETRIED.includes(code));
  const isReplaced = (finding: T): boolean =>
    errors.some(
      (later) =>
        (later.history?.count ?? 0) > 1 &&
        (later.history?.firstSeen ?? 0) > lastSeenOf(finding) &&
        lastSeenOf(later) > lastSeenOf(finding) + SECOND,
    );
  const hasSeenChange = resource.isStatusCurrent || activity.mentionedAt >= resource.changedAt;
  return errors
    .filter((finding) => lastSeenOf(finding) >= activity.succeededAt && !isReplaced(finding))
    .sort((a, b) => lastSeenOf(b) - lastSeenOf(a))
    .flatMap((finding): T[] => {
      if (lastSeenOf(finding) >= resource.changedAt) {
        // What is routine in a log as a whole is a lead when it is the last word on an object that is not healthy.
        const isRoutine = finding.severity === 'info' && finding.state !== 'resolved';
        return [isRoutine ? { ...finding, severity: 'warning' } : finding];
      }
      if (hasSeenChange) return [];
      const evidence = [...(finding.evidence ?? []), `It was logged before the ${resource.kind} last changed.`];
      return [{ ...finding, evidence, severity: finding.state === 'active' ? finding.severity : 'info' }];
    });
}

/** Of the findings that name no object, those that keep the controller from working. */
export function blockingErrors<T extends Finding>(
  findings: readonly T[],
  resource: Resource,
  activity: Activity,
  now: number,
): T[] {
  return findings
    .filter((finding) => mayBlock(finding, resource))
    .flatMap((finding): T[] => {
      const lastSeen = lastSeenOf(finding);
      const hasWorkedSince = Math.max(activity.workedAt, resource.statusAt ?? 0) > lastSeen;
      const isStale = finding.state !== 'resolved' && now - lastSeen > REPEATS_MS && resource.isStatusCurrent;
      if (finding.state !== 'active' && (hasWorkedSince || isStale)) return [];
      // A controller that got to this object all the same can do without whatever else it fails to watch.
      const reachedAt = Math.max(activity.mentionedAt, resource.isStatusCurrent ? (resource.statusAt ?? 0) : 0);
      const isBypassed = reachedAt > (finding.history?.firstSeen ?? Infinity) && !isAboutKind(finding, resource);
      return [isBypassed && finding.severity === 'error' ? { ...finding, severity: 'warning' } : finding];
    });
}

/** Whether it is a refusal of the resource's own kind, or of that kind's status. */
export function isAboutKind({ code, facts = {} }: Finding, { served }: Resource): boolean {
  return code === 'rbac-forbidden' && facts.group === served.group && facts.resource?.split('/')[0] === served.resource;
}

/** Whether an error of this sort can stop a controller from getting to the object. */
export function mayBlock(finding: Finding, resource: Resource): boolean {
  return flatten([finding]).some((each) => blocks(each, resource));
}

function blocks(finding: Finding, resource: Resource): boolean {
  const { code, facts = {}, history } = finding;
  if (code !== 'rbac-forbidden') {
    return STOPS_ALL.has(code) || (STOPS_INFORMER.has(code) && INFORMER.test(history?.sample ?? ''));
  }
  if (facts.informer || facts.resource === 'leases') return true;
  const isHere = facts.namespace === undefined || facts.namespace === resource.namespace;
  const isForAll = facts.verb === 'list' || facts.verb === 'watch';
  return isHere && (isForAll || (isAboutKind(finding, resource) && (facts.name ?? resource.name) === resource.name));
}

function lastSeenOf(finding: Finding): number {
  return Math.max(...flatten([finding]).map(({ history }) => history?.lastSeen ?? 0));
}
