import type { LogClass } from '../../matching/log-class';
import { POD_NAMES } from '../../matching/pod-names';

export const imagePull: LogClass = {
  code: 'image-pull',
  rank: 110,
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
  complaintPatterns: [
    /\bErrImage(?:Never)?Pull\b/,
    /\bImagePullBackOff\b/,
    /\bInvalidImageName\b/,
    /pull access denied/,
    /rror pulling image/,
  ],
  errorPatterns: [
    /failed to resolve (?:image|reference \S{1,320}: (?:pull access|\S{1,320}: not found))/,
    /manifest for \S{1,320} not found/,
    /no matching manifest for /,
    /Failed to inspect image /,
  ],
  factPatterns: [
    ...POD_NAMES,
    /[Ii]mage(?: tag)?[ =]"(?<image>[^"]{1,300})"/,
    /ailed to pull image "[^"]{1,300}": (?:rpc error: code = \w{1,30} desc = )?(?<reason>.{1,2000}?)(?="? \w{1,30}="|"?\}?$|", ?")/,
    /(?<wording>not found|manifest unknown|[Uu]nauthorized|denied|Forbidden|toomanyrequests|no match for platform)/,
  ],
  factForms: { image: /^\w[\w.:/@-]{0,300}$/ },
  identity: ['image'],
  // The kubelet's `ErrImagePull` names no image.
  partOf: ({ image, pod }, others) =>
    image ? [] : others.filter((other) => other.image && (!pod || other.pod === pod)),
  title: ({ image = 'an image' }) => `Cannot pull ${image}`,
  message: ({ image = "the pod's image", reason }) =>
    `The node cannot pull ${image}${reason ? `: ${reason}` : ". Check its name and tag, and the pod's imagePullSecrets."}`,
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
  docs: {
    meaning: "The node cannot pull a container's image.",
    nextStep: "Check the name, the tag and the pod's `imagePullSecrets`.",
    facts: { container: "from a pod's status" },
  },
  examples: [
    {
      text: 'Failed to pull image "registry.example.com/web:9": x509: certificate signed by unknown authority',
      facts: { image: 'registry.example.com/web:9' },
    },
    'Back-off pulling image "registry.example.com/web:9"',
    'image pull failed for registry.example.com/web:9, this may be because there are no credentials on this request.',
    'container "web" in pod "web-0" is waiting to start: trying and failing to pull image',
    `container "web" in pod "web-0" is waiting to start: image can't be pulled`,
    {
      text: 'PullImage "registry.example.com/web:9" from image service failed: rpc error: code = Unknown desc = manifest unknown',
      facts: { image: 'registry.example.com/web:9', wording: 'manifest unknown' },
    },
    { text: 'Container image "web:dev" is not present with pull policy of Never', facts: { image: 'web:dev' } },
    {
      text: `Failed to apply default image tag "Web:9": couldn't parse image reference "Web:9": invalid reference format`,
      facts: { image: 'Web:9' },
    },
    {
      text: 'Error syncing pod 1f, skipping: failed to "StartContainer" for "web" with ErrImagePull pod="shop/web-0"',
      facts: { pod: 'web-0', namespace: 'shop' },
    },
    {
      text: 'Error syncing pod web-0_shop(1f), skipping: failed to "StartContainer" for "web" with ImagePullBackOff',
      facts: { pod: 'web-0', namespace: 'shop' },
    },
    'Error: InvalidImageName',
    'pull access denied for web, repository does not exist',
    'error pulling image configuration: the blob is unknown',
    'failed to resolve reference "registry.example.com/web:9": registry.example.com/web:9: not found',
    'Error response from daemon: manifest for web:9 not found',
    'no matching manifest for linux/arm64/v8 in the manifest list entries',
    'Failed to inspect image "web:9": the layer is damaged',
  ],
};

export const unschedulable: LogClass = {
  code: 'unschedulable',
  rank: 140,
  severity: 'error',
  patterns: [
    /\b0\/\d{1,6} nodes (?:are )?available(?:: (?<reason>[^"]{1,600}?)(?:\.? preemption:|\. no new claims to|\. not found|\.?"|\.?$))?/,
    /no nodes available to schedule pods/,
    /No nodes are available that match all of the/,
    /pod has unbound (?:immediate )?PersistentVolumeClaims/,
    /(?:Unable to|[Cc]ould not) schedule pod\b/,
    /\bPod \S{1,320} is unschedulable/,
    /failed to fit in any node/,
    /didn't trigger scale-up/,
    /Node didn't have enough resource/,
  ],
  complaintPatterns: [/\bFailedScheduling\b/, /eason"?[:=] ?"?Unschedulable/],
  errorPatterns: [/\d node\(s\) (?:had|didn't|did not|were)/, /Predicate \w{1,40} failed/, /\d Unschedulable\b/],
  factPatterns: POD_NAMES,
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
  examples: [
    {
      text: 'pod="shop/web-0" 0/3 nodes are available: 3 Insufficient cpu. preemption: 0/3 nodes are available',
      facts: { reason: '3 Insufficient cpu', pod: 'web-0', namespace: 'shop' },
    },
    'no nodes available to schedule pods',
    'No nodes are available that match all of the following predicates:: Insufficient cpu (3).',
    'running PreFilter plugin "VolumeBinding": pod has unbound immediate PersistentVolumeClaims',
    'Unable to schedule pod; no fit; waiting',
    'Pod shop/web-0 is unschedulable',
    'pod (web-0) failed to fit in any node',
    "pod didn't trigger scale-up: 2 max node group size reached",
    { text: 'FailedScheduling: skip schedule deleting pod web-0_shop(1f)', facts: { pod: 'web-0', namespace: 'shop' } },
    'Updating pod condition for shop/web-0 to (PodScheduled==False, Reason=Unschedulable)',
    "Pod was rejected: Node didn't have enough resource: cpu, requested: 500, used: 1900, capacity: 2000",
    '1 node(s) had untolerated taint {dedicated: db}',
    'Predicate NodeAffinity failed',
    'the pod group has 2 Pending, 2 Unschedulable',
  ],
};

export const crashLoop: LogClass = {
  code: 'crash-loop',
  rank: 510,
  severity: 'error',
  patterns: [/restarting failed container(?:[= ](?<container>[a-z\d-]{1,63}) (?:in )?pod)?/],
  complaintPatterns: [/\bCrashLoopBackOff\b/, /has reached the specified backoff limit/, /\bBackoffLimitExceeded\b/],
  factPatterns: POD_NAMES,
  identity: ['container'],
  causedBy: [
    'panic',
    'leader-election-lost',
    'cache-sync-timeout',
    'oom-killed',
    'start-failed',
    'file-permission',
    'disk-full',
    'probe-failed',
  ],
  title: ({ container = 'A container' }) => `${container} keeps crashing`,
  message: ({ container }) =>
    `${container ? `Container ${container}` : 'A container'} keeps exiting. The cause is at the end of its previous log.`,
  meaning: 'The kubelet restarts the container each time it exits, and waits longer each time, up to five minutes.',
  cause: 'It fails at start, is killed for memory (exit code 137), or fails its liveness probe.',
  nextStep: ({ container }) =>
    `Read what it said before it exited: kubectl logs POD${container ? ` -c ${container}` : ''} --previous`,
  docs: {
    meaning: 'A container keeps exiting.',
    nextStep: 'Read the end of its previous log. Exit code 137 usually means that it ran out of memory.',
    facts: { reason: "from a pod's status" },
  },
  examples: [
    {
      text: 'back-off 40s restarting failed container=web pod=web-0_shop(1f)',
      facts: { container: 'web', pod: 'web-0', namespace: 'shop' },
    },
    {
      text: '"Error syncing pod, skipping" err="failed to StartContainer for web with CrashLoopBackOff" pod="shop/web-0"',
      facts: { pod: 'web-0', namespace: 'shop' },
    },
    'Job has reached the specified backoff limit',
    'pre-install hooks failed: job migrate failed: BackoffLimitExceeded',
  ],
};
