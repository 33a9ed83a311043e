// The signs that an object brings about others that no manifest shows: it is an operator's, a hook, or a deployer.
import type { KubeObject } from '../../../model/object';
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { itemsOf, nodeAt, stringAt, type YamlMap } from '../../../yaml/tree';
import { valueOf } from '../../../yaml/value';
import { fieldsAt, textsIn } from './fields';
import { containersIn, podSpecOf } from './pod-template';
import { isKnownMaker } from './provided';

export interface CreationHints {
  /** Text that may name what it makes. */
  readonly mentions: string;
  /** It is for an operator, which may make any object and will name that after it. */
  readonly isOperated: boolean;
  /** Writes that it may make or, for a role, allows, such as `create secrets`. */
  readonly permissions: readonly string[];
  /** Of a Flux Kustomization or an Application that replaces what it cannot patch: its folders in the repository. */
  readonly replacesIn: readonly string[];
}

/** Their resources route to, watch or guard what is there already. */
const MAKE_NOTHING =
  /^(route\.openshift\.io|keda\.sh|autoscaling\.k8s\.io|cilium\.io|(.+\.)?(istio\.io|linkerd\.io|traefik\.io|traefik\.containo\.us|cert-manager\.io|external-secrets\.io))$/;
const WATCH_OR_ROUTE =
  /^((Service|Pod)Monitor|PrometheusRule|Probe|[A-Z]+Route|ReferenceGrant|(Backend|Frontend)Config)$/;
const DEPLOYERS =
  /^(helm\.toolkit\.fluxcd\.io|kustomize\.toolkit\.fluxcd\.io|helm\.cattle\.io|operators\.coreos\.com|kappctrl\.k14s\.io)$/;
const WRITING_VERBS = ['create', 'update', 'patch', '*'];
const SCRIPT_THAT_MAKES = /\b(kubectl|oc)\b.*\b(create|apply|replace|patch)\b|^\s*kind: *(Secret|ConfigMap)\b/m;
/** Annotations that ask a controller for an object of that name. */
const ASKS_FOR = /secret-?name|serving-cert/i;
/** A Job whose image and command have none of these words does other work. */
const JOB_THAT_MAKES = /secret|configmap|kube|k8s|\boc\b|cert|tls/i;

export function creationHintsOf(object: KubeObject, group: string): CreationHints {
  const { kind, root } = object;
  const isDeployer = DEPLOYERS.test(group) || (group === 'argoproj.io' && kind.startsWith('Application'));
  const isOperated =
    !isBuiltInGroup(group) &&
    !isKnownMaker(kind) &&
    !MAKE_NOTHING.test(group) &&
    !WATCH_OR_ROUTE.test(kind) &&
    !podSpecOf(object);
  return {
    mentions: mentionsOf(object, isOperated).join('\n'),
    isOperated,
    permissions: isDeployer ? ['* *'] : permissionsOf(object),
    replacesIn: isDeployer ? replacedFolders(root) : [],
  };
}

function mentionsOf(object: KubeObject, isOperated: boolean): string[] {
  const { kind, root } = object;
  if (isOperated) return textsIn(nodeAt(root, 'spec') ?? root);
  if (kind === 'ConfigMap') return textsIn(nodeAt(root, 'data')).filter((text) => SCRIPT_THAT_MAKES.test(text));
  const podSpec = ['Job', 'CronJob', 'Pod'].includes(kind) ? podSpecOf(object) : undefined;
  const words = (podSpec ? containersIn(podSpec) : []).flatMap((container) =>
    ['image', 'command', 'args', 'env.*.name', 'env.*.value'].flatMap((pattern) => fieldsAt(container, pattern)),
  );
  const commands = words.some(({ node }) => JOB_THAT_MAKES.test(textsIn(node).join(' '))) ? words : [];
  const annotations = nodeAt(root, 'metadata', 'annotations');
  const requests = annotations?.type === 'map' ? annotations.entries.filter(({ key }) => ASKS_FOR.test(key)) : [];
  const isCertified =
    kind === 'Ingress' &&
    annotations?.type === 'map' &&
    annotations.entries.some(({ key }) => /issuer$|tls-acme$/.test(key));
  const certificates = isCertified ? fieldsAt({ path: [], node: root }, 'spec.tls.*.secretName') : [];
  return [...[...commands, ...certificates].map(({ node }) => node), ...requests.map(({ value }) => value)].flatMap(
    textsIn,
  );
}

function permissionsOf({ kind, root }: KubeObject): string[] {
  // With a name that is computed, encrypted or half typed, it may be any object of its kind.
  const name = stringAt(root, 'metadata', 'name');
  const isUnnamed = name === undefined ? !nodeAt(root, 'metadata', 'generateName') : name.startsWith('ENC[');
  if (isUnnamed) return [`create ${resourceOf(kind)}`];
  if (kind !== 'Role' && kind !== 'ClusterRole') return [];
  const permissions = itemsOf(nodeAt(root, 'rules')).flatMap((rule) => {
    const verbs = textsIn(nodeAt(rule, 'verbs')).filter((verb) => WRITING_VERBS.includes(verb));
    const groups = itemsOf(nodeAt(rule, 'apiGroups')).map((item) => stringAt(item) ?? '*');
    const resources = groups.some((one) => one === '*' || isBuiltInGroup(one))
      ? textsIn(nodeAt(rule, 'resources'))
      : [];
    const names = textsIn(nodeAt(rule, 'resourceNames'));
    const targets =
      names.length > 0 ? resources.flatMap((resource) => names.map((one) => `${resource}/${one}`)) : resources;
    return verbs.flatMap((verb) => targets.map((target) => `${verb} ${target}`));
  });
  return [...new Set(permissions)];
}

/** The plural of a built-in kind. */
export function resourceOf(kind: string): string {
  return `${kind.toLowerCase().replace(/s$/, 'se')}s`;
}

/** Whether a Flux Kustomization or HelmRelease, or an Application, deletes and creates what it cannot patch. */
export function replacesObjects(root: YamlMap): boolean {
  const spec = nodeAt(root, 'spec');
  const isForced = [nodeAt(spec, 'force'), nodeAt(spec, 'upgrade', 'force')].some((node) => valueOf(node) === true);
  return (
    isForced || textsIn(nodeAt(spec, 'syncPolicy', 'syncOptions')).some((one) => /^(Replace|Force)=true$/.test(one))
  );
}

function replacedFolders(root: YamlMap): string[] {
  if (!replacesObjects(root)) return [];
  const paths = ['spec.path', 'spec.source.path', 'spec.sources.*.path'].flatMap((pattern) =>
    fieldsAt({ path: [], node: root }, pattern).map(({ node }) => stringAt(node) ?? ''),
  );
  return (paths.length > 0 ? paths : ['']).map((path) => path.replace(/^\.?\/|^\.$|\/$/g, ''));
}
