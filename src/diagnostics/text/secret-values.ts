import { entryOf, stringAt, type YamlNode } from '../../yaml/tree';
import { spellingOf } from '../../yaml/value';
import { closestSpelling } from './spelling';

const SECRET_NAME =
  /pass(word|wd|phrase|$)|pwd$|(^|[-_.])pw$|token|secret|credential|(api|access|account|private|client|license|encryption)[-_]?key|tls\.key|dockerconfig|htpasswd|^(auth|dsn|stringData)$/i;
/** Within a map that is about a secret, these say where it is kept or how it is used. */
const NO_SECRET =
  /(name|namespace|ref|path|type|class|annotations|labels|enabled|create|mode|seconds|behavior)$|^existing|^(kind|apiVersion|imagePullSecrets)$/i;

export function namesSecret(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** The scalars of a values file or a manifest that may be passwords, going by the keys above and beside them. */
export function secretScalars(node: YamlNode | undefined, isSecret = false): YamlNode[] {
  if (node?.type === 'list') return node.items.flatMap((item) => secretScalars(item, isSecret));
  if (node?.type !== 'map') {
    const isFlag = node?.type === 'scalar' && /^(true|false|null|)$/.test(spellingOf(node) ?? '');
    return node && isSecret && !isFlag ? [node] : [];
  }
  // An environment variable, a parameter of an Application, or an operation of a JSON patch.
  const path = stringAt(node, 'op') === undefined ? '' : (stringAt(node, 'path') ?? '');
  const hasSecretName =
    namesSecret(stringAt(node, 'name') ?? '') || path.split('/').some(namesSecret) || path.startsWith('/data');
  // A kind that is misspelt or left out may be Secret too.
  const kind = stringAt(node, 'kind');
  const isSecretObject = kind === 'Secret' || (kind !== 'ConfigMap' && entryOf(node, 'metadata') !== undefined);
  return node.entries.flatMap(({ key, value }) => {
    const holdsSecret =
      (hasSecretName && isSpeltLike(key, ['value', 'valueFrom'])) || (key === 'data' && isSecretObject);
    const isNamed = namesSecret(key) || isSpeltLike(key, ['password', 'secret', 'token', 'apiKey']);
    return secretScalars(value, holdsSecret || (!NO_SECRET.test(key) && (isSecret || isNamed)));
  });
}

/** A misspelt key is just what gets a finding, and so has its line shown. */
function isSpeltLike(key: string, words: readonly string[]): boolean {
  return words.includes(key) || closestSpelling(key, words) !== undefined;
}

/** The text with each of these values replaced, wherever it stands as a word. */
export function maskValues(text: string, values: Iterable<string>): string {
  const words = [...values]
    .flatMap((value) => [value.trim(), value.slice(value.indexOf('=') + 1).trim()])
    .filter((word) => word.length > 2);
  return words
    .sort((a, b) => b.length - a.length)
    .reduce(
      (masked, word) =>
        masked.replaceAll(word, (found, at: number) =>
          /[a-z]/i.test(masked.charAt(at - 1) + masked.charAt(at + found.length)) && found.length < 8
            ? found
            : '[masked]',
        ),
      text,
    );
}
