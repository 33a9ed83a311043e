import { maskValues, secretScalars } from '../../diagnostics/text/secret-values';
import { maskSecrets } from '../../diagnostics/text/secrets';
import type { YamlNode } from '../../yaml/tree';
import { spellingOf } from '../../yaml/value';

/** A renderer's words can repeat any value. These hold none of the passwords in the given trees. */
export function withoutSecrets(words: string, roots: readonly YamlNode[]): string {
  const secrets = roots.flatMap((root) => secretScalars(root)).map((node) => spellingOf(node) ?? '');
  return maskSecrets(maskValues(words, secrets));
}
