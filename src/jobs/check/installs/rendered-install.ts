import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import { type Applying, checkInInstall, withDoubt } from '../../../diagnostics/installs/check';
import { replacesObjects } from '../../../diagnostics/installs/members/creation-hints';
import { memberOf } from '../../../diagnostics/installs/members/member';
import { MemberIndex } from '../../../diagnostics/installs/members/member-index';
import { type DefaultNamespace, Surroundings } from '../../../diagnostics/installs/members/surroundings';
import { isError } from '../../../model/rule';
import { StoreGroup } from '../../../model/store';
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

const DIFFERS_ON_UPGRADE = /\{\{[^}]{0,300}?(\blookup(?=\s)|\.Release\.(?:Revision|IsInstall|IsUpgrade))/;

interface Dependencies {
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  /** That of plain files. */
  readonly defaultNamespace: DefaultNamespace;
  readonly target: Target;
  render(rendering: Rendering): Promise<Rendered>;
}

interface Output {
  readonly rendering: Rendering;
  readonly rendered: Rendered;
}

interface Result {
  readonly sites: readonly Site[];
  readonly unverified: readonly string[];
}

/** The rules for an install, on what a chart or a kustomization prints. It waits for all that they ask for. */
export async function checkRenderedInstall(output: Output, deps: Dependencies): Promise<Result> {
  const result = await runRules(output, deps);
  if (!result.sites.some(({ problem }) => isError(problem))) return result;

  // Two overlays or releases may give an object one name, each in a cluster of its own.
  const siblings = await Promise.all(
    (await siblingsOf(output, deps.workspace)).map(async (rendering) => {
      const rendered = await deps.render(rendering);
      return { rendering, rendered, ...(await runRules({ rendering, rendered }, deps)) };
    }),
  );
  const sites = result.sites.map(({ object, problem }) => {
    const isSame = ({ kind, namespace, name }: Site['object']): boolean =>
      kind === object.kind && name === object.name && namespace === object.namespace;
    const fitting = siblings.find(
      (other) =>
        other.rendered.objects.some(isSame) &&
        !other.sites.some((site) => isSame(site.object) && site.problem.code === problem.code),
    );
    const name = fitting && deps.workspace.nameOf(fitting.rendering.declaredIn ?? fitting.rendering.folder);
    return {
      object,
      problem: withDoubt(problem, name && `The one in the cluster fits ${name}, so this may be for another cluster.`),
    };
  });
  return { ...result, sites };
}

/** The other renderings of the same files, less those that only stand in for a release. */
async function siblingsOf({ rendering, rendered }: Output, workspace: Workspace): Promise<Rendering[]> {
  const all = (await Promise.all([...rendered.sources.keys()].map((uri) => workspace.readRenderings(uri)))).flat();
  const distinct = new Map(all.map((one) => [JSON.stringify(one), one]));
  distinct.delete(JSON.stringify(rendering));
  return [...distinct.values()].filter((one) => one.renderer !== 'helm' || one.release !== DEFAULT_RELEASE);
}

async function runRules(
  { rendering, rendered }: Output,
  { catalog, workspace, defaultNamespace, target }: Dependencies,
): Promise<Result> {
  // What a failed rendering lacks would look missing.
  if (rendered.outcome !== 'rendered') return { sites: [], unverified: [] };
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
  return StoreGroup.untilLoaded([catalog.stores], () => {
    const around = new Surroundings(install, namespace, catalog.held, { isUncertain, standIn });
    const context = { around, applying, target, nameOf: (uri: string) => workspace.nameOf(uri) };
    const sites = members.flatMap(({ object, member }) =>
      checkInInstall(member, () => object, context).map((problem) => ({ object, problem })),
    );
    return { sites, unverified: [...around.unverified] };
  });
}

export function namespaceOf(rendering: Rendering, ofPlainFiles: DefaultNamespace): DefaultNamespace {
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
  const used = [...sources.values()].map(({ text }) => DIFFERS_ON_UPGRADE.exec(text)?.[1]).find(Boolean);
  return used && `The chart uses ${used}, so an upgrade may print something else.`;
}
