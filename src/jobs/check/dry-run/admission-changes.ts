// A dry run stores nothing, so the server judges each object by settings that the same install may be about to change.
import { lastAppliedOf } from '../../../cluster/objects/dry-run/last-applied';
import { readLive } from '../../../cluster/objects/dry-run/requests';
import type { KubeObject } from '../../../model/object';
import { servedKind } from '../../../model/target/discovery';
import { asObject, asObjects, type JsonObject } from '../../../model/target/json';
import type { Workspace } from '../../../sources/workspace';
import { writtenValueOf } from '../../../yaml/value';
import { type Cluster, isAddressable } from './ask';
import { type DeployedWith, deliveryOf } from './delivery';

interface Refusal {
  readonly object: KubeObject;
  readonly namespace: string;
  readonly message: string;
}

/** A kind of object on which some refusals depend. */
interface Setting {
  readonly kinds: readonly string[];
  readonly refuses: RegExp;
  /** The fields that matter. Absent for the `spec`. */
  readonly partOf?: (object: JsonObject) => unknown;
  /** Whether this live object has to do with the refusal. */
  readonly decides: (live: JsonObject, refusal: Refusal) => boolean;
  /** The server adds nothing to the part, so what only the live object has may be about to be removed. */
  readonly hasNoDefaults?: boolean;
  /** One that does not exist yet can help too, as it fills in fields. */
  readonly suppliesDefaults?: boolean;
}

const metadataOf = (object: JsonObject): JsonObject => asObject(object.metadata) ?? {};
const labelsOf = (object: JsonObject): JsonObject => asObject(metadataOf(object).labels) ?? {};
const isItsNamespace: Setting['decides'] = (live, { namespace }) => metadataOf(live).name === namespace;
const isInItsNamespace: Setting['decides'] = (live, { namespace }) => metadataOf(live).namespace === namespace;

const SETTINGS: readonly Setting[] = [
  {
    kinds: ['Namespace'],
    refuses: /violates PodSecurity/,
    partOf: (namespace) =>
      Object.fromEntries(
        Object.entries(labelsOf(namespace)).filter(([key]) => key.startsWith('pod-security.kubernetes.io/enforce')),
      ),
    decides: isItsNamespace,
    hasNoDefaults: true,
  },
  // Policies and webhooks select namespaces by their labels.
  { kinds: ['Namespace'], refuses: /AdmissionPolicy|webhook "/, partOf: labelsOf, decides: isItsNamespace },
  { kinds: ['LimitRange'], refuses: /(?:usage|ratio) per \w+ is/, decides: isInItsNamespace, suppliesDefaults: true },
  {
    kinds: ['LimitRange'],
    refuses: /failed quota|must be less than or equal to \S+ limit/,
    decides: isInItsNamespace,
    suppliesDefaults: true,
  },
  {
    kinds: ['ResourceQuota'],
    refuses: /(?:exceeded|failed) quota/,
    decides: (live, refusal) =>
      isInItsNamespace(live, refusal) && /quota: ([\w.-]+)/.exec(refusal.message)?.[1] === metadataOf(live).name,
    hasNoDefaults: true,
  },
  { kinds: ['Service'], refuses: /already allocated/, decides: holdsAllocation },
  {
    kinds: ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'],
    refuses: /ValidatingAdmissionPolicy '/,
    decides: (live, { message }) => message.includes(`'${String(metadataOf(live).name)}'`),
  },
  {
    kinds: ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration'],
    refuses: /webhook "/,
    partOf: ({ webhooks }) => webhooks,
    decides: ({ webhooks }, { message }) =>
      (asObjects(webhooks) ?? []).some(({ name }) => message.includes(`webhook "${String(name)}"`)),
  },
];

/** A sentence, if the install changes an object that the refusal depends on. */
export async function doubtFromAdmission(
  refusal: Refusal,
  { objects, rendering }: DeployedWith,
  deps: Cluster & { readonly workspace: Workspace },
): Promise<string | undefined> {
  for (const setting of SETTINGS.filter(({ refuses }) => refuses.test(refusal.message))) {
    // Plain files are applied a folder at a time.
    const inFiles = rendering ? [] : await deps.workspace.objects(setting.kinds);
    const isPeer = ({ kind, name, namespace, templated }: KubeObject): boolean =>
      setting.kinds.includes(kind) &&
      !templated &&
      !(kind === refusal.object.kind && name === refusal.object.name && namespace === refusal.object.namespace);
    for (const other of [...objects, ...inFiles].filter(isPeer)) {
      const { namespace } = deliveryOf(other, rendering, deps.connection.namespace);
      if (await changesSetting(other, namespace, setting, refusal, deps)) {
        return `Your files also change ${other.kind} ${other.name ?? ''}, which may let this pass.`;
      }
    }
  }
  return undefined;
}

async function changesSetting(
  { apiVersion, kind, name, root }: KubeObject,
  itsNamespace: string,
  { decides, partOf = ({ spec }) => spec, hasNoDefaults, suppliesDefaults = false }: Setting,
  refusal: Refusal,
  { connection, catalog }: Cluster,
): Promise<boolean> {
  const served = servedKind(await catalog.ready(), apiVersion, kind);
  if (!served || !isAddressable(name)) return false;
  const namespace = served.namespaced ? itsNamespace : undefined;
  const written = asObject(writtenValueOf(root)) ?? {};
  const live = await readLive(connection, { apiVersion, resource: served.resource, namespace, name });
  if (typeof live !== 'object') {
    const mayHelp = live === 'forbidden' || suppliesDefaults;
    return mayHelp && decides({ ...written, metadata: { name, namespace } }, refusal);
  }
  if (!decides(live, refusal)) return false;
  const previous = lastAppliedOf(live) ?? (hasNoDefaults ? live : written);
  return !isWithin(partOf(written), partOf(live)) || !isWithin(partOf(previous), partOf(written));
}

/** Whether the Service has the node port or the address that the server calls taken. */
function holdsAllocation(service: JsonObject, { message }: Refusal): boolean {
  const { ports, healthCheckNodePort, clusterIPs } = asObject(service.spec) ?? {};
  const held = [(asObjects(ports) ?? []).map(({ nodePort }) => nodePort), healthCheckNodePort, clusterIPs].flat();
  const words = new Set(message.split(/:?[\s",]+/));
  return held.some((value) => (typeof value === 'string' || typeof value === 'number') && words.has(String(value)));
}

/** Whether `whole` has all that `part` sets. A quantity may be a number in one, and text in the other. */
function isWithin(part: unknown, whole: unknown): boolean {
  if (part === undefined || part === null) return true;
  if (Array.isArray(part)) {
    const items: readonly unknown[] = Array.isArray(whole) ? whole : [];
    return part.length === items.length && part.every((item, index) => isWithin(item, items[index]));
  }
  const map = asObject(part);
  if (map) return Object.entries(map).every(([key, value]) => isWithin(value, asObject(whole)?.[key]));
  return part === whole || (typeof part === 'number' && String(part) === whole);
}
