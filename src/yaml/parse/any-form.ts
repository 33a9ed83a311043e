// The exact reading of one document, through the library. It alone decides what an error is.
import { hideBlockAt, type Mask, maskTemplate } from '../template/mask';
import { lineEndAt } from '../text';
import type { YamlDocument, YamlError } from '../tree';
import { atOpenBracket, kubectlRefusal, respell } from './dialect';
import { LimitExceeded } from './limits';
import { placeholderActions } from './placeholders';
import { readSyntax, type Syntax } from './syntax';
import { TreeBuilder } from './tree-builder';

/** Each hidden block costs another parse. A template that needs more is not read. */
const MAX_HIDDEN_BLOCKS = 12;

/** A document's share of its file's template. */
export interface Template {
  readonly mask: Mask;
  /** How many conditionals are open where the document starts. */
  readonly depth: number;
}

interface Reading extends Syntax {
  readonly mask: Mask;
}

export function readAnyForm(text: string, template?: Template): YamlDocument {
  const templated = template !== undefined;
  try {
    const { contents, errors, mask } = template ? readTemplate(template.mask) : readPlain(text);
    const builder = new TreeBuilder(text, mask, template?.depth ?? 0);
    const root = builder.build(contents);
    // What looks broken in a template may render well.
    const error = templated
      ? undefined
      : (separatorError(text) ??
        (errors[0] && atOpenBracket(mask.text, errors[0])) ??
        kubectlRefusal(mask.text) ??
        builder.errors[0]);
    return { text, root, errors: error ? [error] : [], overridden: builder.overridden, templated };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return { text, root: undefined, errors: [error.error], overridden: [], templated };
  }
}

function readPlain(text: string): Reading {
  const reading = read({ text, actions: [], insertions: [] });
  const placeholders = reading.errors.length > 0 ? placeholderActions(text) : [];
  if (placeholders.length === 0) return reading;
  const substituted = read(maskTemplate(text, placeholders));
  return substituted.errors.length === 0 ? substituted : reading;
}

/** A block that does not parse, as where two branches give a key different shapes, is masked like an expression. */
function readTemplate(mask: Mask): Reading {
  let reading = read(mask);
  for (let tries = 1; reading.errors[0]; tries++) {
    if (tries > MAX_HIDDEN_BLOCKS) return { contents: null, errors: [], mask };
    mask = hideBlockAt(mask, reading.errors[0].span.start, tries > MAX_HIDDEN_BLOCKS / 2);
    reading = read(mask);
  }
  return reading;
}

function read(mask: Mask): Reading {
  const syntax = readSyntax(forLibrary(mask.text));
  const text = syntax.errors.length > 0 ? respell(mask.text) : mask.text;
  if (text === mask.text) return { ...syntax, mask };
  const respelt = readSyntax(forLibrary(text));
  // Respelling can make things worse, as when an unclosed quote pairs up with a later one.
  return respelt.errors.length < syntax.errors.length ? { ...respelt, mask: { ...mask, text } } : { ...syntax, mask };
}

/** For kubectl `---#note` is a separator too. */
function forLibrary(text: string): string {
  return text.replace(/^---\S.*/, (separator) => '---'.padEnd(separator.length));
}

function separatorError(text: string): YamlError | undefined {
  if (!/^---[ \t]*[^\s#]/.test(text)) return undefined;
  return { message: 'kubectl allows only a comment after ---.', span: { start: 0, end: lineEndAt(text, 0) } };
}
