import type { LogCode } from '../../../model/codes';
import type { Facts, Severity } from '../../../model/finding';

type Sentence = string | ((facts: Facts) => string);

/**
 * One root cause, as logs word it. Patterns see an entry unescaped and on one line, and their named groups are its
 * facts. Each holds a phrase outside any group, by which healthy lines are passed over (see phrases.ts).
 */
export interface LogClass {
  readonly code: LogCode;
  /** `info` is routine noise, which becomes a warning if it persists. */
  readonly severity: Severity | ((facts: Facts) => Severity);
  /** Wordings that mean this at any level. */
  readonly patterns: readonly RegExp[];
  /** Wordings of any network client, which count only in an entry that names the API server. */
  readonly clientPatterns?: readonly RegExp[];
  /** Wordings that healthy entries use too, which count only in an entry that complains. */
  readonly complaintPatterns?: readonly RegExp[];
  /** Completes the captured facts from the rest of the entry. */
  readonly facts?: (captured: Facts, entry: string) => Facts;
  /** Entries that agree in these facts are one finding. */
  readonly identity?: readonly string[] | ((facts: Facts) => readonly string[]);
  /** Whether a finding in the same log would bring this one about. */
  readonly causedBy?: (cause: { readonly code: string; readonly facts: Facts }, own: Facts) => boolean;
  /** A few words for a row in the tree. */
  readonly title: Sentence;
  /** The fact, then the way out. */
  readonly message: Sentence;
  readonly meaning: Sentence;
  readonly cause: Sentence;
  /** A command comes last, after a colon. */
  readonly nextStep: Sentence;
}
