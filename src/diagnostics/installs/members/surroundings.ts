import type { HeldObjects } from '../../../model/target/held-objects';
import { nodeOf } from '../../../yaml/value';
import { COMPUTED, folderOf, type Member } from './member';
import type { MemberIndex, Provider } from './member-index';
import { accountOf, allows, type Grant } from './grants';
import { type Content, contentOf } from './provided';
import type { Reference } from './references';

/** The namespace of the objects that name none. */
export interface DefaultNamespace {
  readonly name: string;
  /** `context`: it is what kubectl would use, unless it is given `-n`. `guessed`: it only stands in for the real one. */
  readonly certainty: 'named' | 'context' | 'guessed';
}

/** The objects that are applied together. */
export interface InstallMembers {
  /** Those of the same rendering, or of the same file. */
  readonly own: MemberIndex;
  /** For plain files: those of the same folder, and those of all files. Undefined until they have been read. */
  wider(): readonly MemberIndex[] | undefined;
}

interface Guesses {
  /** The install may really have more objects, or other names. */
  readonly isUncertain?: boolean;
  /** A word in its names that stands in for the release's name. */
  readonly standIn?: string;
}

const CLUSTER_SCOPED =
  /^(Namespace|ClusterRole(Binding)?|CustomResourceDefinition|(Storage|Ingress|Gateway|Priority|Runtime)Class)$/;

/** What an object meets when it is deployed: the rest of its install, and what the cluster holds. */
export class Surroundings {
  /** What the rules could neither find nor rule out, such as `Secret login`. */
  readonly unverified = new Set<string>();

  constructor(
    readonly install: InstallMembers,
    readonly defaultNamespace: DefaultNamespace,
    /** Absent without a cluster that answers. */
    readonly held: HeldObjects | undefined,
    private readonly guesses: Guesses = {},
  ) {}

  /** The files nearest first. Undefined until they have been read. */
  get scopes(): readonly MemberIndex[] | undefined {
    const wider = this.install.wider();
    return wider && [this.install.own, ...wider];
  }

  /** Those close enough to be surely applied with the object. */
  get neighbours(): readonly MemberIndex[] {
    return this.scopes?.slice(0, 2) ?? [this.install.own];
  }

  /**
   * What the nearest scope that has any gives, since files further away may be another environment's. Undefined while
   * that is not known.
   */
  nearest<T>(find: (scope: MemberIndex) => readonly T[]): readonly T[] | undefined {
    const own = find(this.install.own);
    if (own.length > 0) return own;
    const wider = this.install.wider();
    for (const scope of wider ?? []) {
      const found = find(scope);
      if (found.length > 0) return found;
    }
    return wider && [];
  }

  providersOf({ kind, name, namespace }: Reference, from: Member): readonly Provider[] | undefined {
    const isUsable = (provider: Provider): boolean =>
      this.reaches(provider, namespace) && !this.isAlternative(provider.member, from);
    return this.nearest((scope) => scope.named(kind, name).filter(isUsable));
  }

  /** Whether the one is applied with the other, into the same namespace. */
  isBeside(other: Member, member: Member): boolean {
    return this.mayBeIn(other, member.namespace) && !this.isAlternative(other, member);
  }

  /** Whether the other's folder has its own copy of the member, as `prod/` has of what is in `dev/`. */
  isAlternative(other: Member, member: Member): boolean {
    const folder = folderOf(other.uri);
    return folder !== folderOf(member.uri) && this.copiesOf(member).some((copy) => folderOf(copy.uri) === folder);
  }

  /** The objects of other files that would take the member's place in a cluster. */
  copiesOf({ kind, name = '', namespace, uri }: Member): Member[] {
    const named = this.install.wider()?.at(-1)?.named(kind, name) ?? [];
    return named.flatMap(({ member }) =>
      member.kind === kind && member.uri !== uri && this.mayBeIn(member, namespace) ? member : [],
    );
  }

  /** Whether something in the install may write this for the member. A pod cannot make what it needs to start. */
  mayWrite(
    verbs: readonly string[],
    resource: string,
    member: Member,
    name?: string,
    namespace = member.namespace,
  ): boolean {
    const own = accountOf(member);
    const isShared = (account: string): boolean =>
      account !== own ||
      this.neighbours.some((scope) =>
        scope.workloadsWith(account).some(({ pods }) => pods?.owner !== member.pods?.owner),
      );
    const holds = (grant: Grant): boolean =>
      allows(grant, verbs, resource, name) &&
      (!grant.within || this.mayBeIn(grant.within, namespace)) &&
      (grant.accounts.length === 0 || grant.accounts.some(isShared));
    return this.neighbours.some((scope) => scope.grants().some(holds));
  }

  /** For a link that the install does not end, and that could not be looked up in a cluster. It is no problem. */
  noteUnverified(what: string): [] {
    this.unverified.add(what);
    return [];
  }

  /** Those of the kind, in the namespace that is meant. */
  heldNames(reference: Reference): ReadonlySet<string> | undefined {
    return this.held?.namesOf(reference, this.namespaceInCluster(reference.namespace));
  }

  /** Of the cluster's ConfigMap or Service. A Secret is known by its name only. */
  heldContent({ kind, name, namespace }: Reference): Content[] {
    const object = this.held?.objectOf({ apiVersion: 'v1', kind }, this.namespaceInCluster(namespace), name);
    return typeof object === 'object' ? [contentOf(nodeOf(object), kind)] : [];
  }

  /** Whether an object in the namespace can use what is provided. */
  reaches({ kind, member, isEverywhere }: Provider, namespace: string | undefined): boolean {
    return isEverywhere === true || !isNamespaced(kind) || this.mayBeIn(member, namespace);
  }

  mayBeIn(member: Pick<Member, 'namespace'>, namespace: string | undefined): boolean {
    const [a, b] = [this.certainNamespace(member.namespace), this.certainNamespace(namespace)];
    return a === undefined || b === undefined || a === b;
  }

  /** Undefined where it depends on how the install is deployed. */
  certainNamespace(written: string | undefined): string | undefined {
    return written === undefined && this.defaultNamespace.certainty === 'context'
      ? undefined
      : this.namespaceInCluster(written);
  }

  /** The namespace to look in. Undefined where there is no telling. */
  namespaceInCluster(written: string | undefined): string | undefined {
    return namespaceInCluster(written, this.defaultNamespace);
  }

  /** Whether the real install is sure to ask for these names, so that the cluster's lack of them counts. */
  isSureOf(...names: (string | undefined)[]): boolean {
    const { isUncertain, standIn } = this.guesses;
    return !isUncertain && !(standIn && names.some((name) => name?.includes(standIn)));
  }

  /** Such as `namespace shop of prod`, for an object that writes this namespace. */
  describePlace(written: string | undefined): string {
    const { held, defaultNamespace } = this;
    const why = written === undefined && defaultNamespace.certainty === 'context' ? " (the context's)" : '';
    return `namespace ${written ?? defaultNamespace.name}${why} of ${held?.context ?? 'the cluster'}`;
  }
}

export function namespaceInCluster(
  written: string | undefined,
  { name, certainty }: DefaultNamespace,
): string | undefined {
  const namespace = written ?? name;
  return namespace === COMPUTED || (certainty === 'guessed' && namespace === name) ? undefined : namespace;
}

export function isNamespaced(kind: string): boolean {
  return !CLUSTER_SCOPED.test(kind);
}
