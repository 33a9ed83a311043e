import type { Facts } from '../../../model/finding';
import { namesApiServer } from './api-server';
import { capture, groupsOf } from './facts';
import { phraseOf, phrasesOf } from './literals';
import type { LogClass } from './log-class';
import { PhraseIndex } from './phrases';

const LISTS = ['patterns', 'clientPatterns', 'complaintPatterns', 'errorPatterns'] as const;
/** A phrase of up to this length would be too common without its first letter. */
const SHORT_PHRASE = 7;

/** One pattern of one class. */
interface Wording {
  readonly logClass: LogClass;
  readonly list: (typeof LISTS)[number];
  readonly pattern: RegExp;
  /** The pattern, with a first letter that can be a capital. */
  readonly anyCase: RegExp;
  readonly phrase: string;
  /** What is searched for. Every match holds one of these. */
  readonly marks: readonly string[];
  readonly order: number;
}

interface Match {
  readonly logClass: LogClass;
  readonly pattern: RegExp;
  /** Their forms are not yet checked. */
  readonly facts: Facts;
}

/** Tries the patterns of all classes by rank, but only those whose phrase is in the text. */
export class ClassMatcher {
  readonly wordings: readonly Wording[];
  private readonly byPhrase: PhraseIndex<readonly Wording[]>;

  constructor(classes: readonly LogClass[]) {
    this.wordings = classes
      .toSorted((a, b) => a.rank - b.rank)
      .flatMap((logClass) =>
        LISTS.flatMap((list) => (logClass[list] ?? []).map((pattern) => ({ logClass, list, pattern }))),
      )
      // With the spread first, each would have a hidden class of its own, and be slow to read.
      .map((wording, order) => ({ order, ...wording, ...inSentenceCaseToo(wording.pattern) }));
    const byMark = new Map<string, Wording[]>();
    for (const wording of this.wordings) {
      for (const mark of wording.marks) byMark.set(mark, [...(byMark.get(mark) ?? []), wording]);
    }
    this.byPhrase = new PhraseIndex([...byMark]);
  }

  hasPhrase(text: string): boolean {
    return this.byPhrase.find(text, 1) !== undefined;
  }

  /** Takes an unescaped entry, whether it reports a failure, and whether it does so as an error. */
  firstMatch(text: string, complains: boolean, isError = complains): Match | undefined {
    let isOfApiServer: boolean | undefined;
    for (const { logClass, list, pattern, anyCase } of byOrder(this.byPhrase.find(text) ?? [])) {
      if ((list === 'complaintPatterns' && !complains) || (list === 'errorPatterns' && !isError)) continue;
      const match = anyCase.exec(text);
      if (!match || (list === 'clientPatterns' && !(isOfApiServer ??= namesApiServer(text)))) continue;
      if (logClass.excludesApiServer && (isOfApiServer ??= namesApiServer(text))) continue;
      const captured = groupsOf(anyCase, match);
      for (const factPattern of logClass.factPatterns ?? []) {
        const found = capture(factPattern, text);
        for (const name in found) captured[name] ??= found[name];
      }
      return { logClass, pattern, facts: logClass.facts?.(captured, text) ?? captured };
    }
    return undefined;
  }
}

/** The lists as one. There are about ten wordings, and inserting each is several times faster than `sort`. */
function byOrder(lists: readonly (readonly Wording[])[]): Wording[] {
  const sorted: Wording[] = [];
  for (const list of lists) {
    for (const wording of list) {
      let at = sorted.length;
      for (let before; at > 0 && (before = sorted[at - 1]) && before.order > wording.order; at--) sorted[at] = before;
      sorted[at] = wording;
    }
  }
  return sorted;
}

/** Go's errors start with a small letter, and a log or a status often shows the same words with a capital. */
function inSentenceCaseToo(pattern: RegExp): Pick<Wording, 'anyCase' | 'phrase' | 'marks'> {
  const { source } = pattern;
  const phrase = phraseOf(pattern);
  const phrases = phrasesOf(pattern, phrase);
  const [first] = /^[a-z](?![?*+{])/.exec(source) ?? [];
  if (!first || phrases.some(({ length }) => length <= SHORT_PHRASE))
    return { anyCase: pattern, phrase, marks: phrases };
  return {
    anyCase: new RegExp(`[${first}${first.toUpperCase()}]${source.slice(1)}`),
    phrase,
    marks: phrases.map((words) => (words.startsWith(first) ? words.slice(1) : words)),
  };
}
