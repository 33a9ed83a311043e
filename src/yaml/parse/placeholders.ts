import type { Action } from '../template/actions';

/** `${IMAGE}`, `<%= image %>` and an unquoted `{{ image }}` mark a value wherever they stand in it. */
const IN_ANY_TEXT = /\$\{ ?[\w.][^{}\n]{0,200}\}|<%=[^<>\n]{1,200}%>/;

const IN_ONE_WORD = new RegExp(
  [
    /\$\([A-Za-z_][\w.-]{0,100}\)|^\(\([\w.-]{1,100}\)\)$/, // $(NAME) and ((name))
    /^(secret)?ref\+[a-z]{2,20}:\/\//, // ref+vault://path, which vals and helm-secrets resolve
    /\$[A-Za-z_]\w/, // $NAME
    /(?<!\?P?)<(?!nil>)\+?[A-Za-z][^<>]{0,100}>/, // <your-name>, but not a named group, or Go's word for no value
    /(?<!\\[pP])\{[A-Za-z_][\w.-]{0,100}\}/, // {NAME}, but not a regular expression's \p{L}
    /%[A-Z][A-Z_\d]{2,100}%|@[A-Z][A-Z_\d]{2,100}@|__[A-Z][A-Z_\d]{1,100}__|#\{[\w.]{1,100}\}#/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** Whether something will be substituted in a value before it is applied. Prose and scripts are taken as written. */
export function holdsPlaceholder(value: string, plain: boolean): boolean {
  if (!/[$<{%@]|__|\(\(|ref\+/.test(value)) return false;
  const text = value.trim();
  if (text.includes('\n')) return false;
  if (IN_ANY_TEXT.test(text) || (plain && text.includes('{{'))) return true;
  return IN_ONE_WORD.test(text) && !/\s/.test(text.replace(/<[^<>]*>/g, ''));
}

/** `$patch` and `$ref` are real keys. */
export function keyHoldsPlaceholder(key: string): boolean {
  return holdsPlaceholder(key, true) && !/^\$[a-z]/.test(key);
}

/** The placeholders that are not YAML until they are substituted, as in `[${A}]` or `@NAME@`, to be masked. */
export function placeholderActions(text: string): Action[] {
  const found = text.matchAll(/\$\{[\w.][^{}\n]{0,200}\}|%%?\w{1,100}%%?|@@?\w{1,100}@@?|\{[A-Z][A-Z_\d]{0,100}\}/g);
  return Array.from(found, ({ index, 0: { length } }) => ({ start: index, end: index + length, role: 'output' }));
}
