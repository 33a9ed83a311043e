import { isDeepStrictEqual } from 'node:util';
import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import { checkInInstall, type InstallContext } from '../../../diagnostics/installs/check';
import type { Member } from '../../../diagnostics/installs/members/member';
import { MemberIndex } from '../../../diagnostics/installs/members/member-index';
import { type DefaultNamespace, Surroundings } from '../../../diagnostics/installs/members/surroundings';
import type { Finding } from '../../../model/finding';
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
import { movedBy } from '../../../model/findings/moved-findings';

interface Dependencies {
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly target: Target;
  readonly defaultNamespace: DefaultNamespace;
}

/** The members of each document of a file. */
export type FileMembers = readonly (readonly Member[])[];

/** What a file's last check in the editor left for the next. */
export interface KeptInstall {
  readonly members: readonly Member[];
  readonly revision: string;
}

interface KeptFindings {
  readonly install: KeptInstall;
  readonly problems: readonly Problem[][];
  readonly findings: readonly Finding[];
  /** On which the document then started. */
  readonly line: number;
}

/** Judges a plain file as one of the workspace's plain files, which are applied together. */
export class PlainInstall {
  private readonly kept = new WeakMap<YamlDocument, KeptFindings>();

  constructor(private readonly deps: Dependencies) {}

  /** Against what is known now. An edit that changes no name, label or port costs only its own document. */
  now(
    uri: string,
    documents: readonly SourceDocument[],
    previous?: KeptInstall,
  ): { findings: Finding[]; install: KeptInstall } {
    const { catalog, workspace } = this.deps;
    const byDocument = documents.map(membersOf);
    const members = byDocument.flat();
    const revision = [catalog, workspace, workspace.members].map(({ stores }) => stores.revision).join();
    const isSame = previous?.revision === revision && isDeepStrictEqual(previous.members, members);
    const install = isSame ? previous : { members, revision };
    const context = this.contextOf(uri, members);
    const findings = documents.flatMap((source, index) => {
      const { document, start } = source.placed;
      const kept = this.kept.get(document);
      if (kept?.install === install) return movedBy(start.line - kept.line, kept.findings);
      const problems = problemsOf(byDocument[index] ?? [], () => source, context);
      const isKept = kept && isDeepStrictEqual(kept.problems, problems);
      const placed = isKept ? movedBy(start.line - kept.line, kept.findings) : findingsOf(source, problems);
      this.kept.set(document, { install, problems, findings: placed, line: start.line });
      return placed;
    });
    return { findings, install };
  }

  /** Waits for all that the rules ask for. `documents` is called only where a tree is needed. */
  async check(
    uri: string,
    members: FileMembers,
    documents: () => readonly SourceDocument[],
  ): Promise<{ findings: Finding[]; unverified: string[] }> {
    const { catalog, workspace } = this.deps;
    const { problems, around } = await StoreGroup.untilLoaded([catalog.stores, workspace.members.stores], () => {
      const context = this.contextOf(uri, members.flat());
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

  surroundingsOf(uri: string, members: readonly Member[], isAlone = false): Surroundings {
    const { catalog, workspace, defaultNamespace } = this.deps;
    const install = { own: new MemberIndex(members), wider: () => (isAlone ? [] : workspace.members.around(uri)) };
    return new Surroundings(install, defaultNamespace, catalog.held);
  }

  private contextOf(uri: string, members: readonly Member[]): InstallContext {
    const { workspace, target } = this.deps;
    const around = this.surroundingsOf(uri, members);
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
