import type { Code } from '../../model/codes';
import { classOf } from '../logs/classes';
import { say } from '../logs/matching/log-class';
import { escapeMarkdown, sentenceAsMarkdown } from '../text/markdown';
import type { CodeText } from './code-text';
import { CONNECTION_TEXTS } from './connection';
import { INSTALL_TEXTS } from './installs';
import { LIVE_TEXTS } from './live-objects';
import { MANIFEST_TEXTS } from './manifests';

/** A code that is in none of these is described by its log class. */
export const OWN_TEXTS = [...MANIFEST_TEXTS, ...INSTALL_TEXTS, ...LIVE_TEXTS, ...CONNECTION_TEXTS];

export function textOf(code: Code): CodeText {
  const own = OWN_TEXTS.find((text) => text.code === code);
  if (own) return own;
  const logClass = classOf(code);
  if (!logClass) throw new Error(`The code ${code} has no text.`);
  const { docs, meaning, nextStep } = logClass;
  return {
    code,
    meaning: docs?.meaning ?? escapeMarkdown(say(meaning, {})),
    nextStep: docs?.nextStep ?? sentenceAsMarkdown(say(nextStep, {})),
  };
}
