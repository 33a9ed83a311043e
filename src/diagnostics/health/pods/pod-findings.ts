import { type Finding, worstFirst } from '../../../model/finding';
import { mergeFindings } from '../../logs/merge';
import { classifyMessage } from '../../logs/scan';
import { confirmation, flatten, keyOf, withConfirmation } from '../confirmation';
import { objectKey, objectOf, type Pod } from './pod';
import { hasRecovered, statusFindings } from './status-findings';
import type { WarningEvent } from './warning-event';

interface LogFinding extends Finding {
  readonly log?: { readonly container: string; readonly previous: boolean };
}

/** The kubelet's and the scheduler's reasons for what the pod's status says better, and for only as long as it holds. */
const IN_STATUS = new Set(['BackOff', 'Failed', 'FailedScheduling', 'InspectFailed', 'ErrImageNeverPull']);
/** These end a process, so one that has run for a while since has got over them. */
const FATAL = new Set<string>(['panic', 'leader-election-lost', 'cache-sync-timeout', 'scheme-not-registered']);

/** One finding for each cause in a pod's logs and events. `logs` has the current runs first. */
export function reportedFindings<T extends Finding>(
  pod: Pod,
  logs: readonly T[],
  warnings: readonly WarningEvent[],
): (T | Finding)[] {
  const logged = new Set(flatten(logs).map(keyOf));
  // An operator logs a failure and records it as an event too: counting both would double it.
  const fromEvents = warnings
    .flatMap((each) => warningFinding(pod, each) ?? [])
    .filter((each) => !logged.has(keyOf(each)));
  return mergeFindings([...logs, ...fromEvents]);
}

/** Adds what the pod's status says to findings that were confirmed: each crash goes below its cause, where that was logged. */
export function withStatus(
  pod: Pod,
  reported: readonly LogFinding[],
  warnings: readonly WarningEvent[],
  now: number,
): Finding[] {
  const findings = reported.map((finding) => withRecovery(pod, finding, now));
  for (const found of statusFindings(pod, now)) {
    const finding = withKubeletWords(pod, found, warnings);
    const cause = causeOf(pod, finding, findings);
    if (!cause) findings.push(finding);
    else {
      const severity = worstFirst(finding, cause) < 0 ? finding.severity : cause.severity;
      findings[findings.indexOf(cause)] = { ...cause, severity, symptoms: [...(cause.symptoms ?? []), finding] };
    }
  }
  return findings.map((finding) => about(pod, finding)).sort(worstFirst);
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

/** During a back-off the status only says so, and the registry's answer is in an event. */
function withKubeletWords(pod: Pod, finding: Finding, warnings: readonly WarningEvent[]): Finding {
  const image = finding.facts?.image;
  const event = warnings.find(
    (each) => image && isAbout(pod, each) && each.message.startsWith(`Failed to pull image "${image}"`),
  );
  const history = event && classifyMessage(event.message, event)?.history;
  if (!history) return finding;
  const evidence = [...(finding.evidence ?? []), history.sample];
  return { ...finding, evidence, history: { ...history, key: keyOf(finding) } };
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

/** The last error that the container logged before it exited. A kill for memory has none. */
function causeOf(pod: Pod, { code, facts, state }: Finding, findings: readonly LogFinding[]): LogFinding | undefined {
  const container = pod.containers.find(({ name }) => name === facts?.container);
  const exit = container?.exit ?? container?.lastExit;
  if (code !== 'crash-loop' || !container || facts?.reason === 'OOMKilled') return undefined;
  if (container.waiting && container.waiting.reason !== 'CrashLoopBackOff') return undefined;
  // An exit's time is cut to the second.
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

function about(pod: Pod, finding: Finding): Finding {
  return { ...finding, object: objectOf(pod), symptoms: finding.symptoms?.map((symptom) => about(pod, symptom)) };
}
