// What stops a pod that runs.
import { merged } from '../../matching/facts';
import type { LogClass } from '../../matching/log-class';
import { POD_NAMES } from '../../matching/pod-names';

export const probeFailed: LogClass = {
  code: 'probe-failed',
  rank: 180,
  severity: ({ probe }) => (probe === 'readiness' ? 'warning' : 'error'),
  patterns: [
    /(?<probe>[Ll]iveness|[Rr]eadiness|[Ss]tartup) probe failed/,
    /(?<probe>Liveness|Readiness|Startup) probe errored/,
    /(?<probe>Liveness|Readiness|Startup) probe timed out/,
    /Container (?<container>[a-z\d-]{1,63}) failed (?<probe>liveness|startup) probe/,
    /Probe failed"? .{0,20}probeType="(?<probe>\w{1,10})/,
  ],
  factPatterns: POD_NAMES,
  facts: (captured) => merged(captured, { probe: captured.probe?.toLowerCase() }),
  factForms: { probe: /^(?:liveness|readiness|startup)$/ },
  givesReason: true,
  identity: ['probe'],
  title: ({ probe = 'health' }) => `The ${probe} probe fails`,
  message: ({ probe = 'health', reason }) =>
    `The ${probe} probe fails, so ${probe === 'readiness' ? 'the pod gets no traffic' : 'the kubelet restarts the container'}${reason ? `: ${reason}` : '.'}`,
  meaning: "The kubelet's check of the container did not succeed in time.",
  cause:
    'The probe has the wrong port or path, the program listens only on localhost or starts too slowly, or it is really unwell.',
  nextStep:
    'Compare the probe with what the program serves, add a startupProbe if it is slow, and read its log: kubectl logs POD',
  examples: [
    {
      text: 'Liveness probe failed: Get "https://10.1.2.3:9443/healthz?timeout=5s": net/http: TLS handshake timeout',
      facts: { probe: 'liveness' },
    },
    {
      text: 'pod web-0_shop(1f): Container web failed startup probe, will be restarted',
      facts: { container: 'web', probe: 'startup' },
    },
    {
      text: '"Probe failed" probeType="Readiness" pod="shop/web-0" probeResult="failure"',
      facts: { probe: 'readiness', pod: 'web-0' },
    },
    'Liveness probe timed out',
    'Readiness probe errored: rpc error: code = NotFound desc = the container has exited',
  ],
};

export const oomKilled: LogClass = {
  code: 'oom-killed',
  rank: 185,
  severity: 'error',
  patterns: [
    /ut of memory: Kill(?:ed)? process/,
    /invoked oom-killer/,
    /System OOM encountered/,
    /OutOfMemoryError(?<wording>)(?=:|$|")(?<=lang\.\w{16})/,
    /JavaScript (?<wording>heap) out of memory/,
  ],
  complaintPatterns: [/\bOOMKill(?:ed|ing)\b(?!"?[:=] ?false)/, /annot allocate memory/],
  errorPatterns: [/was OOM-killed/, /(?:runtime:|CUDA|ran) out of memory/],
  factPatterns: POD_NAMES,
  facts: (captured) => merged(captured, { wording: captured.wording === undefined ? undefined : 'heap' }),
  identity: ['wording'],
  title: 'Out of memory',
  message: ({ wording }) =>
    wording
      ? "The program's heap is full. Raise its maximum, and the container's memory limit with it."
      : 'A container was killed for want of memory. Raise its resources.limits.memory, or find what grows.',
  meaning: 'The kernel kills a container that reaches its memory limit, without warning, so its log shows no cause.',
  cause: 'The limit is below what the program needs at its peak, or it leaks. With no limit, the node itself ran out.',
  nextStep: 'Compare its use with its limit: kubectl top pod POD --containers',
  examples: [
    'Memory cgroup out of memory: Killed process 4711 (server)',
    'server invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0',
    'System OOM encountered, victim process: server, pid: 4711',
    { text: 'java.lang.OutOfMemoryError: Java heap space', facts: { wording: 'heap' } },
    'Reached heap limit Allocation failed - JavaScript heap out of memory',
    { text: 'pod shop/web-0 has ended: OOMKilled', facts: { pod: 'web-0' } },
    'pod web-0_shop(1f) has ended: OOMKilled',
    'fork/exec /bin/helm: cannot allocate memory',
    'the container was OOM-killed',
    'fatal error: runtime: out of memory',
  ],
};

export const evicted: LogClass = {
  code: 'evicted',
  rank: 186,
  severity: 'error',
  patterns: [
    /The node was low on resource: \[?(?<shortage>[\w-]{1,40})/,
    /he node had condition: \[(?<shortage>\w{1,40})/,
    /ephemeral local storage usage exceeds/,
    /exceeded its local ephemeral storage limit/,
    /Usage of EmptyDir volume \S{1,80} exceeds the limit/,
    /Preempted (?:by (?:pod|another pod)|in order to admit critical pod)/,
    /terminated in response to imminent node shutdown/,
    /viction manager: (?:must evict|pods? .{0,300}evicted)/,
  ],
  complaintPatterns: [/(?:(?:eason"?[:=]|Warning|:|\d\/\d{1,2}) ?"?|^)Evicted\b/],
  factPatterns: POD_NAMES,
  factForms: { shortage: /^[\w-]{1,40}$/ },
  givesReason: true,
  identity: ['shortage'],
  title: 'A pod was evicted',
  message: ({ reason }) => `The pod was evicted${reason ? `: ${reason}` : '.'}`,
  meaning:
    'The kubelet or the scheduler stopped the pod to protect the node, or to make room. It is not restarted in place.',
  cause:
    'The node ran short of memory or disk, and the pod used more than it requests; or it passed its own storage limit.',
  nextStep: "Set the pod's requests to what it uses, and see what the node lacks: kubectl describe node NODE",
  examples: [
    {
      text: 'pod="shop/web-0" The node was low on resource: ephemeral-storage.',
      facts: { shortage: 'ephemeral-storage' },
    },
    'pod web-0_shop(1f): The node had condition: [DiskPressure].',
    'Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.',
    'Container web exceeded its local ephemeral storage limit "1Gi".',
    'Usage of EmptyDir volume "cache" exceeds the limit "1Gi".',
    'Preempted by pod 1f on node node-1',
    'Pod was terminated in response to imminent node shutdown.',
    { text: 'web-0   0/1   Evicted   0   5m', wholeLine: true },
    'eviction manager: must evict pod(s) to reclaim ephemeral-storage',
  ],
};
