import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import type { DefaultNamespace } from '../../../diagnostics/installs/members/surroundings';
import type { Target } from '../../../model/target/target';
import { DEFINITION_KIND, readDefinition } from '../../../sources/plain/definitions';
import type { Rendered } from '../../../sources/render/rendering';
import type { Workspace } from '../../../sources/workspace';
import type { PlacedDefinition } from '../../../sources/workspace-definitions';
import { stringAt } from '../../../yaml/tree';
import { targetOf } from './target';

/** The target, with the CRDs that the rendering itself brings in place of the workspace's. */
export function targetFor(
  { documents, objects }: Rendered,
  catalog: TargetCatalog,
  workspace: Workspace,
  defaultNamespace: DefaultNamespace,
): Target {
  const byKind = new Map<string, PlacedDefinition[]>();
  const printed = (kind: string): PlacedDefinition[] =>
    documents
      .filter(({ text }) => text.includes(DEFINITION_KIND) && text.includes(kind))
      .flatMap(({ document, template }) => {
        const root = document?.root;
        const definition = root?.type === 'map' && stringAt(root, 'kind') === DEFINITION_KIND && readDefinition(root);
        if (!definition || definition.kind !== kind) return [];
        const { uri = '', file = template } = objects.find((object) => object.root === root)?.origin.locate([]) ?? {};
        return { ...definition, uri, file };
      });
  return targetOf(catalog, defaultNamespace, {
    of(kind) {
      const own = byKind.get(kind) ?? printed(kind);
      byKind.set(kind, own);
      return own.length > 0 ? own : workspace.definitions.of(kind);
    },
    all: () => workspace.definitions.all(),
  });
}
