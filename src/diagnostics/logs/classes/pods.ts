import type { Facts } from '../../../model/finding';
import { capture } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

/** As the kubelet and the scheduler name a pod. */
function podIn(entry: string): Facts {
  const named = capture(/\bpod[= ]"?(?<namespace>[a-z\d-]{1,63})\/(?<pod>[a-z\d.-]{1,253})/, entry);
  return named.pod ? named : capture(/\bpod[= ]"?(?<pod>[a-z\d.-]{1,253})_(?<namespace>[a-z\d-]{1,63})\(/, entry);
}

export const imagePull: LogClass = {
  code: 'image-pull',
  severity: 'error',
  patterns: [
    /ailed to pull (?:and unpack )?image/,
    /Back-off pulling image/,
    /image pull failed for /,
    /trying and failing to pull image/,
    /image can't be pulled/,
    /PullImage\b.{0,300} from image service failed/,
    /is not present with pull policy of Never/,
    /Failed to apply default image tag/,
  ],
  complaintPatterns: [/\bErrImage(?:Never)?Pull\b/, /\bImagePullBackOff\b/, /\bInvalidImageName\b/],
  facts: (_, entry) => ({
    ...podIn(entry),
    ...capture(/[Ii]mage(?: tag)?[ =]"(?<image>[^"]{1,300})"/, entry),
    ...capture(
      /(?<wording>not found|manifest unknown|[Uu]nauthorized|denied|Forbidden|toomanyrequests|no match for platform)/,
      entry,
    ),
  }),
  identity: ['image'],
  title: ({ image = 'an image' }) => `Cannot pull ${image}`,
  message: ({ image = "the pod's image" }) =>
    `The node cannot pull ${image}. Check its name and tag, and the pod's imagePullSecrets.`,
  meaning: 'The container cannot start without its image. The kubelet tries again, up to five minutes apart.',
  cause: ({ wording = '' }) => {
    if (/found|unknown/.test(wording))
      return 'The registry has no such tag: it is misspelt, was never pushed, or was removed.';
    if (wording === 'toomanyrequests') return "The registry's rate limit was reached. Log in to it, or use a mirror.";
    if (wording.includes('platform')) return "The image is not built for the node's architecture.";
    return wording
      ? 'The repository is private or does not exist, and the pod has no pull secret that opens it.'
      : 'The tag does not exist, the registry wants credentials, or the node cannot reach or trust the registry.';
  },
  nextStep: "The pod's events give the registry's own answer: kubectl describe pod POD",
};

export const unschedulable: LogClass = {
  code: 'unschedulable',
  severity: 'error',
  patterns: [
    /\b0\/\d{1,6} nodes (?:are )?available(?:: (?<reason>[^"]{1,600}?)(?:\.? preemption:|\.?"|\.?$))?/,
    /no nodes available to schedule pods/,
    /No nodes are available that match all of the/,
    /pod has unbound (?:immediate )?PersistentVolumeClaims/,
    /(?:Unable to|[Cc]ould not) schedule pod\b/,
    /\bPod \S{1,320} is unschedulable/,
    /failed to fit in any node/,
    /didn't trigger scale-up/,
  ],
  complaintPatterns: [/\bFailedScheduling\b/, /eason"?[:=] ?"?Unschedulable/],
  facts: (captured, entry) => ({ ...captured, ...podIn(entry) }),
  title: 'No node fits the pod',
  message: ({ reason }) =>
    `The scheduler found no node for the pod${reason ? `: ${reason}.` : '. Its events say what ruled each one out.'}`,
  meaning: 'The pod stays Pending until a node meets all of its demands.',
  cause: ({ reason = '' }) => {
    if (/not-ready|unreachable/.test(reason))
      return 'Nodes are not ready. In a new cluster, the network plugin is usually missing.';
    if (reason.includes('PersistentVolumeClaim'))
      return 'A claim has no volume: its StorageClass is missing, or cannot provision one.';
    return reason.includes('Insufficient')
      ? "The pod's requests are more than any node has left to give, whatever is really in use."
      : 'A taint that the pod does not tolerate, a selector or affinity that no node meets, or a volume in another zone.';
  },
  nextStep: "Compare the pod's demands with the nodes' taints, labels and allocated resources: kubectl describe nodes",
};

export const crashLoop: LogClass = {
  code: 'crash-loop',
  severity: 'error',
  patterns: [/restarting failed container(?:[= ](?<container>[a-z\d-]{1,63}) (?:in )?pod)?/],
  complaintPatterns: [/\bCrashLoopBackOff\b/],
  facts: (captured, entry) => ({ ...captured, ...podIn(entry) }),
  identity: ['container'],
  causedBy: ({ code }) => ['panic', 'leader-election-lost', 'cache-sync-timeout'].includes(code),
  title: ({ container = 'A container' }) => `${container} keeps crashing`,
  message: ({ container }) =>
    `${container ? `Container ${container}` : 'A container'} keeps exiting. The cause is at the end of its previous log.`,
  meaning: 'The kubelet restarts the container each time it exits, and waits longer each time, up to five minutes.',
  cause: 'It fails at start, is killed for memory (exit code 137), or fails its liveness probe.',
  nextStep: ({ container }) =>
    `Read what it said before it exited: kubectl logs POD${container ? ` -c ${container}` : ''} --previous`,
};
