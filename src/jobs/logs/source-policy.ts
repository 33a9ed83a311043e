import { POLICY_KINDS, policyOf } from '../../diagnostics/rbac/install-policy';
import type { KnownKind } from '../../diagnostics/rbac/refusals/owners';
import type { SourcePolicy } from '../../diagnostics/rbac/source-policy';
import { DEFINITION_KIND } from '../../sources/plain/definitions';
import { Workspace } from '../../sources/workspace';
import { nodeAt, stringAt } from '../../yaml/tree';

/** The roles, bindings, accounts and workloads in the user's files as they are now. */
export async function readSourcePolicy(workspace: Workspace): Promise<SourcePolicy> {
  return (await workspace.installs(POLICY_KINDS)).map(policyOf);
}

/** As `readSourcePolicy`, with what helm and kustomize make of the files, where they may be run. */
export async function readRenderedPolicy(workspace: Workspace): Promise<SourcePolicy> {
  return (await workspace.renderedInstalls(POLICY_KINDS)).map(policyOf);
}

/** The kinds that the user's CRDs define. */
export async function readSourceKinds(workspace: Workspace): Promise<KnownKind[]> {
  return (await workspace.objects([DEFINITION_KIND])).flatMap(({ root }) => {
    const spec = nodeAt(root, 'spec');
    const [group, kind, resource] = [['group'], ['names', 'kind'], ['names', 'plural']].map((path) =>
      stringAt(spec, ...path),
    );
    return group && kind && resource
      ? { group, kind, resource, namespaced: stringAt(spec, 'scope') !== 'Cluster' }
      : [];
  });
}
