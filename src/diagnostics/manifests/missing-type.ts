import type { KubeObject } from '../../model/object';
import type { Problem } from '../../model/rule';
import type { Catalog } from '../../model/target/target';
import { entryOf, isAbsent, keyOf, nodeAt, stringAt, type YamlEntry } from '../../yaml/tree';
import { closestSpelling } from '../text/spelling';

/**
 * An object that lacks its apiVersion or its kind. That is certain only where it has a `metadata.name`, and the
 * cluster serves a kind that fits the other of the two and the rest of its keys.
 */
export function checkMissingType({ root }: KubeObject, catalog: Catalog): Problem[] {
  if (root.open || !stringAt(root, 'metadata', 'name')) return [];
  const field = (['apiVersion', 'kind'] as const).find((key) => isAbsent(nodeAt(root, key)));
  const other = field === 'kind' ? 'apiVersion' : 'kind';
  const [written, value] = [entryOf(root, other), stringAt(root, other)];
  if (!field || !written) return [];

  const isMisspelt = ({ key }: YamlEntry): boolean => key !== field && closestSpelling(key, [field]) !== undefined;
  const misspelt = entryOf(root, field) ? undefined : root.entries.find(isMisspelt);
  const keys = root.entries.filter((entry) => entry !== misspelt).map(({ key }) => key);
  const served = catalog.discovery?.kinds.find((candidate) => {
    const fields = candidate[other] === value && catalog.schemaOf(candidate.apiVersion, candidate.kind)?.properties;
    return fields && keys.every((key) => key in fields);
  });
  if (!served) return [];

  const path = [keyOf(misspelt ?? entryOf(root, field) ?? written)];
  const lack = field === 'kind' ? 'This object has no kind.' : `This ${served.kind} has no apiVersion.`;
  const hint = field === 'kind' ? 'kubectl needs one.' : `Write apiVersion: ${served.apiVersion}.`;
  return [
    {
      code: 'missing-field',
      severity: 'error',
      message: `${lack} ${misspelt ? `Did you mean "${field}"?` : hint}`,
      path,
      on: 'key',
      facts: { field },
      fixes: misspelt && [
        { title: `Rename to "${field}"`, changes: [{ op: 'rename', path, key: field }], safe: false },
      ],
    },
  ];
}
