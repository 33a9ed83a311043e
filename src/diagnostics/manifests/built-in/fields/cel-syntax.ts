import { textMust } from '../engine/checks';

/** A comment, a raw string or a string. One that is never closed runs to the end, so that no text is scanned twice. */
const NOT_CODE = /\/\/.*|[rR][bB]?("""|'''|"|')[^]*?(?:\1|$)|("""|'''|"|')(?:\\[^]?|[^\\])*?(?:\2|$)/g;
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
]);

function codeOf(expression: string): string {
  return expression.replace(NOT_CODE, (match) => (match.startsWith('//') ? '' : 'x')).trim();
}

/** The fields of `self` that the rule reads, except those whose names are escaped. */
export function fieldsOfSelf(expression: string): string[] {
  const selections = codeOf(expression).matchAll(/(?<![\w.])self\.(\w+)\b(?!\s*\()/g);
  return [...selections].map(([, name = '']) => name).filter((name) => !name.includes('__'));
}

/** Finds only mistakes that no version of CEL accepts. A full parser would refuse what newer servers add. */
function isWellFormed(expression: string): boolean {
  const code = codeOf(expression);
  const open: string[] = [];
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    const closer = CLOSERS.get(bracket);
    if (closer) open.push(closer);
    else if (open.pop() !== bracket) return false;
  }
  const hasStrayOperator = /[=&|]/.test(code.replace(/[=!<>]=|&&|\|\|/g, ''));
  return open.length === 0 && !hasStrayOperator && !/[-+*/%!<>=&|?:.,]$/.test(code);
}

export const celExpression = textMust('be a CEL expression: check its brackets, quotes and operators', isWellFormed);
