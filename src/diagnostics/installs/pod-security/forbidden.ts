// The values that the Pod Security Standards forbid, with the release that brought each check or exception.
import type { Field } from '../../manifests/built-in/engine/field';
import { fieldAt, fieldsAt } from '../../manifests/built-in/engine/paths';
import { copiesSeccompAnnotations, mayRunAsRoot, type Pod, seccompAnnotation } from './pod';
import type { Policy } from './policy';

export interface Forbidden {
  readonly field: Field;
  /** Completes "which forbids". */
  readonly what: string;
  /** The way out, where that is neither to set `allowed` nor to remove the field. */
  readonly advice?: string;
  readonly allowed?: string | boolean;
}

const DEFAULT_CAPABILITIES = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP'],
  ...['SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT'],
];

const SYSCTLS_SINCE = new Map([
  ['kernel.shm_rmid_forced', 0],
  ['net.ipv4.ip_local_port_range', 0],
  ['net.ipv4.ip_unprivileged_port_start', 0],
  ['net.ipv4.ping_group_range', 0],
  ['net.ipv4.tcp_syncookies', 0],
  ['net.ipv4.ip_local_reserved_ports', 27],
  ['net.ipv4.tcp_fin_timeout', 29],
  ['net.ipv4.tcp_keepalive_intvl', 29],
  ['net.ipv4.tcp_keepalive_probes', 29],
  ['net.ipv4.tcp_keepalive_time', 29],
  ['net.ipv4.tcp_rmem', 32],
  ['net.ipv4.tcp_wmem', 32],
  ['net.ipv4.tcp_notsent_lowat', 37],
  ['net.ipv4.tcp_slow_start_after_idle', 37],
]);

const SELINUX_TYPES_SINCE = new Map([
  ['container_t', 0],
  ['container_init_t', 0],
  ['container_kvm_t', 0],
  ['container_engine_t', 31],
]);

/** A volume with no source is an emptyDir, and a key that is no source is a slip that another rule reports. */
const RESTRICTED_SOURCES = [
  ...['awsElasticBlockStore', 'azureDisk', 'azureFile', 'cephfs', 'cinder', 'fc', 'flexVolume', 'flocker'],
  ...['gcePersistentDisk', 'gitRepo', 'glusterfs', 'hostPath', 'iscsi', 'nfs', 'photonPersistentDisk'],
  ...['portworxVolume', 'quobyte', 'rbd', 'scaleIO', 'storageos', 'vsphereVolume'],
];

const HANDLERS = ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle.postStart', 'lifecycle.preStop'];
const APPARMOR_ANNOTATION = 'container.apparmor.security.beta.kubernetes.io/';

export function forbiddenIn(pod: Pod, policy: Policy): Forbidden[] {
  return [
    ...['hostNetwork', 'hostPID', 'hostIPC'].flatMap((key) => mustBe(pod.spec.get(key), false)),
    ...fieldsAt(pod.spec, 'securityContext.sysctls[].name').flatMap((name) =>
      textOutside(name, allowedAt(SYSCTLS_SINCE, policy), (text) => `the sysctl ${text}`),
    ),
    ...[pod.spec, ...pod.containers].flatMap((owner) => inSecurityContext(owner.get('securityContext'), pod, policy)),
    ...pod.containers.flatMap((container) => inContainer(container, pod, policy)),
    ...pod.volumes.flatMap((volume) => inVolume(volume, policy)),
    ...inAnnotations(pod, policy),
  ];
}

/** What a pod and a container can both set. */
function inSecurityContext(context: Field, pod: Pod, policy: Policy): Forbidden[] {
  // A server before 1.30 does not know appArmorProfile.
  const profiles = [
    ...(policy.serverVersion >= 30 ? ['appArmorProfile'] : []),
    ...(policy.version >= 19 ? ['seccompProfile'] : []),
  ];
  const found = [
    ...mustBe(fieldAt(context, 'windowsOptions.hostProcess'), false),
    ...profiles
      .map((profile) => ({ field: context.get(profile).get('type'), what: `an Unconfined ${profile}` }))
      .filter(({ field }) => field.value === 'Unconfined')
      .map((one) => ({ ...one, allowed: 'RuntimeDefault' })),
    ...textOutside(
      fieldAt(context, 'seLinuxOptions.type'),
      allowedAt(SELINUX_TYPES_SINCE, policy),
      (text) => `the SELinux type ${text}`,
    ),
    ...['user', 'role'].flatMap((key) =>
      textOutside(context.get('seLinuxOptions').get(key), [], () => `an SELinux ${key}`),
    ),
  ];
  if (policy.level === 'baseline' || mayRunAsRoot(pod, policy)) return found;
  const user = context.get('runAsUser');
  if (policy.version >= 23 && user.value === 0) {
    found.push({ field: user, what: 'runAsUser: 0', advice: 'Run as another user' });
  }
  return [...found, ...mustBe(context.get('runAsNonRoot'), true)];
}

function inContainer(container: Field, pod: Pod, policy: Policy): Forbidden[] {
  const { level, version, serverVersion } = policy;
  const context = container.get('securityContext');
  const capabilities = level === 'restricted' && version >= 22 ? ['NET_BIND_SERVICE'] : DEFAULT_CAPABILITIES;
  const found = [
    ...mustBe(context.get('privileged'), false),
    ...fieldsAt(context, 'capabilities.add[]').flatMap((capability) =>
      textOutside(capability, capabilities, (text) => `adding the capability ${text}`),
    ),
    ...fieldsAt(container, 'ports[].hostPort')
      .filter(({ value }) => typeof value === 'number' && value !== 0)
      .map((field) => ({ field, what: 'a hostPort', advice: 'Expose the port through a Service' })),
  ];
  if (level === 'restricted' && version >= 8) found.push(...mustBe(context.get('allowPrivilegeEscalation'), false));

  // Before 1.33, the server resets procMount unless a feature gate is on.
  const procMount = context.get('procMount');
  if (procMount.value === 'Unmasked' && serverVersion >= 33 && !(level === 'baseline' && mayRunAsRoot(pod, policy))) {
    found.push({ field: procMount, what: 'procMount: Unmasked', allowed: 'Default' });
  }
  if (version < 34) return found;
  const hosts = HANDLERS.flatMap((handler) =>
    ['httpGet', 'tcpSocket'].map((action) => fieldAt(container, `${handler}.${action}.host`)),
  );
  return [...found, ...hosts.flatMap((host) => textOutside(host, [], () => 'a host in a probe or a hook'))];
}

function inVolume(volume: Field, { level }: Policy): Forbidden[] {
  return (level === 'restricted' ? RESTRICTED_SOURCES : ['hostPath'])
    .map((source) => volume.get(source))
    .filter(({ node }) => node?.type === 'map' && !node.conditional)
    .map((field) => ({ field, what: `${field.key} volumes`, advice: 'Use a PersistentVolumeClaim or an emptyDir' }));
}

function inAnnotations(pod: Pod, policy: Policy): Forbidden[] {
  const appArmor = pod.annotations.entries.filter(({ key }) => String(key).startsWith(APPARMOR_ANNOTATION));
  const readsSeccomp = policy.version < 19 || copiesSeccompAnnotations(policy);
  const seccomp = readsSeccomp ? [undefined, ...pod.containers].map((owner) => seccompAnnotation(pod, owner)) : [];
  // Any other value that the standards forbid is not valid in the first place.
  return [...appArmor, ...seccomp]
    .filter(({ value }) => value === 'unconfined')
    .map((field) => ({ field, what: 'an unconfined profile', allowed: 'runtime/default' }));
}

function mustBe(field: Field, allowed: boolean): Forbidden[] {
  return field.value === !allowed ? [{ field, what: `${field.key}: ${String(!allowed)}`, allowed }] : [];
}

function textOutside(field: Field, allowed: readonly string[], describe: (text: string) => string): Forbidden[] {
  const { value } = field;
  return typeof value === 'string' && !allowed.includes(value) ? [{ field, what: describe(value) }] : [];
}

function allowedAt(since: ReadonlyMap<string, number>, { version }: Policy): string[] {
  return [...since].filter(([, first]) => first <= version).map(([name]) => name);
}
