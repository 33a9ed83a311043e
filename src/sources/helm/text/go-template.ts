import { codeOf, scanActions } from '../../../yaml/template/actions';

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

const MAX_PARENTHESES = 20;

/** Only names are evaluated, so the space around text is dropped. */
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
  for (const action of scanActions(text)) {
    const [{ start, end, role }, code] = [action, codeOf(text, action)];
    nodes.push({ type: 'text', text: text.slice(done, start).trim() });
    done = end;
    if (role === 'open') begin(code, nodes);
    else if (role === 'end') nodes = open.pop()?.outer ?? root;
    else if (role === 'else') {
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
