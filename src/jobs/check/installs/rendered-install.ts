import type { ClusterCatalog } from '../../../cluster/targets/catalog';
import { type Applying, checkInInstall } from '../../../diagnostics/installs/check';
import { replacesObjects } from '../../../diagnostics/installs/members/making';
import { memberOf } from '../../../diagnostics/installs/members/member';
import { MemberIndex } from '../../../diagnostics/installs/members/member-index';
import { type DefaultNamespace, Surroundings } from '../../../diagnostics/installs/members/surroundings';
import type { Target } from '../../../model/target/target';
import { isForCluster } from '../../../sources/plain/objects';
import {
  DEFAULT_NAMESPACE,
  DEFAULT_RELEASE,
  type Rendered,
  type Rendering,
  type Site,
} from '../../../sources/render/rendering';
import type { SourceText } from '../../../sources/render/source-texts';
import type { Workspace } from '../../../sources/workspace';

interface Dependencies {
  readonly catalog: ClusterCatalog;
  readonly workspace: Workspace;
  /** That of plain files. */
  readonly defaultNamespace: DefaultNamespace;
}

/** The rules for an install, ready to be run on a rendering, and again whenever the cluster has answered. */
export async function installRulesFor(
  rendering: Rendering,
  rendered: Rendered,
  { catalog, workspace, defaultNamespace }: Dependencies,
): Promise<(target: Target) => Site[]> {
  // What a failed rendering lacks would look missing.
  if (rendered.outcome !== 'rendered') return () => [];
  const declaration = rendering.declaredIn === undefined ? undefined : await workspace.texts.read(rendering.declaredIn);
  const members = rendered.objects
    .filter(isForCluster)
    .map((object) => ({ object, member: memberOf(object, { isWhole: true }) }));
  const install = { own: new MemberIndex(members.map(({ member }) => member)), wider: () => [] };
  const namespace = namespaceOf(rendering, defaultNamespace);
  const applying = applyingOf(rendering, rendered, declaration);
  const isUncertain =
    rendering.renderer === 'helm' && (rendering.certainty === 'incomplete' || !!rendering.dependencyOf);
  const standIn = rendering.renderer === 'helm' && rendering.release === DEFAULT_RELEASE ? DEFAULT_RELEASE : undefined;
  return (target) => {
    const around = new Surroundings(install, namespace, catalog.held, { isUncertain, standIn });
    const context = { around, applying, target, nameOf: (uri: string) => workspace.nameOf(uri) };
    return members.flatMap(({ object, member }) =>
      checkInInstall(member, () => object, context).map((problem) => ({ object, problem })),
    );
  };
}

function namespaceOf(rendering: Rendering, ofPlainFiles: DefaultNamespace): DefaultNamespace {
  if (rendering.renderer === 'kustomize') {
    // Argo CD puts them into its destination's namespace.
    return rendering.declaredIn === undefined ? ofPlainFiles : { name: '', certainty: 'guessed' };
  }
  const { namespace: name } = rendering;
  const isNamed = name !== DEFAULT_NAMESPACE || (ofPlainFiles.certainty === 'named' && ofPlainFiles.name === name);
  return { name, certainty: isNamed ? 'named' : 'guessed' };
}

function applyingOf(rendering: Rendering, { sources }: Rendered, declaration: SourceText | undefined): Applying {
  const isForced = declaration?.origins.some(({ root }) => root.type === 'map' && replacesObjects(root)) ?? false;
  // Under another release's name, the labels in a selector would all differ.
  const isOtherRelease = rendering.renderer === 'helm' && rendering.release === DEFAULT_RELEASE;
  return {
    isReplacing: () => isForced || isOtherRelease,
    isDeclared: declaration !== undefined,
    doubt: doubtOf(rendering, sources, declaration),
  };
}

function doubtOf(
  rendering: Rendering,
  sources: Rendered['sources'],
  declaration: SourceText | undefined,
): string | undefined {
  if (rendering.renderer === 'kustomize') {
    return declaration && /\bimages:/.test(declaration.text) ? `${declaration.file} may set other images.` : undefined;
  }
  if (rendering.certainty === 'incomplete') return 'The release has more values than its file shows.';
  if (rendering.certainty === 'guessed' && rendering.values.length > 0)
    return 'These may be the values of another release.';
  const looksUp = [...sources.values()].some(({ text }) => /\{\{[^}]*\blookup\s/.test(text));
  return looksUp ? 'The chart uses lookup, with which it may keep what is there.' : undefined;
}
