import type { YamlDocument, YamlMap } from '../../yaml/tree';
import { RELEASE_NAMESPACE } from './chart-names';
import { bestFit, isPattern } from './name-patterns';
import {
  type Account,
  type Binding,
  type Grant,
  grantsOf,
  type Named,
  type Policy,
  type Role,
  type Rule,
} from './policy';
import type { RulesNode } from './rule-edits';

/** A document in one of the user's files. */
export interface Place {
  readonly uri: string;
  /** As a message names it. */
  readonly file: string;
  /** Of the whole file. */
  readonly text: string;
  readonly document: YamlDocument;
  /** Of the document in the file. */
  readonly offset: number;
}

/** An object's `name` and `namespace` are as it is installed, as far as the files decide that. */
export interface SourceObject extends Named {
  readonly place: Place;
  readonly root: YamlMap;
}

/** Where a role's rules are written: in the role, in a chart's values, or in a named template. */
export interface RuleList extends RulesNode {
  readonly place: Place;
}

export interface SourceRole extends Role, SourceObject {
  /** Its `rules`, less those that a chart renders only with some values. */
  readonly certainRules: readonly Rule[];
  /** Where a new rule goes. Absent if it would be erased, as in an aggregated role, or if there is no such place. */
  readonly list?: RuleList;
}

export interface SourceBinding extends Binding, SourceObject {}

export interface SourceWorkload extends SourceObject {
  readonly account: string;
  readonly podSpec: YamlMap;
}

/** What is installed together: a chart, a kustomization, or all the plain files. */
export interface Bundle extends Policy<SourceRole, SourceBinding> {
  readonly chart?: string;
  readonly accounts: readonly SourceObject[];
  readonly workloads: readonly SourceWorkload[];
}

export type SourcePolicy = readonly Bundle[];
export type SourceGrant = Grant<SourceRole, SourceBinding>;

/** The roles that the files bind to a real account by name. */
export function sourceGrantsOf(source: SourcePolicy, account: Account): SourceGrant[] {
  return installsOf(source, account).flatMap((bundle) => grantsOf(bundle, account));
}

/** The bundles that name a real account, each as it would be if it had installed that account. */
export function installsOf(source: SourcePolicy, account: Account, worksIn = account.namespace): Bundle[] {
  return source.flatMap((bundle) => {
    const written = bestFit(accountNamesOf(bundle), account.name, bundle.chart);
    return written === undefined ? [] : install(bundle, written, account, worksIn);
  });
}

function accountNamesOf({ bindings, workloads }: Bundle): Set<string> {
  const subjects = bindings.flatMap((binding) => binding.subjects).filter(({ kind }) => kind === 'ServiceAccount');
  return new Set([...subjects.map(({ name }) => name), ...workloads.map(({ account }) => account)]);
}

/**
 * Fills in what the files leave open: the account that they call `written` is this one, and is installed in its
 * namespace. A Role whose namespace is some other expression is taken to be where the account works.
 */
export function install(bundle: Bundle, written: string, account: Account, worksIn = account.namespace): Bundle {
  const nameOf = (name: string): string => (name === written ? account.name : name);
  const placed = <T extends Named>(object: T, elsewhere = account.namespace): T => {
    const { kind, namespace = RELEASE_NAMESPACE } = object;
    if (kind.startsWith('Cluster') || !isPattern(namespace)) return object;
    return { ...object, namespace: namespace === RELEASE_NAMESPACE ? account.namespace : elsewhere };
  };
  const subjectOf = (subject: Named, binding: Binding): Named =>
    subject.kind === 'ServiceAccount'
      ? placed({ ...subject, name: nameOf(subject.name), namespace: subject.namespace ?? binding.namespace })
      : subject;
  return {
    chart: bundle.chart,
    roles: bundle.roles.map((role) => placed(role, worksIn)),
    bindings: bundle.bindings.map((binding) => ({
      ...placed(binding, worksIn),
      subjects: binding.subjects.map((subject) => subjectOf(subject, binding)),
    })),
    accounts: bundle.accounts.map((other) => placed({ ...other, name: nameOf(other.name) })),
    workloads: bundle.workloads.map((workload) => placed({ ...workload, account: nameOf(workload.account) })),
  };
}

/** Equal for all the roles whose new rules would be written in one place. */
export function listKeyOf({ list, place, root }: SourceRole): string {
  const start = list?.node?.span.start ?? root.span.start;
  const { uri, offset } = list?.place ?? place;
  return `${uri} ${offset + start}`;
}
