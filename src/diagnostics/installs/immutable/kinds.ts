import { textsAt } from '../../manifests/built-in/engine/paths';
import { memberOf, membersOf } from './compared-field';
import { differencesIn } from './differences';
import { frozenFields, type UpdateRule } from './frozen';
import { service } from './services';
import { claim, csiDriver, storageClass, volume } from './storage';
import { job, pod, selectorOf, statefulSet } from './workloads';

const RECREATE = 'delete it and apply it again';

const binding = frozenFields('a binding', ['roleRef'], 'delete the binding first, or give it a new name');

const configMap: UpdateRule = (object) => {
  if (object.get('immutable').live !== true) return [];
  const differences = ['data', 'binaryData', 'immutable'].flatMap((key) => differencesIn(object.get(key)));
  const advice = 'give the ConfigMap a new name, or delete it first and restart the pods that use it';
  return [{ differences, rule: 'the ConfigMap there is immutable', advice }];
};

const quota: UpdateRule = (object) => {
  const scopes = object.at('spec.scopes');
  // Their order does not count.
  const [written, live] = [textsAt(scopes.field, '[]'), new Set(membersOf(scopes.live))];
  const isSame = !written || (written.size === live.size && [...written].every((scope) => live.has(scope)));
  return isSame ? [] : frozenFields('a ResourceQuota', ['spec.scopes'], RECREATE)(object, undefined);
};

const definition: UpdateRule = (object, minorVersion) => {
  const isEstablished = membersOf(object.at('status.conditions').live).some(
    (condition) => memberOf(condition, 'type') === 'Established' && memberOf(condition, 'status') === 'True',
  );
  const advice = 'define a resource with a new name, since deleting a CRD deletes all of its objects';
  return frozenFields('a CRD', isEstablished ? ['spec.scope', 'spec.names.kind'] : [], advice)(object, minorVersion);
};

/** By apiVersion and kind. Secrets are left out, since their values are never fetched. */
export const UPDATE_RULES: ReadonlyMap<string, UpdateRule> = new Map([
  ...['Deployment', 'ReplicaSet', 'DaemonSet'].map((kind) => [`apps/v1 ${kind}`, selectorOf(kind)] as const),
  ['apps/v1 StatefulSet', statefulSet],
  ['batch/v1 Job', job],
  ['v1 Pod', pod],
  ['v1 Service', service],
  ['v1 ConfigMap', configMap],
  ['v1 ResourceQuota', quota],
  ['v1 PersistentVolumeClaim', claim],
  ['v1 PersistentVolume', volume],
  ['storage.k8s.io/v1 StorageClass', storageClass],
  ['storage.k8s.io/v1 CSIDriver', csiDriver],
  [
    'storage.k8s.io/v1 VolumeAttributesClass',
    frozenFields('a VolumeAttributesClass', ['driverName', 'parameters'], 'make a class with a new name'),
  ],
  ['rbac.authorization.k8s.io/v1 RoleBinding', binding],
  ['rbac.authorization.k8s.io/v1 ClusterRoleBinding', binding],
  ['scheduling.k8s.io/v1 PriorityClass', frozenFields('a PriorityClass', ['value', 'preemptionPolicy'], RECREATE)],
  ['networking.k8s.io/v1 IngressClass', frozenFields('an IngressClass', ['spec.controller'], RECREATE)],
  ['node.k8s.io/v1 RuntimeClass', frozenFields('a RuntimeClass', ['handler'], RECREATE)],
  ['discovery.k8s.io/v1 EndpointSlice', frozenFields('an EndpointSlice', ['addressType'], RECREATE)],
  ['apiextensions.k8s.io/v1 CustomResourceDefinition', definition],
]);
