import { type Finding, worstFirst } from '../../../model/finding';
import { mergeFindings } from '../../logs/merge';
import { classifyMessage } from '../../logs/scan';
import { confirmation, withConfirmation } from '../confirmation';
import { flatten } from '../symptoms';
import { objectKey, objectOf, type Pod } from './pod';
import { notReady } from './readiness';
import { hasRecovered, statusFindings } from './status-findings';
import type { WarningEvent } from './warning-event';

interface LogFinding extends Finding {
  readonly log?: { readonly container: string; readonly previous: boolean };
}

interface MergedFinding extends Finding {
  readonly idInLog?: string;
}

/** Events with these reasons are left out: the pod's status says the same, and stops saying it when it is over. */
const IN_STATUS = new Set(['BackOff', 'Failed', 'FailedScheduling', 'InspectFailed', 'ErrImageNeverPull']);
/** These errors end the process, so a container that has since run for a while no longer has them. */
const FATAL = new Set<string>(['panic', 'leader-election-lost', 'cache-sync-timeout', 'scheme-not-registered']);
/** These keep a client from filling its cache, and it reports ready only once that is full. */
const BLOCKS_SYNC = new Set<string>(['apiserver-unreachable', 'tls-untrusted', 'unauthorized', 'cache-sync-timeout']);

/** One finding for each cause in a pod's logs and events, each with its own id. `logs` has the current runs first. */
export function reportedFindings(pod: Pod, logs: readonly LogFinding[], warnings: readonly WarningEvent[]): Finding[] {
  const logged = new Set(flatten(logs).map(({ id }) => id));
  // An operator logs a failure and records it as an event too: counting both would double it.
  const fromEvents = warnings.flatMap((each) => warningFinding(pod, each) ?? []).filter(({ id }) => !logged.has(id));
  // A notice without a history, such as that of an overlong line, is the same in every log, and merging keeps each.
  const once = logs.filter(({ id, history }, index) => history ?? logs.findIndex((each) => each.id === id) === index);
  return restoreIdsInLog(mergeFindings([...once.map(noteIdInLog), ...fromEvents]));
}

/**
 * Merging can give a finding the id of an event, or of an entry in another log, that names its subject. The editor
 * looks a finding up in its log by id, so it has to get back the id that it has there.
 */
function noteIdInLog(finding: Finding): MergedFinding {
  return { ...finding, idInLog: finding.id, symptoms: finding.symptoms?.map(noteIdInLog) };
}

/** An id that another finding still has is not restored, since ids must stay distinct. */
function restoreIdsInLog(merged: readonly MergedFinding[]): Finding[] {
  const taken = new Set(flatten(merged).map(({ id }) => id));
  const restore = ({ idInLog, ...finding }: MergedFinding): Finding => {
    const id = idInLog && !taken.has(idInLog) ? idInLog : finding.id;
    taken.add(id);
    return { ...finding, id, symptoms: finding.symptoms?.map(restore) };
  };
  return merged.map(restore);
}

/** Adds the findings of the pod's status. A crash becomes a symptom of its cause, where the log shows one. */
export function withStatus(
  pod: Pod,
  reported: readonly LogFinding[],
  warnings: readonly WarningEvent[],
  now: number,
): Finding[] {
  const findings = reported.map((finding) => withRecovery(pod, finding, now));
  for (const found of statusFindings(pod, now)) {
    const finding = withPullError(pod, found, warnings);
    const cause = causeOf(pod, finding, findings);
    if (!cause) findings.push(finding);
    else {
      const severity = worstFirst(finding, cause) < 0 ? finding.severity : cause.severity;
      findings[findings.indexOf(cause)] = { ...cause, severity, symptoms: [...(cause.symptoms ?? []), finding] };
    }
  }
  return withUnreadiness(findings, notReady(pod, now))
    .map((finding) => withObject(pod, finding))
    .sort(worstFirst);
}

/** The probe's own event says more than the status does, and either goes below a logged error that explains it. */
function withUnreadiness(findings: readonly LogFinding[], unready: Finding | undefined): readonly Finding[] {
  if (!unready) return findings;
  const container = unready.facts?.container;
  const event = findings.find(
    ({ code, facts, log }) => container && code === 'probe-failed' && !log && facts?.probe !== 'liveness',
  );
  const evidence = [...(unready.evidence ?? []), ...(event?.evidence ?? [])];
  const finding: Finding = event ? { ...event, severity: 'error', state: 'active', evidence } : unready;
  const others = findings.filter((each) => each !== event);
  const cause = others.find(
    ({ code, facts, log, state }) =>
      log?.previous === false &&
      log.container === container &&
      state !== 'resolved' &&
      (BLOCKS_SYNC.has(code) || (code === 'rbac-forbidden' && ['list', 'watch'].includes(facts?.verb ?? ''))),
  );
  if (!cause) return [...others, finding];
  return others.map((each) =>
    each === cause ? { ...cause, severity: 'error', symptoms: [...(cause.symptoms ?? []), finding] } : each,
  );
}

function warningFinding(pod: Pod, warning: WarningEvent): Finding | undefined {
  const { involved, reason, message, count, firstSeen, lastSeen } = warning;
  const isOwn = isAbout(pod, warning);
  if (isOwn && IN_STATUS.has(reason)) return undefined;
  const found = classifyMessage(message, { count, firstSeen, lastSeen });
  if (!found) return undefined;
  const finding = { ...found, range: undefined, evidence: [`Warning event ${reason} on ${objectKey(involved)}.`] };
  if (isOwn && pod.phase !== 'Running') return { ...finding, severity: 'error', state: 'active' };
  // Probes and mounts fail while a pod starts, and an event outlives its cause by an hour.
  if (isOwn && pod.ready) return withConfirmation(finding, confirmation('resolved', 'The pod is Ready now.'));
  return finding;
}

function isAbout(pod: Pod, { involved }: WarningEvent): boolean {
  return objectKey(involved) === objectKey(objectOf(pod));
}

/** The status says only ImagePullBackOff. The registry's answer is in an event. */
function withPullError(pod: Pod, finding: Finding, warnings: readonly WarningEvent[]): Finding {
  const image = finding.facts?.image;
  const event = warnings.find(
    (each) => image && isAbout(pod, each) && each.message.startsWith(`Failed to pull image "${image}"`),
  );
  const history = event && classifyMessage(event.message, event)?.history;
  if (!history) return finding;
  const evidence = [...(finding.evidence ?? []), history.sample];
  return { ...finding, evidence, history };
}

function withRecovery(pod: Pod, finding: LogFinding, now: number): LogFinding {
  const container = finding.log?.previous && pod.containers.find(({ name }) => name === finding.log?.container);
  if (!container || !hasRecovered(container, now) || finding.state !== 'unverified') return finding;
  const isFatal = flatten([finding]).some(({ code }) => FATAL.has(code));
  const recover = <T extends Finding>(each: T): T => ({
    ...withConfirmation(each, confirmation('resolved', 'The container has been fine since its restart.')),
    symptoms: each.symptoms?.map(recover),
  });
  return isFatal ? recover(finding) : finding;
}

/** The logged error that best explains a crash. A container that ran out of memory logs no cause. */
function causeOf(pod: Pod, { code, facts, state }: Finding, findings: readonly LogFinding[]): LogFinding | undefined {
  const container = pod.containers.find(({ name }) => name === facts?.container);
  const exit = container?.exit ?? container?.lastExit;
  if (code !== 'crash-loop' || !container || facts?.reason === 'OOMKilled') return undefined;
  if (container.waiting && container.waiting.reason !== 'CrashLoopBackOff') return undefined;
  // The status rounds the time of an exit down to the second.
  const precedesExit = ({ log, history }: LogFinding): boolean =>
    log?.previous === true || !container.running || (history?.firstSeen ?? Infinity) < (exit?.at ?? 0) + 1000;
  const lastSeen = (finding: Finding): number =>
    Math.max(...flatten([finding]).map((each) => each.history?.lastSeen ?? 0));
  const isNamed = (finding: Finding): number => Number(finding.code !== 'other-error');
  return findings
    .filter((each) => each.log?.container === container.name && precedesExit(each))
    .filter((each) => (state === 'resolved' ? each.state === 'resolved' : each.severity !== 'info'))
    .toSorted((a, b) => worstFirst(a, b) || isNamed(b) - isNamed(a) || lastSeen(b) - lastSeen(a))[0];
}

function withObject(pod: Pod, finding: Finding): Finding {
  return { ...finding, object: objectOf(pod), symptoms: finding.symptoms?.map((symptom) => withObject(pod, symptom)) };
}
