import type { LogCode } from '../../../model/codes';
import type { Facts, Severity } from '../../../model/finding';

type Sentence = string | ((facts: Facts) => string);

/**
 * One root cause, and all that is known of it. docs/development.md says how to add one.
 *
 * Patterns see an entry unescaped and on one line, and their named groups are its facts. Each pattern needs some plain
 * words outside any group, because only lines that hold those words are tried (see literals.ts). So use no `i`
 * flag: a pattern that starts with a small letter also matches with a capital, unless its plain words have fewer than
 * eight characters. Take the wording from the code that prints it, and bound each repeat that more pattern follows
 * (`{1,253}`, not `+`), so that any line takes linear time.
 */
export interface LogClass {
  readonly code: LogCode;
  /**
   * Where several classes match an entry, the lowest rank wins. So a class ranks before those that it can quote:
   *
   * - 100 to 199: it quotes a registry, a webhook or a container, whose error is not about the API server;
   * - 200 to 399: the API server said why it refused;
   * - 400 to 465: the request to the API server got no proper answer;
   * - 466 to 499: something else failed, and the entry does not name the API server;
   * - 500 and up: it can follow from any of those, and an entry that gives both should get the cause.
   */
  readonly rank: number;
  /** `info` is routine noise, which becomes a warning if it persists. */
  readonly severity: Severity | ((facts: Facts) => Severity);
  /** In an entry that its program logs below the level of an error, it is only a warning. */
  readonly followsLevel?: boolean;

  /** Wordings that mean this at any level. */
  readonly patterns: readonly RegExp[];
  /** Wordings of any network client, which count only in an entry that names the API server. */
  readonly clientPatterns?: readonly RegExp[];
  /** Wordings that healthy entries use too, which count only in an entry that reports a failure. */
  readonly complaintPatterns?: readonly RegExp[];
  /** Wordings that count only in an error, a Warning event or a status, and that leave others to a later class. */
  readonly errorPatterns?: readonly RegExp[];
  /** The API server's clients use its wordings too, so none counts in an entry that names the API server. */
  readonly excludesApiServer?: boolean;
  /** Phrases of the patterns that are so common in healthy lines that a line is not worth parsing for them alone. */
  readonly commonPhrases?: readonly string[];
  /**
   * Wordings by which a program says that it expected the error. Such an entry gives no `info` finding of any class.
   */
  readonly harmless?: readonly { readonly pattern: RegExp; readonly example: string }[];
  /** The build fails unless each pattern is the one that classifies one of these. */
  readonly examples: readonly (string | Example)[];

  /** Searched for in the whole entry. Their named groups give the facts that are still missing. */
  readonly factPatterns?: readonly RegExp[];
  /** Turns what the patterns captured into the facts. */
  readonly facts?: (captured: Facts, entry: string) => Facts;
  /** The fact `reason` is what the entry says, shortened so that its innermost cause stays. */
  readonly givesReason?: boolean;
  /** The valid form of each fact that facts.ts does not know. A value of another form is dropped. */
  readonly factForms?: Readonly<Record<string, RegExp>>;

  /** Entries that agree in these facts are one finding. */
  readonly identity?: readonly string[] | ((facts: Facts) => readonly string[]);
  /**
   * For a finding whose entries leave out what they are about: those of the class's findings that it could be part of.
   * If there is exactly one, the two are joined.
   */
  readonly partOf?: (own: Facts, others: readonly Facts[]) => readonly Facts[];
  /** A finding of this class is shown as a symptom of one of these, if the log has one at about the same time. */
  readonly causedBy?: readonly (LogCode | ConditionalCause)[];

  /** A few words for a row in the tree. */
  readonly title: Sentence;
  /** The fact, then the way out. */
  readonly message: Sentence;
  readonly meaning: Sentence;
  readonly cause: Sentence;
  /** A command comes last, after a colon. */
  readonly nextStep: Sentence;
  /** Markdown for docs/codes.md, which otherwise shows `meaning`, `nextStep` and the facts that the examples give. */
  readonly docs?: {
    readonly meaning?: string;
    readonly nextStep?: string;
    /** A remark on a fact, by its name. It can also name a fact that is added after the log has been read. */
    readonly facts?: Readonly<Record<string, string>>;
  };
}

/** A message in the words of the program that prints it, with invented names. */
export interface Example {
  readonly text: string;
  /** Some of the facts that it must give. */
  readonly facts?: Facts;
  /** It is a whole line of a terminal. Any other example is also tested inside each logger's format. */
  readonly wholeLine?: true;
}

export interface ConditionalCause {
  readonly code: LogCode;
  /** The condition in words, for docs/codes.md. */
  readonly where: string;
  readonly holds: (cause: Facts, own: Facts) => boolean;
}

export function say(sentence: Sentence, facts: Facts): string {
  return typeof sentence === 'string' ? sentence : sentence(facts);
}
