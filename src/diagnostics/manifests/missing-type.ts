import { renameKey } from '../../yaml/edits';
import { entryOf, isAbsent, nodeAt, stringAt, type YamlDocument, type YamlEntry } from '../../yaml/tree';
import type { Discovery } from '../discovery';
import { closestSpelling } from '../spelling';
import type { Problem } from './rule';

/**
 * A document that lacks its apiVersion or its kind. That is certain only where it has a `metadata.name`, and the
 * cluster serves the other of the two.
 */
export function checkMissingType(document: YamlDocument, discovery: Discovery | undefined): Problem[] {
  const { root } = document;
  if (root?.type !== 'map' || root.open || !stringAt(root, 'metadata', 'name')) return [];
  const field = (['apiVersion', 'kind'] as const).find((key) => isAbsent(nodeAt(root, key)));
  const other = field === 'kind' ? 'apiVersion' : 'kind';
  const [written, value] = [entryOf(root, other), stringAt(root, other)];
  const served = field && discovery?.kinds.find((candidate) => candidate[other] === value);
  if (!field || !served || !written) return [];

  const isMisspelt = ({ key }: YamlEntry): boolean => key !== field && closestSpelling(key, [field]) !== undefined;
  const misspelt = entryOf(root, field) ? undefined : root.entries.find(isMisspelt);
  const lack = field === 'kind' ? 'This object has no kind.' : `This ${served.kind} has no apiVersion.`;
  const hint = field === 'kind' ? 'kubectl needs one.' : `Write apiVersion: ${served.apiVersion}.`;
  return [
    {
      code: 'missing-field',
      severity: 'error',
      message: `${lack} ${misspelt ? `Did you mean "${field}"?` : hint}`,
      span: (misspelt ?? entryOf(root, field) ?? written).keySpan,
      facts: { field },
      fixes: misspelt && [
        { title: `Rename to "${field}"`, edits: [renameKey(document, misspelt, field)], safe: false },
      ],
    },
  ];
}
