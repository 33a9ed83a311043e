import { type Completions, written } from '../../../assist/completion/suggestion';
import { gapAt } from '../../../assist/gap';
import { hasGap, type KnownName, type Named, namedAt, namesForGap } from '../../../assist/names';
import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import { MemberIndex } from '../../../diagnostics/installs/members/member-index';
import { briefly, LATE } from '../../../model/briefly';
import { firstOfEach } from '../../../model/group-by';
import type { Location } from '../../../model/origin';
import { StoreGroup } from '../../../model/store';
import { readDocuments, type SourceDocument, type SourceFile } from '../../../sources/plain/documents';
import { memberObjectsOf, membersOf } from '../../../sources/plain/members';
import type { Workspace } from '../../../sources/workspace';
import { nodeAt, type YamlFile } from '../../../yaml/tree';
import type { PlainInstall } from './plain-install';

interface Dependencies {
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly plain: PlainInstall;
}

/** Completes and follows the names by which objects point at one another, as the files spell them. */
export class NameJob {
  constructor(private readonly deps: Dependencies) {}

  /** Undefined for a place that holds no such name. `parsed` is the source's tree. */
  async complete(source: SourceFile, parsed: YamlFile, offset: number): Promise<Completions | undefined> {
    const { catalog, workspace, plain } = this.deps;
    const gap = gapAt(source.text, offset);
    const documents = await this.read({ ...source, text: gap.repaired }, parsed);
    const members = documents.flatMap(membersOf);
    const member = members.find(hasGap);
    if (!member) return undefined;

    const known = (): KnownName[] =>
      namesForGap(member, plain.surroundingsOf(source.uri, new MemberIndex(members), isTemplate(documents)));
    const all = await briefly(StoreGroup.untilLoaded([catalog.stores, workspace.members.stores], known));
    const items = (all === LATE ? known() : all).map(({ name, detail, uri }) => ({
      label: String(name),
      kind: 'value' as const,
      detail: detail ?? (uri === undefined ? catalog.held?.context : workspace.nameOf(uri)),
      span: gap.span,
      text: gap.lead + written(name, gap),
    }));
    return { items, isIncomplete: all === LATE };
  }

  async definitions(source: SourceFile, parsed: YamlFile, offset: number): Promise<Location[]> {
    const { workspace, plain } = this.deps;
    const documents = await this.read(source, parsed);
    const index = parsed.documents.findLastIndex((one) => one.offset <= offset);
    const [here, start = 0] = [documents[index], parsed.documents[index]?.offset];
    if (!here) return [];
    const around = plain.surroundingsOf(
      source.uri,
      new MemberIndex(documents.flatMap(membersOf)),
      isTemplate(documents),
    );
    const objects = memberObjectsOf(here);
    const named = await StoreGroup.untilLoaded([workspace.members.stores], () =>
      membersOf(here).flatMap((member, at) =>
        objects[at] ? namedAt(member, objects[at].root, offset - start, around) : [],
      ),
    );
    const places = await Promise.all(
      named.map(async (one) => {
        const { uri = source.uri } = one.member;
        return locate(
          one,
          uri === source.uri ? documents : await this.read({ uri, text: (await workspace.files.read(uri)) ?? '' }),
        );
      }),
    );
    return firstOfEach(places.flat(), (place) => JSON.stringify(place));
  }

  private async read(source: SourceFile, previous?: YamlFile): Promise<readonly SourceDocument[]> {
    const { workspace } = this.deps;
    return readDocuments(
      { ...source, file: workspace.nameOf(source.uri) },
      await workspace.readUse(source.uri),
      previous,
    ).documents;
  }
}

/** A chart is an install of its own, which the plain files are no part of. */
function isTemplate([first]: readonly SourceDocument[]): boolean {
  return first?.use.as === 'template';
}

function locate({ member, path }: Named, documents: readonly SourceDocument[]): Location[] {
  return documents.flatMap((source) =>
    memberObjectsOf(source).flatMap(({ root, origin }, at) => {
      const { kind, name, namespace } = membersOf(source)[at] ?? {};
      if (kind !== member.kind || name !== member.name || namespace !== member.namespace) return [];
      const [map, key] = path;
      if (map !== 'data' || key === undefined) return origin.locate(path);
      const holder = ['data', 'stringData', 'binaryData'].find((one) => nodeAt(root, one, key));
      return holder ? origin.locate([holder, key], 'key') : origin.locate(['metadata', 'name']);
    }),
  );
}
