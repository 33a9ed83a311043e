import { describeChoice } from '../../diagnostics/manifests/schema/choices';
import type { Schema } from '../../model/target/schema';
import { toYaml } from '../../yaml/edit/render';
import type { Span } from '../../yaml/text';
import type { Gap } from '../gap';

export interface Suggestion {
  readonly label: string;
  readonly kind: 'field' | 'value' | 'snippet';
  readonly detail?: string;
  readonly description?: string;
  readonly deprecated?: boolean;
  /** Absent for one that makes sense only as a snippet. */
  readonly text?: string;
  /** For an editor that takes LSP's snippets. Its later lines are indented from the start of the first. */
  readonly snippet?: string;
  /** It leaves the cursor where there is more to choose. */
  readonly leadsOn?: boolean;
}

export interface Completion extends Suggestion {
  /** What it replaces, in the file. */
  readonly span: Span;
}

export interface Completions {
  readonly items: readonly Completion[];
  /** More may be known when the editor asks again. */
  readonly isIncomplete: boolean;
}

/** `start` is where the gap's text starts in the file. */
export function inGap(suggestion: Suggestion, gap: Gap, start = 0): Completion {
  const span = { start: start + gap.span.start, end: start + gap.span.end };
  const snippet = suggestion.snippet?.replaceAll('\n', `\n${' '.repeat(gap.dashWidth)}`);
  return { ...after(gap.lead, { ...suggestion, snippet }), span };
}

export function after(lead: string, { text, snippet, ...rest }: Suggestion): Suggestion {
  return { ...rest, text: text === undefined ? undefined : lead + text, snippet: snippet && lead + snippet };
}

export function values(schema: Schema, gap: Gap): Suggestion[] {
  const choices = schema.enum ?? (schema.type === 'boolean' ? [true, false] : []);
  return choices
    .filter((choice) => typeof choice !== 'object')
    .map((choice) => ({
      label: describeChoice(choice),
      kind: 'value',
      detail: choice === schema.default ? 'default' : undefined,
      text: written(choice, gap),
    }));
}

/** A CRD's words are quoted where YAML would read them otherwise, as it would `True` or `on`. */
export function written(value: unknown, { quote, isJson }: Pick<Gap, 'quote' | 'isJson'>): string {
  if (typeof value !== 'string') return JSON.stringify(value);
  if (quote) return quote === '"' ? JSON.stringify(value).slice(1, -1) : value.replaceAll("'", "''");
  return !isJson && /^[\w./-]+$/.test(value) ? toYaml(value).trimEnd() : JSON.stringify(value);
}
