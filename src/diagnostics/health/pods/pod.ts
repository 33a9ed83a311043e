import type { V1Container, V1ContainerStatus, V1ObjectMeta, V1Pod } from '@kubernetes/client-node';
import type { ObjectReference } from '../../../model/finding';
import type { Wire } from '../../../model/wire';

/** The little that is kept of a pod: a big cluster has thousands, and each weighs kilobytes. */
export interface Pod {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly owner?: OwnerReference;
  readonly serviceAccount: string;
  readonly phase: string;
  readonly terminating: boolean;
  readonly ready: boolean;
  /** What its Ready condition says, while that is not true. */
  readonly unready?: { readonly since?: number; readonly message?: string };
  /** Whether its flags turn leader election on. Undefined if they do not say. */
  readonly electsLeader?: boolean;
  /** The scheduler's message, while no node takes the pod. */
  readonly unschedulable?: string;
  /** Init containers first. */
  readonly containers: readonly Container[];
}

export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
}

export interface Container {
  readonly name: string;
  readonly init: boolean;
  readonly image?: string;
  readonly restarts: number;
  readonly ready?: boolean;
  /** How long its probes allow it to start. */
  readonly startupMs?: number;
  readonly running?: { readonly since?: number };
  readonly waiting?: { readonly reason: string; readonly message?: string };
  readonly exit?: Exit;
  /** How the run before this one ended. */
  readonly lastExit?: Exit;
}

export interface Exit {
  readonly code: number;
  readonly reason?: string;
  readonly at?: number;
}

export function podOf({ metadata = {}, spec, status = {} }: Wire<V1Pod>): Pod {
  const condition = (type: string) => status.conditions?.find((each) => each.type === type);
  const scheduled = condition('PodScheduled');
  const ready = condition('Ready');
  return {
    namespace: metadata.namespace ?? '',
    name: metadata.name ?? '',
    uid: metadata.uid ?? '',
    labels: metadata.labels ?? {},
    owner: ownerOf(metadata),
    serviceAccount: spec?.serviceAccountName ?? 'default',
    phase: status.phase ?? 'Pending',
    terminating: metadata.deletionTimestamp !== undefined,
    ready: ready?.status === 'True',
    unready:
      ready && ready.status !== 'True'
        ? { since: timeOf(ready.lastTransitionTime), message: ready.message }
        : undefined,
    electsLeader: electsLeader(spec?.containers ?? []),
    unschedulable: scheduled?.reason === 'Unschedulable' ? (scheduled.message ?? '') : undefined,
    containers: [
      ...(spec?.initContainers ?? []).map((each) => containerOf(each, true, status.initContainerStatuses)),
      ...(spec?.containers ?? []).map((each) => containerOf(each, false, status.containerStatuses)),
    ],
  };
}

export function ownerOf({ ownerReferences }: Wire<V1ObjectMeta>): OwnerReference | undefined {
  const owner = ownerReferences?.find(({ controller }) => controller) ?? ownerReferences?.[0];
  return owner && { apiVersion: owner.apiVersion, kind: owner.kind, name: owner.name };
}

export function timeOf(time: string | null | undefined): number | undefined {
  return time ? Date.parse(time) : undefined;
}

export function hasFinished({ phase }: Pod): boolean {
  return phase === 'Succeeded' || phase === 'Failed';
}

/** Whether the kubelet has a log for it. */
export function hasStarted({ running, exit, lastExit }: Container): boolean {
  return (running ?? exit ?? lastExit) !== undefined;
}

/** The STATUS column of `kubectl get pods`. */
export function statusOf(pod: Pod): string {
  if (pod.terminating) return 'Terminating';
  const inits = pod.containers.filter(({ init }) => init);
  const others = pod.containers.filter(({ init }) => !init);
  // A sidecar is an init container that keeps running, so only the others' start shows that initialization is over.
  const unfinished = others.some(hasStarted) ? undefined : inits.find(({ exit }) => exit?.code !== 0);
  if (unfinished && (unfinished.waiting ?? hasStarted(unfinished))) {
    const reason = reasonOf(unfinished);
    return `Init:${reason && reason !== 'PodInitializing' ? reason : `${inits.indexOf(unfinished)}/${inits.length}`}`;
  }
  const running = others.some((each) => each.running);
  return others.map(reasonOf).find((reason) => reason && !(running && reason === 'Completed')) ?? pod.phase;
}

function reasonOf({ waiting, exit }: Container): string | undefined {
  return waiting?.reason ?? (exit && (exit.reason ?? `ExitCode:${exit.code}`));
}

function electsLeader(containers: readonly Wire<V1Container>[]): boolean | undefined {
  const flags = containers
    .flatMap(({ command, args }) => [command, args].flat())
    .flatMap((word) =>
      typeof word === 'string' && /^--?(?:enable-)?leader-elect(?:ion)?(?:=\w+)?$/.test(word) ? word : [],
    );
  return flags.length === 0 ? undefined : flags.some((flag) => !/=(?:false|0)$/i.test(flag));
}

function containerOf(
  { name, image, startupProbe, readinessProbe }: Wire<V1Container>,
  init: boolean,
  statuses: readonly Wire<V1ContainerStatus>[] | undefined,
): Container {
  const { state = {}, lastState = {}, restartCount = 0, ready } = statuses?.find((each) => each.name === name) ?? {};
  const exitOf = ({ terminated }: typeof state): Exit | undefined =>
    terminated && { code: terminated.exitCode, reason: terminated.reason, at: timeOf(terminated.finishedAt) };
  const { initialDelaySeconds = 0, periodSeconds = 10, failureThreshold = 3 } = startupProbe ?? {};
  const startup = startupProbe ? initialDelaySeconds + periodSeconds * failureThreshold : 0;
  return {
    name,
    init,
    image,
    restarts: restartCount,
    ready,
    startupMs: (startup + (readinessProbe?.initialDelaySeconds ?? 0)) * 1000,
    running: state.running && { since: timeOf(state.running.startedAt) },
    waiting: state.waiting && { reason: state.waiting.reason ?? 'Waiting', message: state.waiting.message },
    exit: exitOf(state),
    lastExit: exitOf(lastState),
  };
}

/** Whether it only stands for the pod that a workload lacks, and bears that workload's name. */
export function isStandIn({ phase }: Pod): boolean {
  return phase === 'NotCreated' || phase === 'ScaledToZero';
}

/** The pod, or the workload that lacks it. */
export function objectOf(pod: Pod): ObjectReference {
  const kind = isStandIn(pod) ? pod.owner?.kind : undefined;
  return { kind: kind ?? 'Pod', namespace: pod.namespace, name: pod.name };
}

export function objectKey({ kind, namespace, name }: ObjectReference): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name ?? ''}`;
}
