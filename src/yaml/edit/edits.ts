// Single edits in the file's own style. One that cannot be written safely, as through an alias, comes back empty.
import type { SpanEdit } from '../text';
import type { YamlDocument, YamlEntry, YamlList, YamlMap } from '../tree';
import { Renderer } from './render';
import { Rewrite } from './rewrite';
import { DEFAULT_STYLE, quotingIn } from './style';

export { renameKey, replaceScalar } from './scalar-edits';

/** A key that is there already gets the new value. */
export function addEntry(document: YamlDocument, map: YamlMap, key: string, value: unknown): SpanEdit[] {
  return editsOf(document, (rewrite) => rewrite.set(map, key, value));
}

export function addItem(document: YamlDocument, list: YamlList, value: unknown): SpanEdit[] {
  return editsOf(document, (rewrite) => rewrite.append(list, value));
}

export function removeEntry(document: YamlDocument, map: YamlMap, entry: YamlEntry): SpanEdit[] {
  return editsOf(document, (rewrite) => rewrite.removeEntry(map, entry));
}

/** A new document's text. */
export function toYaml(value: unknown): string {
  return `${new Renderer(DEFAULT_STYLE, quotingIn(undefined)).block(value, '')}\n`;
}

function editsOf(document: YamlDocument, change: (rewrite: Rewrite) => void): SpanEdit[] {
  const rewrite = new Rewrite(document);
  change(rewrite);
  return rewrite.edits() ?? [];
}
