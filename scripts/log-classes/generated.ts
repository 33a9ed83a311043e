// The files that follow from the log classes.
import { readFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { classOf, LOG_CLASSES } from '../../src/diagnostics/logs/classes';
import { type LogClass, say } from '../../src/diagnostics/logs/matching/log-class';
import { classifyMessage } from '../../src/diagnostics/logs/scan';
import { escapeMarkdown, sentenceAsMarkdown } from '../../src/diagnostics/text/markdown';
import { examplesOf } from './check';

const NOTICE = 'Written by `npm run generate:codes` from src/diagnostics/logs/classes/. Do not edit.';
const START = `<!-- ${NOTICE} -->`;
const END = '<!-- End of the generated part. -->';

/** A code can have a second entry, for wordings of another rank. The first one describes it. */
const CLASSES = LOG_CLASSES.filter((logClass) => classOf(logClass.code) === logClass);

/** What each file should hold, by its path. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const files = new Map([
    ['src/model/log-codes.ts', codeList()],
    ['docs/codes.md', withLogClasses(readFileSync('docs/codes.md', 'utf8'))],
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

function withLogClasses(page: string): string {
  const [start, end] = [page.indexOf(START), page.indexOf(END)];
  if (start < 0 || end < start) throw new Error(`docs/codes.md needs the lines ${START} and ${END}`);
  const [before, after] = [page.slice(0, start), page.slice(end)];
  const isElsewhere = ({ code }: LogClass): boolean => (before + after).includes(`\n### ${code}\n`);
  const blocks = [
    'These classes are described under another heading. In a log:',
    CLASSES.filter(isElsewhere).map(crossReference).join('\n'),
    ...CLASSES.filter((logClass) => !isElsewhere(logClass)).map(section),
  ];
  return [before + START, ...blocks, after].join('\n\n');
}

function section(logClass: LogClass): string {
  const { code, docs, meaning, nextStep } = logClass;
  const [facts, causes] = [factsOf(logClass), causesOf(logClass)];
  return [
    `### ${code}\n`,
    `${docs?.meaning ?? escapeMarkdown(say(meaning, {}))} ${routineNote(logClass)}\n`,
    `- **What to do:** ${docs?.nextStep ?? sentenceAsMarkdown(say(nextStep, {}))}`,
    facts && `- **Facts:** ${facts}`,
    causes && `- **Symptom of:** ${causes}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function crossReference(logClass: LogClass): string {
  const [facts, causes] = [factsOf(logClass), causesOf(logClass)];
  const notes = [facts ? `has ${facts}.` : 'has no facts.', causes && `It is a symptom of ${causes}.`];
  return `- ${link(logClass.code)} ${[...notes, routineNote(logClass)].filter(Boolean).join(' ')}`;
}

function routineNote({ severity }: LogClass): string {
  return severity === 'info' ? 'It is routine unless it persists.' : '';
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
