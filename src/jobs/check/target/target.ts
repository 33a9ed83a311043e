import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import { type DefaultNamespace, namespaceInCluster } from '../../../diagnostics/installs/members/surroundings';
import { firstOfEach } from '../../../model/group-by';
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { customResourceSchema } from '../../../model/target/openapi';
import type { Schema } from '../../../model/target/schema';
import type { StoredCopy, Target, WorkspaceDefinition } from '../../../model/target/target';
import type { PlacedDefinition, WorkspaceDefinitions } from '../../../sources/workspace-definitions';
import { nodeAt, stringAt } from '../../../yaml/tree';
import { nodeOf } from '../../../yaml/value';

/** What the rules may ask about one cluster and the user's files. */
export function targetOf(
  catalog: TargetCatalog,
  defaultNamespace: DefaultNamespace,
  definitions: Pick<WorkspaceDefinitions, 'of' | 'all'>,
): Target {
  const linked = new WeakMap<object, { readonly objectMeta: Schema | undefined; readonly schema: Schema }>();
  const link = (openApiV3Schema: object): Schema => {
    // Every kind has the same metadata, and a Namespace's is in a schema that nearly every workspace needs anyway.
    const objectMeta = catalog.schemaOf('v1', 'Namespace')?.properties?.metadata;
    const known = linked.get(openApiV3Schema);
    if (known && known.objectMeta === objectMeta) return known.schema;
    const schema = customResourceSchema(openApiV3Schema, objectMeta);
    linked.set(openApiV3Schema, { objectMeta, schema });
    return schema;
  };

  return {
    get discovery() {
      return catalog.discovery;
    },
    get nearest() {
      return catalog.nearest;
    },
    schemaOf: (apiVersion, kind) => catalog.schemaOf(apiVersion, kind),
    schemaBasisOf: (apiVersion) => catalog.schemaBasisOf(apiVersion),
    definitionOf: (group, kind) => catalog.definitionOf(group, kind),
    deprecationOf: (apiVersion, kind) => catalog.deprecationOf(apiVersion, kind),
    storedCopyOf(object): StoredCopy | undefined {
      const { held } = catalog;
      const name = stringAt(object.root, 'metadata', 'name');
      if (!held || !name || nodeAt(object.root, 'metadata', 'namespace')?.type === 'unknown') return undefined;
      const root = nodeOf(held.objectOf(object, namespaceInCluster(object.namespace, defaultNamespace), name));
      return root.type === 'map' ? { root, context: held.context, minorVersion: () => held.minorVersion() } : undefined;
    },
    workspaceDefinitions: () => definitions.all(),
    workspaceDefinitionOf(group, kind): WorkspaceDefinition | undefined {
      // No CRD defines a built-in group, and looking for one reads the whole workspace.
      if (isBuiltInGroup(group)) return undefined;
      const copies = definitions.of(kind)?.filter((definition) => definition.group === group) ?? [];
      const [best] = copies.sort(currentFirst);
      if (!best) return undefined;
      // A repository may keep several releases of a CRD, each with the samples of its own versions.
      const versions = firstOfEach(
        copies.flatMap((copy) => copy.versions),
        ({ name }) => name,
      );
      const schemaOf = (version: string): Schema | undefined => {
        const written = versions.find(({ name }) => name === version)?.openApiV3Schema;
        return written && link(written);
      };
      return { ...best, versions, schemaOf };
    },
  };
}

/** A CRD's schema grows from release to release, so the longest copy is taken for the latest. */
function currentFirst(a: PlacedDefinition, b: PlacedDefinition): number {
  return Number(a.legacy) - Number(b.legacy) || b.size - a.size;
}
