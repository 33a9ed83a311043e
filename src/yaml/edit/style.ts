import { canBePlain } from '../scalars';
import { columnAt } from '../text';
import type { YamlDocument, YamlNode, YamlScalar } from '../tree';

/** How a document is written, so that an edit looks like the rest. */
export interface Style {
  readonly eol: string;
  /** One level of indentation. */
  readonly step: string;
  /** From a key to the dashes of its list. */
  readonly listStep: string;
  readonly json: boolean;
}

export interface Quoting {
  readonly mark: '"' | "'";
  /** Also where a string needs no quotes. */
  readonly always: boolean;
}

export const DEFAULT_STYLE: Style = { eol: '\n', step: '  ', listStep: '  ', json: false };

const styles = new WeakMap<YamlDocument, Style>();

export function styleOf(document: YamlDocument): Style {
  const style = styles.get(document) ?? measure(document);
  styles.set(document, style);
  return style;
}

function measure({ text, root }: YamlDocument): Style {
  const eol = /\r?\n/.exec(text)?.[0] ?? '\n';
  if (root?.type === 'map' && root.flow) {
    const step = /\n([ \t]+)\S/.exec(text)?.[1] ?? DEFAULT_STYLE.step;
    return { eol, step, listStep: step, json: text[root.entries[0]?.keySpan.start ?? 0] === '"' };
  }
  const stepTo = (type: 'map' | 'list'): string | undefined => {
    for (const node of nodesOf(root)) {
      for (const { keySpan, value } of node.type === 'map' ? node.entries : []) {
        if (value.type !== type || value.flow || value.alias) continue;
        return ' '.repeat(
          Math.max(type === 'map' ? 1 : 0, columnAt(text, value.span.start) - columnAt(text, keySpan.start)),
        );
      }
    }
    return undefined;
  };
  const step = stepTo('map') ?? DEFAULT_STYLE.step;
  return { eol, step, listStep: stepTo('list') ?? step, json: false };
}

/** As the first few strings in the node are quoted. */
export function quotingIn(node: YamlNode | undefined): Quoting {
  const strings: YamlScalar[] = [];
  for (const inner of nodesOf(node)) {
    if (inner.type === 'scalar' && typeof inner.value === 'string' && strings.push(inner) === 8) break;
  }
  const byChoice = strings.filter(({ value }) => canBePlain(String(value)));
  const quoted = [...byChoice, ...strings].find(isQuoted);
  return { mark: quoted?.style === 'single' ? "'" : '"', always: byChoice.length > 0 && byChoice.every(isQuoted) };
}

function isQuoted({ style }: YamlScalar): boolean {
  return style === 'single' || style === 'double';
}

function* nodesOf(node: YamlNode | undefined): Generator<YamlNode> {
  if (node) yield node;
  if (node?.type === 'map') for (const { value } of node.entries) yield* nodesOf(value);
  if (node?.type === 'list') for (const item of node.items) yield* nodesOf(item);
}
