import type { YamlDocument } from '../tree';
import { Abridged } from './abridged';
import { readAnyForm, type Template } from './any-form';
import { readCommonForm } from './common-form';

interface Reading {
  readonly document: YamlDocument;
  readonly isCommon: boolean;
}

/** For each document, its latest version in the common form, which may be itself. */
const lastInCommonForm = new WeakMap<YamlDocument, YamlDocument>();

/** Takes the quickest way to the exact reading. `earlier` is the same document before an edit. */
export function readDocument(text: string, template?: Template, earlier?: YamlDocument): YamlDocument {
  if (template) return readAnyForm(text, template);
  const base = earlier && lastInCommonForm.get(earlier);
  const { document, isCommon } = (base && readEdited(text, base)) ?? readEitherForm(text);
  const last = isCommon ? document : base;
  if (last) lastInCommonForm.set(document, last);
  return document;
}

function readEitherForm(text: string): Reading {
  const root = readCommonForm(text);
  const document = root ? { text, root, errors: [], overridden: [], templated: false } : readAnyForm(text);
  return { document, isCommon: root !== undefined };
}

function readEdited(text: string, base: YamlDocument): Reading | undefined {
  const abridged = new Abridged(text, base);
  if (abridged.text.length > text.length / 2) return undefined;
  const { document: part, isCommon } = readEitherForm(abridged.text);
  const document = isCommon || abridged.isReadInParts() ? abridged.restore(part) : undefined;
  return document && { document, isCommon };
}
