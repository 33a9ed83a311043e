import { storedKindOf } from '../../model/stored/stored-json';
import { parseYaml } from '../../yaml/parse/parse';
import { definesObject } from '../../yaml/template/actions';
import { stringAt, type YamlFile } from '../../yaml/tree';
import { marksPartial } from './comments';
import type { FileUse } from './file-use';
import { isEncrypted } from './objects';
import { type NamedFile, PlacedDocument } from './placed-document';

/** One of the user's files, as it is on disk or in the editor. */
export interface SourceFile {
  readonly uri: string;
  readonly text: string;
  /** Its language is `helm`. */
  readonly template?: boolean;
  /** A setting says that it is a patch. */
  readonly partial?: boolean;
}

/** A document, with what its file's use means for it. */
export interface SourceDocument {
  readonly placed: PlacedDocument;
  readonly use: FileUse;
  /** It is a patch by its file's use, by a setting, or by a comment just above its `---`. */
  readonly partial: boolean;
}

export interface ReadFile {
  readonly yaml: YamlFile;
  readonly documents: readonly SourceDocument[];
}

/** The documents that are unchanged since `previous` are reused. */
export function readDocuments(source: SourceFile & NamedFile, found: FileUse, previous?: YamlFile): ReadFile {
  const use: FileUse = source.template && found.as !== 'input' ? { ...found, as: 'template' } : found;
  // A snapshot is large, names many kinds, and is no manifest.
  const text = storedKindOf(source.text) ? '' : source.text;
  const yaml = parseYaml(text, { template: use.as === 'template' || source.template, previous });
  const partial = source.partial === true || use.as === 'patch' || use.fragment === true;
  // Not `source` itself, which would keep this version of the whole text in memory.
  const file = { uri: source.uri, file: source.file };
  const documents = yaml.documents.map(({ document, line }, index) => {
    // A comment above the first `---` is a document of its own.
    const above = yaml.documents[index - 1]?.document;
    const marked = above !== undefined && !above.root && marksPartial(above.text);
    return { placed: new PlacedDocument(file, document, { line, character: 0 }), use, partial: partial || marked };
  });
  return { yaml, documents };
}

export function isPartial({ placed, partial }: SourceDocument): boolean {
  const { text, root, templated } = placed.document;
  // An object in a named template may be merged with another where it is included.
  if (templated && definesObject(text)) return true;
  return partial || marksPartial(text) || stringAt(root, '$patch') !== undefined;
}

/** Whether the API server would get the document's text as it stands. */
export function isSentAsWritten(source: SourceDocument): boolean {
  const {
    use,
    placed: { document },
  } = source;
  const isRewritten = use.as !== 'manifest' || document.templated || (use.supplied?.added.size ?? 0) > 0;
  return !isRewritten && document.errors.length === 0 && !isEncrypted(document) && !isPartial(source);
}
