import { type KubeObject, withRoot } from '../../model/object';
import type { Origin } from '../../model/origin';
import { parseYaml } from '../../yaml/parse/parse';
import type { YamlDocument, YamlMap } from '../../yaml/tree';
import { mapsIn } from '../plain/objects';

/** One document of a renderer's output. It is parsed when first needed, since CRDs can run to megabytes. */
export class OutputDocument {
  private parsed: YamlDocument | undefined;

  constructor(
    readonly text: string,
    /** The path of the template that printed it, as Helm gives it. Empty for kustomize. */
    readonly template: string,
    /** How many documents the same template printed before it. */
    readonly ordinal: number,
  ) {}

  get document(): YamlDocument | undefined {
    return (this.parsed ??= parseYaml(this.text).documents.at(-1)?.document);
  }

  /** Does not parse the document, since one that is not parsed has given no tree. */
  holds(root: YamlMap): boolean {
    return this.parsed?.root === root;
  }
}

/** The documents that `previous` has too are reused, with their trees. */
export function splitOutput(output: string, previous: readonly OutputDocument[] = []): OutputDocument[] {
  const known = new Map(previous.map((document) => [document.text, document]));
  const counts = new Map<string, number>();
  let template = '';
  return output.split(/^---[ \t]*(?:#.*)?\r?\n/m).flatMap((text) => {
    // Where Helm prints what it could not parse, only a template's first document has this line.
    template = /^# Source: (.*)/.exec(text)?.[1] ?? template;
    if (!/^[ \t]*[^\s#]/m.test(text)) return [];
    const ordinal = counts.get(template) ?? 0;
    counts.set(template, ordinal + 1);
    const old = known.get(text);
    return old?.template === template && old.ordinal === ordinal ? old : new OutputDocument(text, template, ordinal);
  });
}

/** The document's object, or the items of its `List`. `originOf` may keep `object` to ask for it later. */
export function objectsPrinted(
  { document }: OutputDocument,
  originOf: (root: YamlMap, object: () => KubeObject) => Origin,
): KubeObject[] {
  return mapsIn(document?.errors.length === 0 ? document.root : undefined).map((root) => {
    const object: KubeObject = withRoot(
      { partial: false, templated: false, origin: originOf(root, () => object) },
      root,
    );
    return object;
  });
}
