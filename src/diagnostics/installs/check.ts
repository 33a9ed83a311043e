// The rules that judge an object together with the rest of its install, and with what the cluster holds.
import type { KubeObject } from '../../model/object';
import { doubtful, isError, type Problem } from '../../model/rule';
import { servedKind } from '../../model/target/discovery';
import type { Labels } from '../../model/target/held-objects';
import type { JsonObject } from '../../model/target/json';
import type { Target } from '../../model/target/target';
import { nodeAt, stringAt, type YamlNode } from '../../yaml/tree';
import { nodeOf } from '../../yaml/value';
import { checkImmutable, hasImmutableFields } from './immutable/check';
import { isRecreated } from './immutable/recreated';
import { checkLinks } from './links/check';
import type { Member } from './members/member';
import { labelsAt } from './members/pod-template';
import type { Surroundings } from './members/surroundings';
import { checkPodSecurity } from './pod-security/check';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const SYNC_MARKS = [
  ['labels', 'kustomize.toolkit.fluxcd.io/name', 'Flux'],
  ['labels', 'helm.toolkit.fluxcd.io/name', 'Flux'],
  ['labels', 'argocd.argoproj.io/instance', 'Argo CD'],
  ['annotations', 'argocd.argoproj.io/tracking-id', 'Argo CD'],
] as const;

/** What is known of the way in which an install meets the objects that are there already. */
export interface Applying {
  /** Whether its objects are deleted and created where a patch is refused, or may be others than they seem. */
  isReplacing(): boolean;
  /** Why the real objects may differ from these, as a sentence. */
  readonly doubt?: string;
  /** The Flux or Argo CD object that applies it has been read. */
  readonly isDeclared: boolean;
}

export interface InstallContext {
  readonly around: Surroundings;
  readonly applying: Applying;
  readonly target: Target;
  /** A file as a message names it. */
  nameOf(uri: string): string;
}

/** `object` gives the member's tree. It is called only where the tree matters, since it may have to parse it again. */
export function checkInInstall(member: Member, object: () => KubeObject, context: InstallContext): Problem[] {
  if (!member.isWhole) return [];
  return [
    ...checkLinks(member, context.around),
    ...checkAdmission(member, object, context),
    ...checkUpdate(member, object, context),
  ];
}

function checkAdmission(member: Member, object: () => KubeObject, context: InstallContext): Problem[] {
  const { around } = context;
  const name = member.pods && around.namespaceInCluster(member.namespace);
  const labelled = name === undefined ? undefined : namespaceLabels(name, context);
  if (name === undefined || labelled?.labels[ENFORCE] === undefined) return [];
  // OpenShift fills in a pod's security settings before they are judged.
  if (servedKind(context.target.discovery, 'security.openshift.io/v1', 'SecurityContextConstraints')) return [];
  return checkPodSecurity(object(), { name, ...labelled }, around.held?.minorVersion());
}

/** As they are once the install's own Namespace has been applied over the cluster's. */
function namespaceLabels(name: string, context: InstallContext): { labels: Labels; source: string } | undefined {
  const { around } = context;
  const written = around.nearest((scope) => scope.named('Namespace', name).filter(({ member }) => member.labels));
  const levels = new Set(written?.map(({ member }) => member.labels?.[ENFORCE]));
  // Files that disagree are alternatives, and nothing says which is meant.
  if (!written || levels.size > 1) return undefined;
  const own = written[0]?.member;
  if (own?.labels?.[ENFORCE] !== undefined) {
    return { labels: own.labels, source: own.uri === undefined ? 'this install' : context.nameOf(own.uri) };
  }
  const live = around.held?.objectOf({ apiVersion: 'v1', kind: 'Namespace' }, undefined, name);
  if (!around.held || typeof live !== 'object') return undefined;
  const metadata = metadataOf(live);
  const isRemoved = own && (!own.isWhole || stringAt(metadata, 'annotations', LAST_APPLIED)?.includes(`"${ENFORCE}"`));
  return isRemoved ? undefined : { labels: labelsAt(metadata).labels, source: around.held.context };
}

function checkUpdate(member: Member, object: () => KubeObject, context: InstallContext): Problem[] {
  const { around, applying, target } = context;
  const { apiVersion, kind, name, namespace } = member;
  const { held } = around;
  if (!held || !name) return [];
  const schema = target.schemaOf(apiVersion, kind);
  if (!hasImmutableFields(member, schema)) return [];
  const live = held.objectOf(member, around.namespaceInCluster(namespace), name);
  if (typeof live !== 'object' || isRecreated(object())) return [];
  const server = { minorVersion: held.minorVersion(), schema };
  const problems = checkImmutable(object(), live, held.context, server);
  if (problems.length === 0 || applying.isReplacing()) return [];
  const doubt = applying.doubt ?? doubtOf(member, live, context);
  const release = stringAt(metadataOf(live), 'annotations', 'meta.helm.sh/release-name');
  return problems.map((problem) => withDoubt({ ...problem, facts: { ...problem.facts, release } }, doubt));
}

export function withDoubt(problem: Problem, doubt: string | undefined): Problem {
  return doubt && isError(problem) ? doubtful({ ...problem, message: `${problem.message} ${doubt}` }) : problem;
}

function doubtOf(member: Member, live: JsonObject, context: InstallContext): string | undefined {
  const { around, applying } = context;
  const metadata = metadataOf(live);
  const livesIn = stringAt(metadata, 'namespace');
  if (livesIn && around.certainNamespace(member.namespace) === undefined) {
    return `The manifest names no namespace, so it was compared with the one in ${livesIn}.`;
  }
  const copy = around.copiesOf(member).find(({ isWhole }) => isWhole)?.uri;
  if (copy !== undefined) return `${context.nameOf(copy)} has this object too, and may be the one for this cluster.`;
  const [, , tool] = SYNC_MARKS.find(([map, key]) => nodeAt(metadata, map, key)) ?? [];
  return tool && !applying.isDeclared ? `${tool} applies it, and may be set to replace it.` : undefined;
}

/** Remembered, since every workload of a file asks for its Namespace's on each keystroke. */
const metadatas = new WeakMap<JsonObject, YamlNode>();

function metadataOf(live: JsonObject): YamlNode {
  const metadata = metadatas.get(live) ?? nodeOf(live.metadata);
  metadatas.set(live, metadata);
  return metadata;
}
