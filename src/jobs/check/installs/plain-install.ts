import { isDeepStrictEqual } from 'node:util';
import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import { checkInInstall, type InstallContext } from '../../../diagnostics/installs/check';
import type { Member } from '../../../diagnostics/installs/members/member';
import { MemberIndex } from '../../../diagnostics/installs/members/member-index';
import { type DefaultNamespace, Surroundings } from '../../../diagnostics/installs/members/surroundings';
import type { Finding } from '../../../model/finding';
import { movedBy } from '../../../model/findings/moved-findings';
import { findingOf } from '../../../model/findings/placing';
import type { Problem } from '../../../model/rule';
import { StoreGroup } from '../../../model/store';
import type { Target } from '../../../model/target/target';
import { withoutIgnored } from '../../../sources/plain/comments';
import type { SourceDocument } from '../../../sources/plain/documents';
import { memberObjectsOf, membersOf } from '../../../sources/plain/members';
import type { WrittenObject } from '../../../sources/plain/objects';
import type { Workspace } from '../../../sources/workspace';
import type { YamlDocument } from '../../../yaml/tree';
import { IndexQueries } from './index-queries';

interface Dependencies {
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly target: Target;
  readonly defaultNamespace: DefaultNamespace;
}

/** The members of each document of a file. */
export type FileMembers = readonly (readonly Member[])[];

interface KeptFindings {
  /** Of the cluster's and the workspace's stores. */
  readonly revision: string;
  readonly members: readonly Member[];
  readonly queries: IndexQueries;
  readonly problems: readonly Problem[][];
  readonly findings: readonly Finding[];
  /** On which the document then started. */
  readonly line: number;
}

/** Judges a plain file as one of the workspace's plain files, which are applied together. */
export class PlainInstall {
  private readonly kept = new WeakMap<YamlDocument, KeptFindings>();

  constructor(private readonly deps: Dependencies) {}

  /** Against what is known now. A document is judged again only if it changed, or an object that it asked about. */
  now(uri: string, documents: readonly SourceDocument[]): Finding[] {
    const { catalog, workspace } = this.deps;
    const byDocument = documents.map(membersOf);
    const own = new MemberIndex(byDocument.flat());
    const revision = [catalog, workspace, workspace.members].map(({ stores }) => stores.revision).join();
    return documents.flatMap((source, index) => {
      const { document, start } = source.placed;
      const [kept, members = []] = [this.kept.get(document), byDocument[index]];
      if (kept?.revision === revision && kept.members === members && kept.queries.holdFor(own))
        return movedBy(start.line - kept.line, kept.findings);
      const queries = new IndexQueries();
      const problems = problemsOf(members, () => source, this.contextOf(uri, queries.noting(own)));
      const isKept = kept && isDeepStrictEqual(kept.problems, problems);
      const findings = isKept ? movedBy(start.line - kept.line, kept.findings) : findingsOf(source, problems);
      this.kept.set(document, { revision, members, queries, problems, findings, line: start.line });
      return findings;
    });
  }

  /** Waits for all that the rules ask for. `documents` is called only where a tree is needed. */
  async check(
    uri: string,
    members: FileMembers,
    documents: () => readonly SourceDocument[],
  ): Promise<{ findings: Finding[]; unverified: string[] }> {
    const { catalog, workspace } = this.deps;
    const { problems, around } = await StoreGroup.untilLoaded([catalog.stores, workspace.members.stores], () => {
      const context = this.contextOf(uri, new MemberIndex(members.flat()));
      return {
        around: context.around,
        problems: members.map((some, index) => problemsOf(some, () => documents()[index], context)),
      };
    });
    const findings = problems.flatMap((some, index) => {
      const source = some.some(({ length }) => length > 0) ? documents()[index] : undefined;
      return source ? findingsOf(source, some) : [];
    });
    return { findings, unverified: [...around.unverified] };
  }

  surroundingsOf(uri: string, own: MemberIndex, isAlone = false): Surroundings {
    const { catalog, workspace, defaultNamespace } = this.deps;
    const install = { own, wider: () => (isAlone ? [] : workspace.members.around(uri)) };
    return new Surroundings(install, defaultNamespace, catalog.held);
  }

  private contextOf(uri: string, own: MemberIndex): InstallContext {
    const { workspace, target } = this.deps;
    const around = this.surroundingsOf(uri, own);
    const holdsFile = (folder: string): boolean => uri.includes(`/${folder}/`) || folder === '';
    const isReplacing = (): boolean => around.scopes?.some((scope) => scope.replacedFolders().some(holdsFile)) ?? true;
    return { around, target, applying: { isReplacing, isDeclared: false }, nameOf: (other) => workspace.nameOf(other) };
  }
}

function problemsOf(
  members: readonly Member[],
  source: () => SourceDocument | undefined,
  context: InstallContext,
): Problem[][] {
  let objects: WrittenObject[] | undefined;
  const objectAt = (index: number): WrittenObject => {
    const document = objects ? undefined : source();
    const object = (objects ??= document ? memberObjectsOf(document) : [])[index];
    if (!object) throw new Error('The same text has given other objects.');
    return object;
  };
  return members.map((member, index) => checkInInstall(member, () => objectAt(index), context));
}

function findingsOf(source: SourceDocument, problems: readonly Problem[][]): readonly Finding[] {
  if (problems.every(({ length }) => length === 0)) return [];
  const findings = memberObjectsOf(source).flatMap((object, index) =>
    (problems[index] ?? []).map((problem) => findingOf(object, problem)),
  );
  // An alias repeats its anchor's findings.
  const distinct = new Map(findings.map((finding) => [JSON.stringify([finding.range, finding.message]), finding]));
  return withoutIgnored(source.placed, [...distinct.values()]);
}
