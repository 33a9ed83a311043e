import type { Finding } from '../../../model/finding';
import { idOf } from '../../../model/id';
import { resolved } from '../../logs/describe';
import { plural } from '../../text/plural';
import { maskSecrets } from '../../text/secrets';
import type { Container, Exit, Pod } from './pod';

/** The kubelet forgets a container's crashes once it has run for this long. */
const STEADY_MS = 10 * 60_000;
const PULL_FAILURES = /^(?:ErrImage|ImagePull|ImageInspect|InvalidImageName|RegistryUnavailable|SignatureValidation)/;
const START_FAILURES = /^(?:CreateContainer|RunContainer|PreStartHook|PostStartHook|PreCreateHook)/;

/** Why a pod cannot run, by its status. */
export function statusFindings(pod: Pod, now: number): Finding[] {
  const findings = pod.containers.map((each) => cannotPull(each) ?? cannotStart(each) ?? crashes(each, now));
  return [unschedulable(pod), ...findings].filter((finding) => finding !== undefined);
}

/** Whether it has run long enough for the cause of its last exit to be over. */
export function hasRecovered({ running, exit }: Container, now: number): boolean {
  return exit?.code === 0 || now - (running?.since ?? now) >= STEADY_MS;
}

function unschedulable({ unschedulable: text }: Pod): Finding | undefined {
  if (text === undefined) return undefined;
  return {
    code: 'unschedulable',
    title: 'No node takes the pod',
    message: `No node takes this pod. ${text}`.trim(),
    explanation: {
      meaning: 'The scheduler found no node that fits the pod, so none of its containers has started.',
      cause: 'Its requests, node selector, affinity or volumes fit no node, or it does not tolerate their taints.',
      nextStep: 'Change what the scheduler names in the pod template, or add a node that fits.',
    },
    ...active('unschedulable', `The pod is Pending. ${text}`),
  };
}

function cannotPull({ name, image = '', waiting }: Container): Finding | undefined {
  if (!waiting || !PULL_FAILURES.test(waiting.reason)) return undefined;
  return {
    code: 'image-pull',
    title: 'Cannot pull an image',
    message: `Container ${name} cannot start, because its image ${image} cannot be pulled.`,
    facts: { container: name, image },
    explanation: {
      meaning: 'The node could not get the image, so the container has not started.',
      cause: 'The name or tag is wrong, the registry wants a login, or the node cannot reach it.',
      nextStep: "Check the image's name and tag, then the pod's imagePullSecrets.",
    },
    ...active(`image-pull ${name}`, `The kubelet reports ${waiting.reason}. ${waiting.message ?? ''}`),
  };
}

function cannotStart({ name, waiting }: Container): Finding | undefined {
  if (!waiting || !START_FAILURES.test(waiting.reason)) return undefined;
  return {
    code: 'crash-loop',
    title: `${name} cannot start`,
    message: `Container ${name} cannot be started: ${maskSecrets(waiting.message ?? waiting.reason)}`,
    facts: { container: name, reason: waiting.reason },
    explanation: {
      meaning: 'The kubelet could not set the container up, so its program has not run.',
      cause:
        'The pod names a Secret, a ConfigMap, a key or a command that is not there, or a user that is not allowed.',
      nextStep: 'Create what the kubelet names, or correct the pod template.',
    },
    ...active(`crash-loop ${name}`, `The kubelet reports ${waiting.reason}. ${waiting.message ?? ''}`),
  };
}

function crashes(container: Container, now: number): Finding | undefined {
  const { name, restarts, waiting } = container;
  const exit = container.exit ?? container.lastExit;
  const backingOff = waiting?.reason === 'CrashLoopBackOff';
  if (!backingOff && !exit?.code) return undefined;

  const outOfMemory = exit?.reason === 'OOMKilled';
  const isDown = !container.running;
  const hasFinished = exit?.code === 0 && !outOfMemory;
  const failure = outOfMemory ? 'ran out of memory' : isDown ? 'keeps crashing' : 'crashed and was restarted';
  const summary = hasFinished ? 'keeps exiting without an error' : failure;
  const finding: Finding = {
    code: 'crash-loop',
    title: `${name} ${summary}`,
    message: `Container ${name} ${summary} (${plural(restarts, 'restart')}${exit ? `, last ${describeExit(exit)}` : ''}).`,
    facts: { container: name, reason: exit?.reason ?? waiting?.reason ?? 'Error' },
    explanation: outOfMemory ? OUT_OF_MEMORY : hasFinished ? FINISHED : CRASH,
    ...active(`crash-loop ${name}`, `The kubelet reports ${waiting?.reason ?? exit?.reason ?? 'an exit'}.`, {
      count: Math.max(restarts, 1),
      lastSeen: exit?.at,
    }),
  };
  if (isDown) return finding;
  return hasRecovered(container, now)
    ? { ...resolved(finding), evidence: ['It has run for over 10 minutes since.'] }
    : {
        ...finding,
        severity: 'warning',
        state: 'unverified',
        evidence: ['It runs again, but not yet for 10 minutes.'],
      };
}

const OUT_OF_MEMORY = {
  meaning: 'The kernel killed the container when it reached its memory limit, so its log shows no cause.',
  cause: 'An operator caches every object that it watches, so its memory grows with the cluster.',
  nextStep: 'Raise resources.limits.memory, or have it watch fewer namespaces.',
};

const FINISHED = {
  meaning: "The pod's restartPolicy restarts a container even if it succeeds.",
  cause: 'Its command finishes or goes into the background, or it stops cleanly when a liveness probe fails.',
  nextStep: 'Keep a server in the foreground. Run work that has an end as a Job.',
};

const CRASH = {
  meaning: 'The container exited, and the kubelet waits longer before each restart.',
  cause: 'Its program gave up, or a liveness probe failed and the kubelet stopped it.',
  nextStep: "Read the end of the container's previous log.",
};

function describeExit({ code, reason }: Exit): string {
  return `exit code ${code}${reason && reason !== 'Error' ? `, ${reason}` : ''}`;
}

/** The common part of a finding that an object's own state shows. */
export function active(
  key: string,
  text: string,
  seen: { readonly count: number; readonly lastSeen?: number } = { count: 1 },
): Pick<Finding, 'id' | 'severity' | 'state' | 'evidence' | 'history'> {
  const sample = maskSecrets(text.trim());
  // The prefix keeps the id apart from that of a log entry or an event about the same trouble.
  const history = { key: `status ${key}`, sample, ...seen };
  return { id: idOf(history.key), severity: 'error', state: 'active', evidence: [sample], history };
}
