import type { Problem } from '../../../../model/rule';
import { entryOf, isAbsent, type Path, stringAt, type YamlEntry, type YamlNode } from '../../../../yaml/tree';

/** The value of a field that is surely left out, and that the server therefore defaults. */
export const UNSET = null;

export type Value = string | number | boolean | typeof UNSET;

const EXPRESSION = /\{\{|\$[{(]/;

/**
 * A place in a manifest, written or not. This class alone knows what templates and patches leave open. A field can be
 * neither `isSet` nor `isUnset`, and one of the wrong type has no `text`, `number` or `items`, so no rule fires on it.
 */
export class Field {
  private constructor(
    readonly node: YamlNode | undefined,
    readonly partial: boolean,
    readonly parent?: Field,
    readonly key: string | number = '',
    /** Which branch of a template writes its key, where several do. */
    private readonly branch?: number,
    /** It stands for the key, not for the value. */
    private readonly isKey = false,
  ) {}

  static root(node: YamlNode, partial: boolean): Field {
    return new Field(node, partial);
  }

  /** The string as written, even in a conditional. An empty one counts as left out, as it does in Go. */
  get text(): string | undefined {
    const { node } = this;
    return node?.type === 'scalar' && typeof node.value === 'string' && node.value !== '' ? node.value : undefined;
  }

  /** The number as written, even in a conditional. */
  get number(): number | undefined {
    return this.node?.type === 'scalar' && typeof this.node.value === 'number' ? this.node.value : undefined;
  }

  /** The scalar that the server surely gets, which other fields' rules may rest on. */
  get value(): Value | undefined {
    if (this.isUnset) return UNSET;
    return this.node?.type === 'scalar' && this.isSet ? this.node.value : undefined;
  }

  get isSet(): boolean {
    const { node } = this;
    if (!node || node.conditional || node.type === 'unknown') return false;
    if (node.type === 'scalar') return node.value !== null && node.value !== '';
    if (node.type === 'list') return node.items.some((item) => !item.conditional);
    return node.entries.some(({ value }) => !value.conditional) || (node.entries.length === 0 && !node.open);
  }

  get isUnset(): boolean {
    const { node, parent } = this;
    if (this.partial || !parent) return false;
    if (!node) return parent.node?.type === 'map' ? parent.isClosed : parent.isLeftOut;
    if (node.conditional) return false;
    if (node.type === 'list') return node.items.length === 0 && !node.open;
    return node.type === 'scalar' && (node.value === null || node.value === '') && parent.isClosed;
  }

  /** Nothing that is not written here can turn up in it. */
  get isClosed(): boolean {
    const { node } = this;
    if (node?.type !== 'map' && node?.type !== 'list') return this.isLeftOut;
    return !this.partial && !node.open && !node.conditional;
  }

  get items(): Field[] {
    if (this.node?.type !== 'list') return [];
    const items = this.node.items.map((item, index) => new Field(item, this.partial, this, index));
    return this.partial ? items.filter(({ node }) => !isDeletion(node)) : items;
  }

  /** Every entry as written, with those of all of a template's branches. */
  get children(): readonly Field[] {
    return this.node?.type === 'map' ? this.node.entries.map((entry) => this.child(entry)) : [];
  }

  /** The values of a map whose keys are the user's own, such as labels. */
  get entries(): Field[] {
    return this.ownEntries.map((entry) => this.child(entry));
  }

  /** The keys of such a map, each as if it were a value. */
  get keys(): Field[] {
    return this.ownEntries.map(({ key, branch, keySpan: span, value: { conditional } }) => {
      return new Field(
        { type: 'scalar', value: key, span, conditional, style: 'plain' },
        this.partial,
        this,
        key,
        branch,
        true,
      );
    });
  }

  child({ key, branch, value }: YamlEntry): Field {
    return new Field(this.partial && isDeletion(value) ? undefined : value, this.partial, this, key, branch);
  }

  get(key: string): Field {
    const entry = entryOf(this.node, key);
    return entry ? this.child(entry) : new Field(undefined, this.partial, this, key);
  }

  /** Like `get`, but with the key of every branch of a template. */
  branches(key: string): Field[] {
    const field = this.get(key);
    if (!field.node?.conditional) return [field];
    return this.children.filter((child) => child.key === key);
  }

  get path(): Path {
    const { parent, key, branch } = this;
    return parent ? [...parent.path, branch === undefined ? key : { key: String(key), branch }] : [];
  }

  /** Where a problem with it is reported: on the field itself or, if it is left out, on the nearest one above. */
  get reportedAt(): Pick<Problem, 'path' | 'on'> {
    const { node, parent, path } = this;
    if (parent && isAbsent(node)) return parent.reportedAt;
    if (this.isKey) return { path, on: 'key' };
    return { path, on: node?.type === 'scalar' && node.style !== 'block' ? 'value' : undefined };
  }

  /** The end of its path, such as `ports[0].name`. */
  get label(): string {
    const { parent } = this;
    return typeof this.key === 'string' && parent?.parent ? `${parent.step}.${this.key}` : this.step;
  }

  private get step(): string {
    return typeof this.key === 'number' ? `${this.parent?.step ?? ''}[${this.key}]` : this.key;
  }

  private get isLeftOut(): boolean {
    return isAbsent(this.node) && this.isUnset;
  }

  private get ownEntries(): YamlEntry[] {
    if (this.node?.type !== 'map') return [];
    // `kubectl apply` drops a key whose value is null. In a patch, `$patch` and its like are directives.
    const isData = ({ key, value }: YamlEntry): boolean => !isAbsent(value) && !(this.partial && key.startsWith('$'));
    return this.node.entries.filter((entry) => isData(entry) && !EXPRESSION.test(entry.key));
  }
}

function isDeletion(node: YamlNode | undefined): boolean {
  return stringAt(node, '$patch') === 'delete';
}
