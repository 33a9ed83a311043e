import { canBePlain } from '../scalars';
import { nodeAt, type YamlNode } from '../tree';
import { DEFAULT_STYLE, type Quoting, quotingIn, type Style } from './style';

/** A value that is written as the document already has it, with its quotes, comments and expressions. */
export abstract class Verbatim {
  /** All that follows the colon of a key at this indentation. */
  abstract afterBlockKey(indent: string): string;
  abstract inFlow(indent: string): string;
}

/** Text on one line that is written as it is, such as a template's expression. */
export class VerbatimText extends Verbatim {
  constructor(private readonly text: string) {
    super();
  }

  afterBlockKey(): string {
    return ` ${this.text}`;
  }

  inFlow(): string {
    return this.text;
  }
}

export function scalarText(value: unknown, { mark, always }: Quoting): string {
  if (typeof value !== 'string') return JSON.stringify(value ?? null);
  if (!always && canBePlain(value)) return value;
  if (mark === "'" && /^[ -~]*$/.test(value)) return `'${value.replaceAll("'", "''")}'`;
  // JSON leaves these as they are, and YAML takes them for line breaks or refuses them.
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Writes plain JSON as YAML. A `model` is a neighbour whose choice of flow style and quotes is followed. */
export class Renderer {
  constructor(
    private readonly style: Style,
    private readonly quoting: Quoting,
  ) {}

  key(key: string): string {
    return scalarText(key, { mark: '"', always: this.style.json });
  }

  /** `indent` is that of the key. The first line comes without it. */
  blockEntry(key: string, value: unknown, indent: string, model?: YamlNode): string {
    const head = `${this.key(key)}:`;
    if (value instanceof Verbatim) return head + value.afterBlockKey(indent);
    if (this.staysInline(value, model)) return `${head} ${this.flow(value, undefined, model)}`;
    const inner = indent + (Array.isArray(value) ? this.style.listStep : this.style.step);
    return head + this.style.eol + inner + this.block(value, inner, model);
  }

  blockItem(value: unknown, indent: string, model?: YamlNode, dash = '- '): string {
    return dash + this.block(value, indent + ' '.repeat(dash.length), model);
  }

  block(value: unknown, indent: string, model?: YamlNode): string {
    if (this.staysInline(value, model)) return this.flow(value, undefined, model);
    const lines = Array.isArray(value)
      ? value.map((item) => this.blockItem(item, indent, model?.type === 'list' ? model.items[0] : undefined))
      : fieldsOf(value).map(([key, field]) => this.blockEntry(key, field, indent, nodeAt(model, key)));
    return lines.join(this.style.eol + indent);
  }

  flowEntry(key: string, value: unknown, indent: string | undefined, model?: YamlNode): string {
    return `${this.key(key)}: ${this.flow(value, indent, model)}`;
  }

  /** On one line, unless the indentation of its first line is given. */
  flow(value: unknown, indent: string | undefined, model?: YamlNode): string {
    if (value instanceof Verbatim) return value.inFlow(indent ?? '');
    if (!isCollection(value)) return scalarText(value, this.quotingLike(value, model));

    const isShort = Array.isArray(value) && !value.some(isCollection);
    const inner = indent === undefined || isShort ? undefined : indent + this.style.step;
    const parts = Array.isArray(value)
      ? value.map((item) => this.flow(item, inner, nodeAt(model, 0)))
      : fieldsOf(value).map(([key, field]) => this.flowEntry(key, field, inner, nodeAt(model, key)));
    const [open, close] = Array.isArray(value) ? ['[', ']'] : ['{', '}'];
    if (inner === undefined || parts.length === 0) return open + parts.join(', ') + close;
    const lineBreak = this.style.eol + inner;
    return open + lineBreak + parts.join(`,${lineBreak}`) + this.style.eol + (indent ?? '') + close;
  }

  private quotingLike(value: unknown, model: YamlNode | undefined): Quoting {
    if (this.style.json) return { mark: '"', always: true };
    const isTelling = model?.type === 'scalar' && canBePlain(String(model.value)) && canBePlain(String(value));
    return isTelling ? quotingIn(model) : this.quoting;
  }

  private staysInline(value: unknown, model: YamlNode | undefined): boolean {
    if (!isCollection(value) || (Array.isArray(value) ? value : fieldsOf(value)).length === 0) return true;
    return (model?.type === 'list' || model?.type === 'map') && model.flow;
  }
}

/** A new document's text. */
export function toYaml(value: unknown): string {
  return `${new Renderer(DEFAULT_STYLE, quotingIn(undefined)).block(value, '')}\n`;
}

export function isCollection(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function fieldsOf(value: unknown): [string, unknown][] {
  return isCollection(value) ? Object.entries(value).filter(([, field]) => field !== undefined) : [];
}
