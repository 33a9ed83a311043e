import { firstEndingAfter, lineEndAt, type Span } from '../text';

/** One `{{ … }}` of a Go template, or one `{% … %}` of Jinja. */
export interface Action extends Span {
  readonly role: 'output' | 'silent' | 'open' | 'else' | 'end';
}

const ROLES: readonly (readonly [RegExp, Action['role']])[] = [
  [/^(if|with|range|block|define)\b|^for\s/, 'open'],
  [/^(else|elif)\b/, 'else'],
  [/^end(if|for|block|with)?\b/, 'end'],
  [/^(\/\*|\$\w*\s*:?=|(fail|break|continue)\b)/, 'silent'],
];

/** Every action of the text. */
export function scanActions(text: string): Action[] {
  const actions: Action[] = [];
  const opening = /\{\{|\{%[-+]?\s(?=(if|elif|else|for|set|include|end\w+)\b)/g;
  for (let found; (found = opening.exec(text));) {
    const { end, scanned } = closeOf(text, opening.lastIndex, found[0] === '{{' ? '}}' : '%}');
    const body = text.slice(opening.lastIndex, end).replace(/^-?\s*/, '');
    actions.push({ start: found.index, end, role: ROLES.find(([pattern]) => pattern.test(body))?.[1] ?? 'output' });
    opening.lastIndex = scanned;
  }
  return actions;
}

/** The actions that shape the file's YAML. A `define` that holds no object counts as one silent action. */
export function findActions(text: string): Action[] {
  const actions: Action[] = [];
  let definition: { start: number; depth: number; actions: Action[] } | undefined;
  for (const action of scanActions(text)) {
    if (!definition && isDefine(text, action)) definition = { start: action.start, depth: 0, actions: [] };
    (definition?.actions ?? actions).push(action);
    if (definition && (definition.depth += depthChange(action.role)) === 0) {
      const whole: Action = { start: definition.start, end: action.end, role: 'silent' };
      for (const one of holdsObject(text.slice(whole.start, whole.end)) ? definition.actions : [whole])
        actions.push(one);
      definition = undefined;
    }
  }
  if (definition) actions.push({ start: definition.start, end: text.length, role: 'silent' });
  return actions;
}

/** The action without its braces, their trim marks and the space inside them. Empty for a comment. */
export function codeOf(text: string, { start, end }: Action): string {
  const code = text
    .slice(start + 2, end)
    .replace(/^-\s|(\s-)?[}%]\}$/g, '')
    .trim();
  return code.startsWith('/*') ? '' : code;
}

function isDefine(text: string, action: Action): boolean {
  return action.role === 'open' && /^-?\s*define\b/.test(codeOf(text, action));
}

export function definesObject(text: string): boolean {
  return text.includes('define') && findActions(text).some((action) => isDefine(text, action));
}

function holdsObject(text: string): boolean {
  return /^apiVersion:/m.test(text) && /^kind:/m.test(text) && /^metadata:/m.test(text);
}

/** An action that is not closed ends with its line. `scanned` lets the caller go on without reading the text twice. */
function closeOf(text: string, from: number, closer: string): { end: number; scanned: number } {
  const token = /\}\}|%\}|\{\{|\/\*|["`]/g;
  token.lastIndex = from;
  let found;
  while ((found = token.exec(text)) && found[0] !== '{{') {
    if (found[0] === closer) return { end: token.lastIndex, scanned: token.lastIndex };
    token.lastIndex = afterLiteral(text, token.lastIndex, found[0]);
  }
  const scanned = found?.index ?? text.length;
  return { end: from + lineEndAt(text.slice(from, scanned), 0), scanned };
}

function afterLiteral(text: string, from: number, opener: string): number {
  if (opener === '"') {
    let at = from;
    while (at < text.length && text[at] !== '"' && text[at] !== '\n') at += text[at] === '\\' ? 2 : 1;
    return at + 1;
  }
  if (opener.endsWith('}')) return from;
  const close = text.indexOf(opener === '`' ? '`' : '*/', from);
  return close < 0 ? text.length : close + opener.length;
}

export function depthChange(role: Action['role']): number {
  return role === 'open' ? 1 : role === 'end' ? -1 : 0;
}

/** A stretch between two control actions. Text is rendered together with other text of the same branch. */
interface Branch {
  /** How many conditionals and loops it lies in. */
  readonly depth: number;
}

export class Branches {
  private readonly stretches: (Span & { readonly branch: Branch })[] = [];
  private readonly last: Branch;

  constructor(actions: readonly Action[], depth = 0) {
    const outer: Branch[] = [];
    let branch = { depth };
    for (const { role, end } of actions) {
      if (role === 'output' || role === 'silent') continue;
      this.stretches.push({ start: this.stretches.at(-1)?.end ?? 0, end, branch });
      if (role === 'open') outer.push(branch);
      branch = (role === 'end' ? outer.pop() : undefined) ?? { depth: branch.depth + depthChange(role) };
    }
    this.last = branch;
  }

  at(offset: number): Branch {
    return this.stretches[firstEndingAfter(this.stretches, offset)]?.branch ?? this.last;
  }
}
