import { isDeepStrictEqual } from 'node:util';
import type { Install } from '../../../model/install';
import type { KubeObject } from '../../../model/object';
import type { Origin } from '../../../model/origin';
import { entryOf, itemsOf, type Path, stringAt } from '../../../yaml/tree';
import type { TextOrigin } from '../../plain/text-origin';
import type { KustomizeBuild } from '../../render/rendering';
import {
  chooseLists,
  isRole,
  RenderedRoleOrigin,
  type RuleList,
  ruleListAt,
  takesRules,
  type Trial,
} from '../../render/rule-lists';
import type { SourceTexts } from '../../render/source-texts';
import { KustomizeCauses } from '../render/causes';
import { Overlay } from '../render/overlay';
import { originalsOf } from '../render/written-objects';

interface InstallInputs extends Trial {
  readonly texts: SourceTexts;
  readonly kinds: readonly string[];
}

/** What a kustomization deploys, and the folders of the kustomizations that it is built from. */
export async function installOfBuild(
  build: KustomizeBuild,
  around: InstallInputs,
): Promise<{ install: Install; folders: string[] }> {
  const overlay = await Overlay.read(build, around.texts);
  const causes = new KustomizeCauses(overlay);
  const built = around.rendered.objects.filter(({ kind }) => around.kinds.includes(kind));
  const patches = overlay.layers.flatMap((layer) => layer.patches.flatMap((patch) => overlay.originsOf(layer, patch)));
  const candidates = [
    ...causes.originals.filter(isRole).flatMap(({ origin }) => ruleListAt(origin, ['rules'])),
    ...patches.flatMap(replacedLists),
  ];
  // A base or a patch may be included more than once.
  const distinct = new Map(candidates.map((list) => [JSON.stringify(list.location), list]));
  const lists = await chooseLists([...distinct.values()], built.filter(takesRules), around);
  const objects = built.map((object) => {
    const origin = originOf(object, overlay, causes);
    return { ...object, origin: isRole(object) ? new RenderedRoleOrigin(origin, lists.get(object)) : origin };
  });
  return { install: { folder: build.folder, objects }, folders: overlay.layers.map(({ folder }) => folder) };
}

/** A strategic merge replaces a role's rules whole, and so does a JSON patch of `/rules`. */
function replacedLists(patch: TextOrigin): RuleList[] {
  if (entryOf(patch.root, 'rules')) return ruleListAt(patch, ['rules']);
  return itemsOf(patch.root).flatMap((operation, index) =>
    stringAt(operation, 'path') === '/rules' && entryOf(operation, 'value') ? ruleListAt(patch, [index, 'value']) : [],
  );
}

/** A kustomization's `namespace` moves every object, so it is never what a change to one of them edits or copies. */
function originOf(object: KubeObject, { layers }: Overlay, causes: KustomizeCauses): Origin {
  const { origin } = object;
  const isMoved = (path: Path): boolean =>
    path.at(-1) === 'namespace' &&
    layers.some((layer) =>
      ['namespace', 'targetNamespace'].some((key) =>
        isDeepStrictEqual(layer.origin?.locate([key]), origin.locate(path)),
      ),
    );
  return {
    locate: (path, on) => origin.locate(path, on),
    edit(changes) {
      const edits = changes.map((change) =>
        causes.causeOf(object, isMoved(change.path) ? change.path.slice(0, 1) : change.path)?.edit?.([change]),
      );
      return edits.every((some) => some !== undefined) ? edits.flat() : undefined;
    },
    spellingAt: (path) => (isMoved(path) ? originalsOf(object, causes.originals)[0]?.origin : origin)?.spellingAt(path),
  };
}
