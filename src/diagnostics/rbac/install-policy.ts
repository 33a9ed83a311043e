import { Expression } from '../../model/change';
import { findObjects, type Install } from '../../model/install';
import type { KubeObject } from '../../model/object';
import type { Location } from '../../model/origin';
import { serviceAccountPath, WORKLOAD_KINDS } from '../../model/workloads';
import { entryOf, itemsOf, nodeAt, type Path, textAt, type YamlEntry, type YamlNode } from '../../yaml/tree';
import type { Binding, Named, Policy, Role, Rule } from './policy';
import { certainRulesOf, rulesOf } from './written-rules';

const ROLE_KINDS = ['Role', 'ClusterRole'];
const BINDING_KINDS = ['RoleBinding', 'ClusterRoleBinding'];
/** The kinds that decide who may do what. */
export const POLICY_KINDS = [...ROLE_KINDS, ...BINDING_KINDS, 'ServiceAccount', ...WORKLOAD_KINDS];

/**
 * An object of the user's files. Its `name` and `namespace` are as it is installed, as far as the files decide that.
 */
export interface SourceObject extends Named {
  readonly object: KubeObject;
  /** Of the whole object. */
  readonly location: Location;
}

export interface SourceRole extends Role, SourceObject {
  /** Its `rules`, less those that a chart renders only with some values. */
  readonly certainRules: readonly Rule[];
  /** False if aggregation would erase a new rule or hand it to others, or if there is no list to write it in. */
  readonly takesRules: boolean;
  /** Equal for all the roles whose new rules would be written in one place. */
  readonly listKey: string;
  /** As `listKey`, and also equal for two lists that are not written yet and would go in one map. */
  readonly placeKey: string;
}

export interface SourceBinding extends Binding, SourceObject {}

export interface SourceWorkload extends SourceObject {
  readonly account: string;
  readonly accountPath: Path;
}

/** The roles, bindings, accounts and workloads of one install. */
export interface InstallPolicy extends Policy<SourceRole, SourceBinding> {
  readonly chart?: string;
  readonly supersedes: readonly InstallPolicy[];
  readonly accounts: readonly SourceObject[];
  readonly workloads: readonly SourceWorkload[];
}

// Every refusal in a log asks for the policy of every install.
const policies = new WeakMap<Install, InstallPolicy>();

export function policyOf(install: Install): InstallPolicy {
  const known = policies.get(install);
  if (known) return known;
  const policy = {
    chart: install.chart,
    supersedes: install.supersedes?.map(policyOf) ?? [],
    roles: rolesIn(install),
    bindings: sourceObjects(install, BINDING_KINDS).map(bindingOf),
    accounts: sourceObjects(install, ['ServiceAccount']),
    workloads: sourceObjects(install, WORKLOAD_KINDS).flatMap((workload) => {
      const accountPath = serviceAccountPath(workload.object);
      return accountPath
        ? { ...workload, accountPath, account: textAt(workload.object.root, ...accountPath) ?? 'default' }
        : [];
    }),
  };
  policies.set(install, policy);
  return policy;
}

function sourceObjects(install: Install, kinds: readonly string[]): SourceObject[] {
  return findObjects(install, { kinds }).flatMap((object) => {
    const location = object.origin.locate([], 'value');
    return location ? { ...namedIn(nodeAt(object.root, 'metadata'), object.kind), object, location } : [];
  });
}

function namedIn(node: YamlNode | undefined, kind = textAt(node, 'kind') ?? ''): Named {
  const namespace = kind.startsWith('Cluster') ? undefined : textAt(node, 'namespace');
  return { kind, name: textAt(node, 'name') ?? '', namespace };
}

function bindingOf(binding: SourceObject): SourceBinding {
  const { root } = binding.object;
  const subjects = itemsOf(nodeAt(root, 'subjects')).map((subject) => namedIn(subject));
  return { ...binding, roleRef: namedIn(nodeAt(root, 'roleRef')), subjects };
}

/** An aggregated ClusterRole has the rules of the roles that it selects. */
function rolesIn(install: Install): SourceRole[] {
  const roles = sourceObjects(install, ROLE_KINDS).map(roleOf);
  return roles.map((role) => {
    const selectors = itemsOf(nodeAt(role.object.root, 'aggregationRule', 'clusterRoleSelectors'));
    if (selectors.length === 0) return role;
    const parts = roles.filter((part) => selectors.some((selector) => selects(selector, part.object)));
    return {
      ...role,
      rules: parts.flatMap(({ rules }) => rules),
      certainRules: parts.flatMap((part) => part.certainRules),
    };
  });
}

function roleOf(role: SourceObject): SourceRole {
  const { root, origin, templated } = role.object;
  // The cluster copies such a role's rules to everyone who may view, edit or administer a namespace.
  const isForPeople = ['view', 'edit', 'admin'].some((level) =>
    nodeAt(root, 'metadata', 'labels', `rbac.authorization.k8s.io/aggregate-to-${level}`),
  );
  const list = isForPeople || entryOf(root, 'aggregationRule') ? undefined : origin.locate(['rules'], 'value');
  const {
    uri,
    range: { start },
  } = list ?? role.location;
  const rules = rulesOf(nodeAt(root, 'rules'));
  const certainRules = templated ? certainRulesOf(nodeAt(root, 'rules')) : rules;
  const placeKey = `${uri} ${start.line}:${start.character}`;
  const spelling = origin.spellingAt(['rules']);
  return {
    ...role,
    rules,
    certainRules,
    takesRules: list !== undefined,
    listKey: spelling instanceof Expression ? `${placeKey} ${spelling.text}` : placeKey,
    placeKey,
  };
}

function selects(selector: YamlNode, { kind, root }: KubeObject): boolean {
  const labels = nodeAt(selector, 'matchLabels');
  const matches = ({ key, value }: YamlEntry): boolean => textAt(root, 'metadata', 'labels', key) === textAt(value);
  return kind === 'ClusterRole' && labels?.type === 'map' && labels.entries.every(matches);
}
