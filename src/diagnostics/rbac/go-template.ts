/** An operand as written, or a pipeline in parentheses. */
export type Term = string | Pipeline;
export type Pipeline = readonly (readonly Term[])[];

export type TemplateNode =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'action'; readonly pipeline: Pipeline; readonly variable?: string }
  | Block;

export interface Block {
  readonly type: 'block';
  readonly keyword: string;
  readonly pipeline: Pipeline;
  readonly body: TemplateNode[];
  readonly otherwise: TemplateNode[];
}

/** One `{{ … }}`. */
export interface Action {
  readonly start: number;
  readonly end: number;
  /** Without the braces, their trim marks and the space inside them. */
  readonly code: string;
  /** 1 if it opens a block, -1 if it closes one. */
  readonly nesting: number;
}

const MAX_PARENTHESES = 20;

export function actionsOf(text: string): Action[] {
  const actions: Action[] = [];
  for (let start = text.indexOf('{{'); start >= 0;) {
    const isComment = /^\{\{(- )?\/\*/.test(text.slice(start, start + 6));
    const close = text.indexOf('}}', isComment ? Math.max(start, text.indexOf('*/', start)) : start);
    if (close < 0) break;
    const code = isComment
      ? ''
      : text
          .slice(start + 2, close)
          .replace(/^-\s|\s-$/g, '')
          .trim();
    const nesting = /^(if|with|range|define|block)\b/.test(code) ? 1 : code === 'end' ? -1 : 0;
    actions.push({ start, end: close + 2, code, nesting });
    if (isComment && !text.includes('*/', start)) break;
    start = text.indexOf('{{', close);
  }
  return actions;
}

/** Tells whether an offset lies inside a block that was opened after `from`. */
export function blocksAfter(text: string, from: number): (offset: number) => boolean {
  const inside = new Uint8Array(text.length + 1);
  let [depth, opened] = [0, 0];
  for (const { start, end, nesting } of actionsOf(text)) {
    if (start < from) continue;
    if (nesting > 0 && depth++ === 0) opened = start + 1;
    if (nesting < 0 && depth > 0 && --depth === 0) inside.fill(1, opened, end);
  }
  return (offset) => inside[offset] === 1;
}

/** Made for names, so the space around text is dropped. */
export function parseTemplate(text: string): TemplateNode[] {
  const root: TemplateNode[] = [];
  const open: { block: Block; outer: TemplateNode[] }[] = [];
  let [nodes, done] = [root, 0];
  const begin = (code: string, outer: TemplateNode[]): void => {
    const [keyword = '', ...tokens] = tokensOf(code);
    const block: Block = { type: 'block', keyword, pipeline: pipelineOf(tokens), body: [], otherwise: [] };
    nodes.push(block);
    open.push({ block, outer });
    nodes = block.body;
  };
  for (const { start, end, code, nesting } of actionsOf(text)) {
    nodes.push({ type: 'text', text: text.slice(done, start).trim() });
    done = end;
    if (nesting > 0) begin(code, nodes);
    else if (nesting < 0) nodes = open.pop()?.outer ?? root;
    else if (/^else\b/.test(code)) {
      const current = open.at(-1);
      nodes = current?.block.otherwise ?? nodes;
      // `else if` shares its `end` with the block that it continues.
      if (current && code !== 'else') begin(code.slice('else'.length), open.pop()?.outer ?? root);
    } else if (code) {
      const tokens = tokensOf(code);
      const variable = tokens[1] === ':=' || tokens[1] === '=' ? tokens[0] : undefined;
      nodes.push({ type: 'action', variable, pipeline: pipelineOf(tokens.slice(variable ? 2 : 0)) });
    }
  }
  nodes.push({ type: 'text', text: text.slice(done).trim() });
  return root;
}

function tokensOf(code: string): string[] {
  return code.match(/"[^"]*"?|`[^`]*`?|:?=|[()|]|[^\s()|"`:=]+/g) ?? [];
}

function pipelineOf(tokens: readonly string[]): Pipeline {
  const root: Term[][] = [[]];
  const open = [root];
  for (const token of tokens) {
    const pipeline = open.at(-1) ?? root;
    if (token === '(') {
      if (open.length > MAX_PARENTHESES) return [];
      const inner: Term[][] = [[]];
      pipeline.at(-1)?.push(inner);
      open.push(inner);
    } else if (token === ')') open.pop();
    else if (token === '|') pipeline.push([]);
    else pipeline.at(-1)?.push(token);
  }
  return root;
}
