import type { V1Deployment, V1Pod, V1PodTemplateSpec } from '@kubernetes/client-node';
import { groupBy } from '../../../model/group-by';
import type { Wire } from '../../../model/wire';
import type { Account } from '../../rbac/policy';
import { hasFinished, ownerOf, type OwnerReference, type Pod, podOf } from '../pods/pod';
import { type ConfigMaps, configMapsOf, settingsNamed, settingsOf } from './settings';
import { type WatchScope, watchScopeOf } from './watch-scope';

/** A Deployment, StatefulSet or DaemonSet, or a pod that belongs to none of them. */
export interface Workload extends Configuration {
  readonly object: { readonly kind: string; readonly namespace: string; readonly name: string };
  readonly account: Account;
  readonly owner?: OwnerReference;
  /** Its own name, then those of its images and commands. A client calls itself by one of these. */
  readonly names: readonly string[];
  /** The ConfigMaps that may add to its configuration. */
  readonly configMaps: readonly string[];
  /** Absent where it has no such field. */
  readonly replicas?: number;
  /** Why it cannot create its pods. */
  readonly failure?: string;
  has(pod: Pod): boolean;
  configuredBy(configMaps: ConfigMaps): Configuration;
}

/** What its flags and environment say. */
interface Configuration {
  readonly scope?: WatchScope;
  readonly leaseNamespace?: string;
}

/** The fields that are read here are the same in a StatefulSet and a DaemonSet. */
export function workloadFrom(kind: string, { metadata = {}, spec, status }: Wire<V1Deployment>): Workload {
  const object = { kind, namespace: metadata.namespace ?? '', name: metadata.name ?? '' };
  const labels = Object.entries(spec?.selector.matchLabels ?? {});
  const failure = status?.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  return {
    ...fromTemplate(object, spec?.template ?? {}),
    owner: ownerOf(metadata),
    replicas: spec?.replicas,
    failure: failure?.message,
    // The Deployments of one chart often have the same selector, so the owner's name decides where there is one.
    has: (pod) =>
      pod.owner
        ? [object.name, `${object.name}-${pod.labels['pod-template-hash'] ?? ''}`].includes(pod.owner.name)
        : labels.length > 0 && labels.every(([key, value]) => pod.labels[key] === value),
  };
}

/** A workload for each pod, or set of replicas, that belongs to none of `known`. */
export function workloadsOfStrays(pods: readonly Wire<V1Pod>[], known: readonly Workload[]): Workload[] {
  const strays = pods
    .map((template) => ({ template, pod: podOf(template) }))
    .filter(({ pod }) => !hasFinished(pod) && pod.owner?.kind !== 'Job' && !known.some((each) => each.has(pod)));
  const keyOf = ({ owner, name }: Pod): string => (owner?.kind === 'ReplicaSet' ? owner.name : name);
  return [...groupBy(strays, ({ pod }) => [keyOf(pod)])].flatMap(([name, [first]]) => {
    if (!first) return [];
    const { namespace, owner } = first.pod;
    const object = { kind: owner?.kind === 'ReplicaSet' ? owner.kind : 'Pod', namespace, name };
    return { ...fromTemplate(object, first.template), owner, has: (pod: Pod) => keyOf(pod) === name };
  });
}

function fromTemplate(object: Workload['object'], template: Wire<V1PodTemplateSpec>): Omit<Workload, 'has'> {
  const { namespace, name } = object;
  const programs = (template.spec?.containers ?? []).flatMap(({ image = '', command = [] }) =>
    [image.replace(/@.*/, ''), ...command.slice(0, 1)].map((path) => path.replace(/^.*\/|:[^/]*$/g, '')),
  );
  const configuredBy = (configMaps: ConfigMaps): Configuration => {
    const settings = settingsOf(namespace, template, configMaps);
    const [[, leaseNamespace] = []] = settingsNamed(settings, /leaderelect(?:ion)?(?:resource)?namespace$/);
    return { scope: watchScopeOf(namespace, settings), leaseNamespace };
  };
  return {
    object,
    account: { namespace, name: template.spec?.serviceAccountName ?? 'default' },
    names: [name, ...programs],
    configMaps: configMapsOf(template),
    configuredBy,
    ...configuredBy(new Map()),
  };
}
