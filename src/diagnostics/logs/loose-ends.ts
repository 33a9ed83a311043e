// What a short paste leaves open. Someone pasted it for a reason, so where it shows no cause, less is worth a warning.
import type { Range } from '../../yaml/text';
import { withoutColour } from '../text/plain-text';
import { otherError } from './classes/other-error';
import { type Classification, classify } from './classify';
import { type Header, headerOf, type Level, levelOf } from './entries/level';
import { isPrompt, prefixOf } from './entries/prefix';
import { hintsAtFailure, statesFailure, warnsOfFailure } from './entries/wording';
import { RETRIED } from './outcome';
import { shapeOf, summaryOf } from './summary';

/** Only the start of a line is kept for this reading. */
const KEPT_LENGTH = 2000;

/** Says that something is not as it has to be. */
const UNREADY =
  /\b(?:not|n't) (?:yet |been |currently ){0,2}(?:ready|available|initiali[sz]ed|healthy|provisioned|bound|synced|established)\b|\bnot (?:\w{1,20} ){1,3}yet\b|\bready condition\b|\bwaiting (?:indefinitely|forever)\b|\bunavailable\W{1,4}(?:sleep|wait|retry)/i;
/** Healthy programs announce a wait too. The waits for caches and for a lease are part of every start. */
const WAIT =
  /\bwaiting (?:for|on|until) (?!.{0,60}(?:caches?\b|informer|first consumer|manual|schedule\b|next |lease|leader|signal|connections|requests|events|changes)).{1,60}/i;
/** These show that a wait holds something up: a controller has put its work off, or a status gives it as the reason. */
const PUTS_OFF =
  /requeu|retry|reconcileID|\bcontroller"?[:=]|\b0 of \d|\bstill\b|pending|\(x\d+ over|^(?:reason|message|status):/i;
const SUCCESS =
  /\b(?:succe(?:ss|ed)|(?:completed?|finished|done|started|listening|serving|established|connected|acquired|deployed|configured|unchanged|ready (?:to|for))\b|(?:is|are|now:?|became|all \w{1,30}) (?:ready|up|available|healthy|running|synced)\b)|[✓✔√]/i;
/** What follows these is a manifest or a manual, whose prose speaks of failures that have not happened. */
const DOCUMENT = /^(?:apiVersion|Usage|USAGE|NOTES|Examples|Options|Flags):/;
const FLAG_HELP = /(?:^|\s\s)--?[a-z][\w-]{1,80}(?:[ ,=]|$)/;
/** A field of a manifest or a description. Its name and value are no sentence: "Failure Policy: Fail". */
const SETTING = /^(?:\s{1,200}(?:- )?"?[\w ./-]{1,80}"?:(?:\s|$)|[\w ./-]{1,80}:(?:\s{2}|\s?\S{0,200}$))/;
const REPORT = /^[\s"-]{0,200}[\w ]{0,30}(?:message|reason|status|state|health|active|output|stderr|process|pid)"?:/i;
/** A wait or a warning that is mentioned once counts only this near the end. */
const LAST_LINES = 3;
/** Someone who pastes no more lines than this means each of them. */
const BARE_LINES = 2;
const DEBUG = /\b(?:debug|trace|dbg|debu)\b/i;

interface Line {
  readonly raw: string;
  /** Without its prefix and indentation. */
  readonly text: string;
  readonly header: Header | undefined;
  readonly level: Level | undefined;
  /** Without the fields that only give context. */
  readonly said: string;
  readonly range: Range;
}

export interface LooseEnd {
  readonly classification: Classification;
  readonly sample: string;
  readonly firstLine: string;
  readonly range: Range;
}

/** The part of a line that is kept. It ends with a whole word, because half a credential would not be masked. */
export function keptOf(line: string): string {
  return line.length <= KEPT_LENGTH ? line : line.slice(0, Math.max(0, line.lastIndexOf(' ', KEPT_LENGTH)));
}

/** The lines that hint at a failure, and the waits, after the last line that reports a success. */
export function looseEndsIn(rawLines: readonly string[]): { failures: LooseEnd[]; waits: LooseEnd[] } {
  const lines = outputIn(rawLines);
  const unsettled = lines.slice(lines.findLastIndex(isSuccess) + 1);
  return {
    failures: troubledIn(unsettled, lines.length <= BARE_LINES).flatMap(asWarning),
    waits: stuckIn(unsettled).flatMap(asWarning),
  };
}

/** The lines that programs printed, without commands, comments, headings and documents. */
function outputIn(rawLines: readonly string[]): Line[] {
  let isDocument = false;
  return rawLines.flatMap((coloured, line) => {
    const raw = withoutColour(coloured);
    const body = raw.slice(prefixOf(raw).length);
    const text = body.trim();
    const header = headerOf(text);
    const isCommand = !header && isPrompt(raw);
    isDocument = !isCommand && (isDocument || DOCUMENT.test(text));
    const isSource = isDocument || /^(?:#|\/\/|\+ |[A-Z]+(?:\s+[A-Z]+){3,}$)/.test(text) || isSetting(body);
    if (text === '' || isCommand || FLAG_HELP.test(text) || (!header && isSource)) return [];
    const range = { start: { line, character: 0 }, end: { line, character: coloured.trimEnd().length } };
    return { raw, text, header, level: levelOf(text, header), said: summaryOf(text, header), range };
  });
}

function isSetting(line: string): boolean {
  return (
    SETTING.test(line) && !REPORT.test(line) && !/^\s{0,200}(?!descr|summary)[a-z]{1,30}: (?:\S{1,200} ){5}/.test(line)
  );
}

function isSuccess({ level, said }: Line): boolean {
  return (
    level !== 'error' &&
    SUCCESS.test(said) &&
    !/\b(?:not|waiting|un[a-z]{2,20}ful)/i.test(said) &&
    !hintsAtFailure(said)
  );
}

function troubledIn(lines: readonly Line[], isBare: boolean): Line[] {
  const complaints = lines.map(({ said }) => (hintsAtFailure(said) ? shapeOf(said) : undefined));
  return lines.filter(({ text, header, level, said }, at) => {
    const complains = complaints[at] !== undefined;
    if (level === 'warning') return complains && (at >= lines.length - LAST_LINES || isRepeated(complaints, at));
    if (level !== 'info') return level === 'error' || complains;
    // A controller that is not the leader fails to get the lease for as long as it runs.
    if (!header || DEBUG.test(text.slice(0, header.end)) || text.includes(' lease')) return false;
    const isPlain = complains && (warnsOfFailure(said) || said.includes('not found'));
    return statesFailure(text) || (isPlain && (isBare || isRepeated(complaints, at)));
  });
}

function isRepeated(all: readonly unknown[], at: number): boolean {
  return all.some((other, index) => index !== at && other === all[at]);
}

function stuckIn(lines: readonly Line[]): Line[] {
  const waits = lines.map(({ said }) => {
    const [wait] = UNREADY.exec(said) ?? WAIT.exec(said) ?? [];
    return wait && !/\bif\b/i.test(said) ? shapeOf(wait) : undefined;
  });
  return lines.filter(({ text, said }, at) => {
    if (waits[at] === undefined) return false;
    return isRepeated(waits, at) || (at >= lines.length - LAST_LINES && (UNREADY.test(said) || PUTS_OFF.test(text)));
  });
}

/** Classifies the line as if it were an error. */
function asWarning({ raw, text, header, level, range }: Line): LooseEnd[] {
  const found = classify({ message: text, header, level: 'error' });
  if (!found || RETRIED.includes(found.logClass.code)) return [];
  const isVague = found.logClass === otherError;
  // A logger's error has been read already, together with the lines below it.
  if (isVague && header && level === 'error') return [];
  return [{ classification: { ...found, severity: 'warning', isVague }, sample: text, firstLine: raw, range }];
}
