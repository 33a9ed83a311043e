// From all that a pod's status, events and logs say to the one cause of its trouble.
import { type Finding, worstFirst } from '../../../model/finding';
import { idOf } from '../../../model/id';
import type { JsonObject } from '../../../model/target/json';
import { type Pod, podOf } from '../pods/pod';
import { flatten } from '../symptoms';
import { objectsAt, textAt, valueAt } from './fields';
import { knownCause, liveFinding } from './live-finding';
import { isTrouble, withSymptoms } from './trail';

interface ScannedFinding extends Finding {
  readonly log?: { readonly container: string };
}

/** Errors in the log of a pod that is not Ready, beside the one that is taken for the cause. */
const MORE_FROM_LOG = 1;
/** A log that fails to reach one of these explains a failing probe. An error of no known class may be anything. */
const NO_CAUSE: readonly string[] = ['other-error', 'probe-failed'];

/** The Deployment behind a ReplicaSet's pod, another owner, or else the pod. */
export function workloadOf({ owner, labels, namespace, name }: Pod): { kind: string; namespace: string; name: string } {
  const suffix = `-${labels['pod-template-hash'] ?? ''}`;
  if (owner?.kind === 'ReplicaSet' && owner.name.endsWith(suffix)) {
    return { kind: 'Deployment', namespace, name: owner.name.slice(0, -suffix.length) };
  }
  return { kind: owner?.kind ?? 'Pod', namespace, name: owner?.name ?? name };
}

/** `scanned` are the findings of the pod's status, events and logs, as the operators view has them. */
export function podCauses(object: JsonObject, scanned: readonly ScannedFinding[]): Finding[] {
  const pod = podOf(object);
  const current = scanned.filter(isTrouble);
  const isIdle = ({ log, symptoms = [] }: ScannedFinding): boolean =>
    log !== undefined && !flatten(symptoms).some(({ code }) => code === 'crash-loop' || code === 'probe-failed');
  const logged = current.filter(isIdle);
  const faults = current.filter((finding) => !isIdle(finding)).map((finding) => sharpened(object, pod, finding));
  const eviction = pod.phase === 'Failed' ? knownCause(object, textAt(object, 'status', 'message') ?? '') : undefined;
  const causes = eviction ? [withSymptoms(eviction, faults)] : withProbes(faults, logged);
  return causes.map((finding) => shared(object, pod, finding)).sort(worstFirst);
}

/** A probe that restarts the container causes its crashes. One that only fails may follow from what the log says. */
function withProbes(faults: readonly ScannedFinding[], logged: readonly ScannedFinding[]): Finding[] {
  const probes = faults.filter(({ code }) => code === 'probe-failed');
  const others = faults.filter((finding) => !probes.includes(finding));
  const killer = probes.find(({ facts }) => facts?.probe === 'liveness' || facts?.probe === 'startup');
  // What a program logs while the kubelet stops it is no cause.
  const wasKilled = (finding: Finding): boolean =>
    finding.code === 'crash-loop' || (finding.code === 'other-error' && flatten([finding]).some(isBySignal));
  const crashes = killer ? others.filter(wasKilled) : [];
  const [first, ...rest] = others.filter((finding) => !crashes.includes(finding));
  // Probes fail too while a container is down.
  if (first) return [withSymptoms(first, probes), ...rest, ...crashes];
  const [probe, ...moreProbes] = killer ? [killer, ...probes.filter((other) => other !== killer)] : probes;
  const effect = probe && withSymptoms({ ...probe, severity: 'error', state: 'active' }, [...crashes, ...moreProbes]);
  const cause = logged.find(({ code, severity }) => severity === 'error' && !NO_CAUSE.includes(code));
  const root = cause ? withSymptoms(cause, effect ? [effect] : []) : effect;
  if (!root) return logged.slice(0, MORE_FROM_LOG);
  const beside = logged.filter((finding) => finding !== cause && !NO_CAUSE.includes(finding.code));
  const unclassed = cause ? undefined : logged.find(({ code }) => code === 'other-error');
  const aside = unclassed ? [`Its log has an error that may be unrelated: ${unclassed.message}`] : [];
  return [{ ...root, evidence: [...(root.evidence ?? []), ...aside] }, ...beside.slice(0, MORE_FROM_LOG)];
}

function isBySignal({ code, message }: Finding): boolean {
  return code === 'crash-loop' && /exit code (?:137|143)\b/.test(message);
}

/** The status has one word for every container that does not run. Its message tells them apart. */
function sharpened(object: JsonObject, pod: Pod, finding: ScannedFinding): ScannedFinding {
  const { code, facts: { container: name, reason } = {} } = finding;
  const container = pod.containers.find((each) => each.name === name);
  if (code === 'unschedulable') {
    const known = knownCause(object, pod.unschedulable ?? '');
    return known ? { ...known, severity: 'error' } : finding;
  }
  if (code !== 'crash-loop' || !container)
    return { ...finding, symptoms: finding.symptoms?.map((one) => asExit(pod, one)) };
  const crash = asExit(pod, finding);
  if (reason === 'OOMKilled') return outOfMemory(object, container.name, crash);
  const status = named(object, 'status', ['containerStatuses', 'initContainerStatuses'], container.name);
  const isSetUp = container.waiting === undefined || container.waiting.reason === 'CrashLoopBackOff';
  const said = isSetUp
    ? (textAt(status, 'state', 'terminated', 'message') ?? textAt(status, 'lastState', 'terminated', 'message'))
    : container.waiting.message;
  // The kubelet's own words are a Warning event's, where they start with "Error:".
  const known = said ? knownCause(object, `Error: ${said}`) : undefined;
  if (!known) return isSetUp ? crash : { ...crash, code: 'start-failed' };
  const cause = { ...known, severity: finding.severity, facts: { ...known.facts, container: container.name } };
  return isSetUp ? withSymptoms(cause, [crash]) : { ...cause, evidence: finding.evidence };
}

/** A pod that is never restarted has failed once, and does not keep crashing. */
function asExit<T extends Finding>(pod: Pod, finding: T): T {
  const container = pod.containers.find(({ name }) => name === finding.facts?.container);
  if (finding.code !== 'crash-loop' || pod.phase !== 'Failed' || !container?.exit) return finding;
  const message = `Container ${container.name} exited with code ${container.exit.code}.`;
  const explanation = {
    meaning: 'The program gave up, and the pod is not restarted.',
    cause: 'Its input or its settings are wrong, or something that it needs did not answer.',
    nextStep: "Read the end of the container's log.",
  };
  return { ...finding, title: `${container.name} failed`, message, explanation, evidence: undefined };
}

function outOfMemory(object: JsonObject, name: string, crash: Finding): Finding {
  const limit = valueAt(named(object, 'spec', ['containers', 'initContainers'], name), 'resources', 'limits', 'memory');
  const hasLimit = typeof limit === 'string';
  const when = hasLimit ? `at its memory limit of ${limit}` : 'when its node ran out of memory';
  return {
    id: idOf('oom-killed', name),
    code: 'oom-killed',
    severity: crash.severity,
    state: crash.state,
    title: `${name} ran out of memory`,
    message: `Container ${name} was killed ${when}.`,
    facts: { container: name, limit: hasLimit ? limit : undefined },
    explanation: {
      meaning: 'The kernel kills a container without warning, so its log shows no cause.',
      cause: 'It needs more memory than it is given, or it leaks.',
      nextStep: `Raise resources.${hasLimit ? 'limits' : 'requests'}.memory, or find what grows.`,
    },
    symptoms: [{ ...crash, explanation: undefined }],
  };
}

function named(object: JsonObject, part: string, lists: readonly string[], name: string): JsonObject | undefined {
  return lists.flatMap((list) => objectsAt(object, part, list)).find((each) => each.name === name);
}

/** Gives the same fault the same id in every replica, and another in another workload. */
function shared<T extends Finding>(object: JsonObject, pod: Pod, finding: T): T {
  const placed = liveFinding(object, finding);
  const key = finding.history?.key ?? finding.facts?.container ?? '';
  return {
    ...finding,
    ...placed,
    id:
      finding.code === 'reference-missing' && finding.facts?.name
        ? placed.id
        : idOf(workloadOf(pod), finding.code, key),
    symptoms: finding.symptoms?.map((symptom) => shared(object, pod, symptom)),
  };
}
