// The files that follow from the log classes, and from the texts of the other codes.
import { format, resolveConfig } from 'prettier';
import type { CodeText } from '../../src/diagnostics/codes/code-text';
import { CONNECTION_TEXTS } from '../../src/diagnostics/codes/connection';
import { INSTALL_TEXTS } from '../../src/diagnostics/codes/installs';
import { LIVE_TEXTS } from '../../src/diagnostics/codes/live-objects';
import { MANIFEST_TEXTS } from '../../src/diagnostics/codes/manifests';
import { OWN_TEXTS, textOf } from '../../src/diagnostics/codes/texts';
import { classOf, LOG_CLASSES } from '../../src/diagnostics/logs/classes';
import type { LogClass } from '../../src/diagnostics/logs/matching/log-class';
import { classifyMessage } from '../../src/diagnostics/logs/scan';
import { examplesOf } from './check';

const NOTICE = 'Written by `npm run generate:codes` from src/diagnostics/. Do not edit.';

/** A code can have a second entry, for wordings of another rank. The first one describes it. */
const CLASSES = LOG_CLASSES.filter((logClass) => classOf(logClass.code) === logClass);

/** What each file should hold, by its path. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const files = new Map([
    ['src/model/log-codes.ts', codeList()],
    ['docs/codes.md', codesPage()],
  ]);
  for (const [filepath, text] of files) {
    files.set(filepath, await format(text, { ...(await resolveConfig(filepath)), filepath }));
  }
  return files;
}

/** The model may not import the classes, and needs their codes as a type. */
function codeList(): string {
  return `// ${NOTICE}\nexport const LOG_CODES = ${JSON.stringify(CLASSES.map(({ code }) => code).sort())} as const;`;
}

function codesPage(): string {
  const isElsewhere = ({ code }: LogClass): boolean => OWN_TEXTS.some((text) => text.code === code);
  return [
    `<!-- ${NOTICE} -->`,
    '# Finding codes',
    'Each entry says what a code means, then what to do. Use a code in `# kube-triage-ignore: CODE` and under `severity` in the [settings](settings.md). Facts appear in the [JSON report](command-line.md#json); `wording` tells apart the forms of one class.',
    '## Manifests',
    '`kind-not-served`, `api-deprecated`, `render-failed` and `limit-exceeded` also appear in logs.',
    ...MANIFEST_TEXTS.map(ownEntry),
    '## Installs',
    '`reference-missing`, `pod-security` and `immutable-field` are listed with the logs.',
    ...INSTALL_TEXTS.map(ownEntry),
    '## Logs',
    "The classes of [a log's entries](operators.md), in the order in which they are tried.",
    ...CLASSES.filter((logClass) => !isElsewhere(logClass)).map(classEntry),
    '## Live objects',
    '[`why`](why.md) reports these, and any code of a log or an install.',
    ...LIVE_TEXTS.map(ownEntry),
    '## Connection and cluster',
    'The doctor gives these. Those that a client can run into also appear in logs.',
    ...CONNECTION_TEXTS.map(ownEntry),
  ].join('\n\n');
}

function classEntry(logClass: LogClass): string {
  return entry(textOf(logClass.code), notesOn(logClass));
}

/** A code with a text of its own can be a log class too, with other facts. */
function ownEntry(text: CodeText): string {
  const logClass = CLASSES.find(({ code }) => code === text.code);
  const inLogs = logClass && notesOn(logClass);
  return entry(text, text.facts && `Facts: ${text.facts}.`, inLogs && `_In a log._ ${inLogs}`);
}

function entry({ code, meaning, nextStep }: CodeText, ...notes: (string | undefined)[]): string {
  return [`### ${code}`, meaning, nextStep, ...notes].filter(Boolean).join('\n\n');
}

function notesOn(logClass: LogClass): string {
  const [facts, causes] = [factsOf(logClass), causesOf(logClass)];
  return [
    logClass.severity === 'info' && 'Routine unless it persists.',
    facts && `Facts: ${facts}.`,
    causes && `Symptom of ${causes}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function factsOf(logClass: LogClass): string {
  const remarks = logClass.docs?.facts ?? {};
  const given = examplesOf(logClass).flatMap(({ text }) => Object.keys(classifyMessage(text)?.facts ?? {}));
  return [...new Set([...given, ...Object.keys(remarks)])]
    .map((name) => `\`${name}\`${remarks[name] ? ` (${remarks[name]})` : ''}`)
    .join(', ');
}

function causesOf({ causedBy = [] }: LogClass): string {
  return causedBy
    .map((cause) => (typeof cause === 'string' ? link(cause) : `${link(cause.code)} ${cause.where}`))
    .join(', ');
}

function link(code: string): string {
  return `[\`${code}\`](#${code})`;
}
