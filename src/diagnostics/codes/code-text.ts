import type { Code } from '../../model/codes';

/** A code's entry in docs/codes.md and in SARIF. The texts are Markdown. */
export interface CodeText {
  readonly code: Code;
  readonly meaning: string;
  readonly nextStep: string;
  readonly facts?: string;
}
