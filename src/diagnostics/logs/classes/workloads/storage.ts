// A pod's volumes and files.
import { DNS_NAME, merged } from '../../matching/facts';
import type { LogClass } from '../../matching/log-class';
import { POD_NAMES } from '../../matching/pod-names';

export const diskFull: LogClass = {
  code: 'disk-full',
  rank: 160,
  severity: 'error',
  patterns: [/o space left on device(?<!(?:inotify|watch).{0,200})/, /isk quota exceeded/],
  complaintPatterns: [
    /ENOSPC(?!: System limit)/,
    /disk is full/,
    /flood[ -]stage (?:disk )?watermark/,
    /minimum free (?:drive|disk) threshold/,
    /ailed to garbage collect required amount of images/,
    /ot enough (?:free )?disk space/,
  ],
  errorPatterns: [/XMinioStorageFull/],
  factPatterns: [/(?:write|open|mkdir|file|directory) ["']?(?<path>\/[\w./-]{1,200})/],
  factForms: { path: /^\/[\w./-]{1,200}$/ },
  title: 'A disk is full',
  message: ({ path }) =>
    `There is no room left ${path ? `for ${path}` : 'on a disk'}. Free some, or enlarge the volume.`,
  meaning: 'A write failed, because its file system has no space or no inodes left.',
  cause: "A volume has filled up or is too small. Outside a volume, it is the node's disk or an emptyDir's sizeLimit.",
  nextStep: "See which mount is full, and raise its claim's storage request if it has one: kubectl exec POD -- df -h",
  examples: [
    { text: 'write /data/wal/0001: no space left on device', facts: { path: '/data/wal/0001' } },
    'OSError: [Errno 122] Disk quota exceeded',
    'ENOSPC: cannot write',
    'database or disk is full',
    'disk usage exceeded flood-stage watermark, index has read-only-allow-delete block',
    'Storage backend has reached its minimum free drive threshold.',
    'failed to garbage collect required amount of images. Attempted to free 9 bytes',
    'not enough disk space for the WAL',
    'cannot upload: XMinioStorageFull',
  ],
};

export const volumeUnavailable: LogClass = {
  code: 'volume-unavailable',
  rank: 468,
  severity: ({ wording }) => (wording === 'waiting' ? 'warning' : 'error'),
  patterns: [
    /(?<wording>Multi)-Attach error for volume "(?<volume>[^"]{1,253})"/,
    /Volume\.\w{1,30} failed (?:while expanding volume )?for volume "(?<volume>[^"]{1,253})"/,
    /nable to (?:attach or )?mount volumes/,
    /ailed to provision volume with StorageClass "(?<storageClass>[^"]{1,253})"/,
    /aiting for a volume to be (?<waiting>)created/,
    /no persistent volumes available for this claim/,
    /: the claim is (?<waiting>)Pending/,
    /not found in the list of registered CSI drivers/,
    /ailed to (?:prepare subPath|create subPath directory) for volumeMount/,
    /is already exclusively attached to one node/,
  ],
  complaintPatterns: [
    /\bFailed(?:Mount|AttachVolume|Binding|MapVolume)\b/,
    /\bProvisioningFailed\b/,
    /\bVolumeResizeFailed\b/,
    /mount(?:\.\w{1,10}| failed)?: .{0,600}?exit status 32\b/,
    /Node(?:Stage|Publish|Unstage|Unpublish)Volume failed/,
    /PersistentVolumeClaim is not bound/,
    /rror processing PVC/,
    /ould not (?:attach|detach|create) volume "/,
    /ould not (?:format .{0,200} and )?mount (?:it at )?"\//,
  ],
  errorPatterns: [
    /(?:ailed|nable) to (?:mount|unmount|attach|detach|provision|stage|publish|expand) (?:the )?(?:volume|device|disk|PVC)/,
    /\bmount\.(?:nfs4?|cifs|ceph): /,
    /operation with the given Volume/,
    /(?:Create|Delete|Controller(?:Publish|Unpublish|Expand)|NodeExpand)Volume (?:call )?failed/,
    /(?:PVC|[Cc]laim) (?:\S{1,320} )?is not (?:yet )?bound/,
    /hostPath type check failed/,
    /wrong fs type, bad option/,
  ],
  commonPhrases: ['Failed'],
  factPatterns: POD_NAMES,
  facts: ({ waiting, wording, ...captured }) =>
    merged(captured, { wording: waiting === undefined ? wording && 'in use' : 'waiting' }),
  factForms: { volume: DNS_NAME, storageClass: DNS_NAME },
  givesReason: true,
  identity: ['volume', 'storageClass', 'wording'],
  // The kubelet's timeout names no volume of its own.
  partOf: ({ volume, storageClass, wording }, others) =>
    (volume ?? storageClass ?? wording) ? [] : others.filter((other) => other.volume),
  title: ({ volume = 'A volume' }) => `${volume} is not available`,
  message: ({ volume, wording, reason }) => {
    const subject = volume ? `Volume ${volume}` : 'A volume';
    if (wording === 'in use')
      return `${subject} is still attached to another node. Stop the pod that holds it, or use the Recreate strategy.`;
    if (wording === 'waiting')
      return "The claim waits for its StorageClass's provisioner. If it goes on, that driver is not installed or not running.";
    return `${subject} cannot be provisioned, attached or mounted${reason ? `: ${reason}` : '.'}`;
  },
  meaning: 'The pod does not start until all its volumes are mounted on its node.',
  cause:
    'The storage driver is missing or failing, the storage behind it refuses, or the volume is held by another node.',
  nextStep: "The claim's events, and then the driver's log, give the storage's own answer: kubectl describe pvc CLAIM",
  examples: [
    {
      text: 'Multi-Attach error for volume "pvc-1f" Volume is already used by pod(s) web-0',
      facts: { volume: 'pvc-1f', wording: 'in use' },
    },
    {
      text: 'MountVolume.SetUp failed for volume "data" : mount failed: exit status 32 pod="shop/web-0"',
      facts: { volume: 'data', pod: 'web-0' },
    },
    'Unable to attach or mount volumes for pod web-0_shop(1f): unmounted volumes=[data]: timed out waiting for the condition',
    {
      text: 'failed to provision volume with StorageClass "fast": rpc error: code = DeadlineExceeded desc = context deadline exceeded',
      facts: { storageClass: 'fast' },
    },
    'Waiting for a volume to be created either by the external provisioner',
    'data: the claim is Pending',
    'no persistent volumes available for this claim and no storage class is set',
    'driver name disk.example.com not found in the list of registered CSI drivers',
    'failed to prepare subPath for volumeMount "config" of container "web"',
    'FailedBinding: volume "data" already bound to a different claim.',
    'ProvisioningFailed: no volume plugin matched',
    'VolumeResizeFailed: the size is over the limit',
    "Volume is already exclusively attached to one node and can't be attached to another",
    'umount: /data: target is busy: exit status 32',
    'NodeStageVolume failed: the device is not there',
    'PersistentVolumeClaim is not bound: "data"',
    'error processing PVC shop/data: PVC is being deleted',
    'Could not attach volume "vol-1f" to node "node-1": the limit is reached',
    'Could not mount "/dev/sdb" at "/data": wrong fs type',
    'failed to attach volume pvc-1f: the node has no free slot',
    'mount.nfs: access denied by server while mounting nfs:/exports',
    'rpc error: code = Aborted desc = An operation with the given Volume ID pvc-1f already exists',
    'CreateVolume failed: the pool has no room',
    'PVC shop/data is not bound',
    'hostPath type check failed: /data is not a directory',
    'wrong fs type, bad option, bad superblock on /dev/sdb',
  ],
};

export const filePermission: LogClass = {
  code: 'file-permission',
  rank: 472,
  severity: 'error',
  followsLevel: true,
  patterns: [],
  complaintPatterns: [
    /(?:listen (?:tcp|udp)[46]? \S{0,60}:|bind\(\) to \S{1,60}:)(?<port>\d{1,5}):? (?:bind: p|failed \(13: P)ermission denied/,
    /(?<wording>ead-only) file system/,
    /(?:^|[ "'(=])\.{0,2}\/[^\s"']{0,300}["']?[:,]? (?:failed )?(?:\((?:13: )?)?[Pp]ermission denied/,
    /(?:\[Errno 13\] |EACCES: |\(13\) ?|\(13: )[Pp]ermission denied/,
    /(?:[Cc]an(?:no|')t|ould not|nable to|ailed to) (?:create|open|write|read|access|mkdir|touch|remove|chmod)\b.{0,300}?[Pp]ermission denied/,
    /Permission denied(?: @ | \(os error 13\))/,
    /(?:chown|chmod|changing (?:ownership|permissions) of|change permissions of|setgid|setuid|setgroups).{0,300}?[Oo]peration not permitted/,
    /java\.nio\.file\.AccessDeniedException/,
    /data directory "[^"]{1,300}" has (?:wrong ownership|invalid permissions|group or world access)/,
    /is not writable/,
    /\w\.[a-z]{2,5}["']?: [Pp]ermission denied(?! \()/,
    /(?:open|mkdir|write|remove|rename) \/\S{1,300}: operation not permitted/,
  ],
  errorPatterns: [
    /^[a-z]{2,10}: .{1,300}: Permission denied$/,
    /UnauthorizedAccessException: Access to the path/,
    /attempt to write a readonly database/,
    /you must be root/,
  ],
  factPatterns: [/(?:^|[ "'(=])(?<path>\/[\w.-][\w./-]{0,200})(?<!\.go|\.py)(?=["':]| \(|$)/],
  facts: ({ wording, ...captured }) => merged(captured, { wording: wording && 'read only' }),
  factForms: { path: /^\/[\w./-]{1,201}$/, port: /^\d{1,5}$/ },
  identity: ['path', 'port', 'wording'],
  title: ({ path = 'a file', port }) => `May not use ${port ? `port ${port}` : path}`,
  message: ({ path = 'a file', port, wording }) => {
    if (port)
      return `The container's user may not listen on port ${port}. Use one above 1023, or add NET_BIND_SERVICE.`;
    return wording
      ? `The container cannot write ${path}, which is read-only. Mount an emptyDir or a volume there.`
      : `The container's user may not use ${path}. Set the pod's fsGroup or runAsUser to fit its owner.`;
  },
  meaning: "The operating system refused the container's own process. Kubernetes roles have no part in it.",
  cause: ({ wording }) =>
    wording
      ? 'readOnlyRootFilesystem is set, or the path is in a ConfigMap, a Secret or a volume that is mounted read-only.'
      : 'The volume belongs to root and the container runs as another user. fsGroup does not apply to hostPath, or to most NFS.',
  nextStep: ({ path = 'PATH' }) =>
    `Compare the file's owner with the container's user: kubectl exec POD -- sh -c 'id; ls -ld ${path}'`,
  examples: [
    { text: 'listen tcp :80: bind: permission denied', facts: { port: '80' } },
    { text: 'mkdir /var/cache/app: read-only file system', facts: { path: '/var/cache/app', wording: 'read only' } },
    { text: 'open /data/lock: permission denied', facts: { path: '/data/lock' } },
    { text: "PermissionError: [Errno 13] Permission denied: '/data/app.log'", facts: { path: '/data/app.log' } },
    "mkdir: cannot create directory 'data': Permission denied",
    'Permission denied (os error 13)',
    "chown: changing ownership of '/data': Operation not permitted",
    'java.nio.file.AccessDeniedException: /data/nodes',
    'data directory "/var/lib/postgresql/data" has wrong ownership',
    'The directory /data is not writable.',
    'cannot back up data/write.lock: permission denied',
    'open /data/lock: operation not permitted',
    { text: 'tee: report: Permission denied', wholeLine: true },
    "System.UnauthorizedAccessException: Access to the path '/data' is denied.",
    'attempt to write a readonly database',
    'iptables: Permission denied (you must be root)',
  ],
};
