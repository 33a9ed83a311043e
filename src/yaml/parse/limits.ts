import type { Span } from '../text';
import type { YamlError } from '../tree';

/** The deepest real CRDs reach about 50. The limit keeps every recursive walk of a tree within the stack. */
export const MAX_NESTING = 200;
/** Nodes that aliases add to one document. */
export const MAX_ALIASED_NODES = 100_000;

/** Ends the reading of a document. */
export class LimitExceeded extends Error {
  readonly error: YamlError;

  constructor(limit: 'nesting' | 'aliases', span: Span) {
    super(
      limit === 'nesting'
        ? `This document nests deeper than the limit of ${MAX_NESTING} levels, so it is not checked.`
        : `The aliases of this document expand past the limit of ${MAX_ALIASED_NODES} values, so it is not checked.`,
    );
    this.error = { message: this.message, span, limit: true };
  }
}
