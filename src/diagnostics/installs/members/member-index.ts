import { groupBy } from '../../../model/group-by';
import { lazy } from '../../../model/lazy';
import type { Member } from './member';
import { accountOf, grantsAmong } from './grants';
import type { Provided } from './provided';
import type { Selection } from './selection';
import { MAX_CANDIDATES, Spellings } from './spellings';

export interface Provider extends Provided {
  readonly member: Member;
}

/** Members, found by what a rule asks for. Each table is made when it is first needed. */
export class MemberIndex {
  private readonly byName = lazy(() => groupBy(this.providers(), ({ kind, name }) => [`${kind} ${name}`]));
  private readonly byKind = lazy(() => groupBy(this.providers(), ({ kind }) => [kind]));
  private readonly byLabel = lazy(() => groupBy(this.workloads(), ({ pods }) => pairsOf(pods?.labels)));
  private readonly bySelector = lazy(() =>
    groupBy(this.members, ({ selection }) => pairsOf(selection?.labels).slice(0, 1)),
  );
  private readonly byWord = lazy(() => groupBy(this.members, ({ hints }) => wordsIn(hints.mentions)));
  private readonly byOperatedName = lazy(() =>
    groupBy(this.members, ({ hints, name }) => (hints.isOperated && name ? [name] : [])),
  );
  private readonly byOwner = lazy(() => groupBy(this.workloads(), ({ pods }) => [pods?.owner]));
  private readonly byAccount = lazy(() => groupBy(this.workloads(), (workload) => [accountOf(workload)]));
  private readonly byReferred = lazy(() =>
    groupBy(this.members, ({ references }) => references.map(({ kind, name }) => `${kind} ${name}`)),
  );
  private readonly labelSpellings = lazy(() => new Spellings(this.byLabel().keys()));
  private readonly nameSpellings = new Map<string, Spellings>();
  private readonly providers = lazy(() => this.members.flatMap(providersOf));
  readonly workloads = lazy(() => this.members.filter(({ pods }) => pods));
  readonly openWorkloads = lazy(() => this.workloads().filter(({ pods }) => pods?.isOpen));
  readonly operated = lazy(() => this.members.filter(({ hints }) => hints.isOperated));
  readonly grants = lazy(() =>
    grantsAmong(this.members, (kind, name) => this.named(kind, name).map(({ member }) => member)),
  );
  readonly replacedFolders = lazy(() => this.members.flatMap(({ hints }) => hints.replacesIn));

  constructor(readonly members: readonly Member[]) {}

  named(kind: string, name: string): readonly Provider[] {
    return this.byName().get(`${kind} ${name}`) ?? [];
  }

  ofKind(kind: string): readonly Provider[] {
    return this.byKind().get(kind) ?? [];
  }

  /** Few workloads, among which are all that the selector matches. */
  candidatesFor({ labels }: Pick<Selection, 'labels'>): readonly Member[] {
    const lists = pairsOf(labels).map((pair) => this.byLabel().get(pair) ?? []);
    return lists.reduce((shortest, list) => (list.length < shortest.length ? list : shortest), this.workloads());
  }

  /** Few members, among which are all the Services that select these labels. */
  selectorsFor(labels: Selection['labels']): Member[] {
    return pairsOf(labels).flatMap((pair) => this.bySelector().get(pair) ?? []);
  }

  /** Those whose commands or settings hold the word. */
  mentioning(word: string): readonly Member[] {
    return this.byWord().get(word) ?? [];
  }

  /** The custom resources that the name is made from, as `db-app` and `owner.db.credentials` are from `db`. */
  namesakesOf(name: string): Member[] {
    const parts = name.slice(0, 253).split(/([-.])/);
    const found: Member[] = [];
    for (let from = 0; from < parts.length && this.operated().length > 0; from += 2) {
      for (let to = from + 1; to <= parts.length; to += 2) {
        found.push(...(this.byOperatedName().get(parts.slice(from, to).join('')) ?? []));
      }
    }
    return found;
  }

  /** Those whose name is one slip away. */
  nearlyNamed(kind: string, name: string): Provider[] {
    const spellings = this.nameSpellings.get(kind) ?? new Spellings(this.ofKind(kind).map((provider) => provider.name));
    this.nameSpellings.set(kind, spellings);
    return spellings.near(name).flatMap((other) => this.named(kind, other));
  }

  /** Workloads that the selector would match, but for a slip in one of its labels. */
  nearlyMatching({ labels }: Pick<Selection, 'labels'>): Member[] {
    const pairs = pairsOf(labels).flatMap((pair) => this.labelSpellings().near(pair));
    return pairs.flatMap((pair) => this.byLabel().get(pair)?.slice(0, MAX_CANDIDATES) ?? []);
  }

  /** `owner` is as in `Deployment web`. */
  workloadsNamed(owner: string): readonly Member[] {
    return this.byOwner().get(owner) ?? [];
  }

  workloadsWith(account: string): readonly Member[] {
    return this.byAccount().get(account) ?? [];
  }

  isReferredTo({ kind, name }: Provided): boolean {
    return this.byReferred().has(`${kind} ${name}`);
  }
}

/** Remembered, so that a member has the same providers in each index that it is in. */
const knownProviders = new WeakMap<Member, readonly Provider[]>();

function providersOf(member: Member): readonly Provider[] {
  const providers = knownProviders.get(member) ?? member.provides.map((provided) => ({ member, ...provided }));
  knownProviders.set(member, providers);
  return providers;
}

function pairsOf(labels: Selection['labels'] = {}): string[] {
  return Object.entries(labels).map(([key, value = '']) => `${key}=${value}`);
}

/** A name may hold dots, and may also be the first part of a host's. */
function wordsIn(text: string): string[] {
  return (text.match(/\w[\w.-]*/g) ?? []).flatMap((word) => [word, word.split('.', 1).join('')]);
}
