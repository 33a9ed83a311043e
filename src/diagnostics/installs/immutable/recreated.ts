import type { KubeObject } from '../../../model/object';
import { isAbsent, nodeAt, type YamlEntry } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';

const ANY = /^/;

/** Annotations and labels, each with the values that make a tool create the object anew, or leave it as it is. */
const MARKS = new Map([
  ['helm.sh/hook', ANY],
  ['argocd.argoproj.io/hook', ANY],
  ['argocd.argoproj.io/sync-options', /\b(Replace|Force)=true\b/i],
  ['kustomize.toolkit.fluxcd.io/force', /^enabled$/i],
  ['kustomize.toolkit.fluxcd.io/ssa', /^(IfNotPresent|Ignore)$/i],
  ['kustomize.toolkit.fluxcd.io/reconcile', /^disabled$/i],
  ['kapp.k14s.io/update-strategy', /^(fallback-on-replace|always-replace|skip)$/],
  ['kapp.k14s.io/versioned', ANY],
  ['kapp.k14s.io/exists', ANY],
  ['kapp.k14s.io/noop', ANY],
  ['kluctl.io/hook', ANY],
  ['action.timoni.sh/force', /^enabled$/i],
  ['action.timoni.sh/one-off', /^enabled$/i],
  ['strategy.spinnaker.io/recreate', /^true$/i],
  ['strategy.spinnaker.io/versioned', /^true$/i],
  ['werf.io/delete-policy', /\bbefore-creation/],
  ['client.lifecycle.config.k8s.io/mutation', /^ignore$/],
  ['addonmanager.kubernetes.io/mode', ANY],
]);

/** Whether the object's own metadata says that a change to it is never sent as a patch, or may say so once rendered. */
export function isRecreated({ root }: KubeObject): boolean {
  const metadata = nodeAt(root, 'metadata');
  if (isAbsent(nodeAt(metadata, 'name')) && !isAbsent(nodeAt(metadata, 'generateName'))) return true;
  const [annotations, labels] = [nodeAt(metadata, 'annotations'), nodeAt(metadata, 'labels')];
  // A template can write a hook's annotations where the tree does not show them.
  if (annotations?.type === 'unknown' || (annotations?.type === 'map' && annotations.open)) return true;
  return [annotations, labels].some((map) => map?.type === 'map' && map.entries.some(isMark));
}

function isMark({ key, value }: YamlEntry): boolean {
  const values = MARKS.get(key);
  return values !== undefined && (value.type === 'unknown' || values.test(spellingOf(value) ?? ''));
}
