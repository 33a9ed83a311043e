// What scripts/build.mjs demands of the log classes.
import { LOG_CLASSES } from '../../src/diagnostics/logs/classes';
import { otherError } from '../../src/diagnostics/logs/classes/other-error';
import { hasForm } from '../../src/diagnostics/logs/matching/facts';
import type { Example, LogClass } from '../../src/diagnostics/logs/matching/log-class';
import { ClassMatcher } from '../../src/diagnostics/logs/matching/matcher';
import { unescaped } from '../../src/diagnostics/text/plain-text';

export function examplesOf({ examples }: LogClass): Example[] {
  return examples.map((example) => (typeof example === 'string' ? { text: example } : example));
}

/** One line for each fault, starting with the code of its class. */
export function faultsOf(classes: readonly LogClass[] = LOG_CLASSES): string[] {
  const matcher = new ClassMatcher(classes);
  const faults: string[] = [];
  for (const logClass of classes) {
    const report = (fault: string): number => faults.push(`${logClass.code}: ${fault}`);
    const texts = examplesOf(logClass).map(({ text }) => unescaped(text));
    const isMatched = (pattern: RegExp): boolean => texts.some((text) => pattern.test(text));

    const rival = classes.find((other) => other !== logClass && other.rank === logClass.rank);
    if (rival) report(`it has the same rank as ${rival.code}`);
    if (texts.length === 0) report('it has no example');

    const deciding = new Set<RegExp | undefined>();
    for (const text of texts) {
      const match = matcher.firstMatch(text, true);
      deciding.add(match?.pattern);
      const found = match?.logClass ?? otherError;
      if (found !== logClass) report(`this example is classified as ${found.code} (rank ${found.rank}): ${text}`);
      for (const [name, value] of Object.entries(match?.facts ?? {})) {
        if (value !== undefined && !hasForm(name, found.factForms)) report(`the fact ${name} is not in factForms`);
      }
    }

    const wordings = matcher.wordings.filter((wording) => wording.logClass === logClass);
    for (const { pattern } of wordings.filter(({ pattern }) => !deciding.has(pattern))) {
      report(
        isMatched(pattern)
          ? `each example that matches ${String(pattern)} is taken by an earlier pattern, or names no API server`
          : `no example matches ${String(pattern)}`,
      );
    }
    for (const pattern of logClass.factPatterns ?? []) {
      if (!isMatched(pattern)) report(`no example matches ${String(pattern)}`);
    }
    for (const { pattern, example } of logClass.harmless ?? []) {
      if (!pattern.test(unescaped(example))) report(`no example matches ${String(pattern)}`);
    }
    for (const common of logClass.commonPhrases ?? []) {
      if (!wordings.some(({ phrase }) => phrase === common)) report(`no pattern has the phrase '${common}'`);
    }
  }
  return [...new Set(faults)];
}
