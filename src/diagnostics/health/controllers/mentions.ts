// Which object a log entry is about.
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import type { ServedKind } from '../../../model/target/discovery';
import type { Resource } from './resource';

/** A `namesake` has this object's name and no namespace. `none` is an entry that names no object. */
export type Mention = 'this' | 'namesake' | 'other' | 'none';

interface Reference {
  /** The word before the name, or the key of its field. */
  readonly label: string;
  readonly namespace?: string;
  readonly name: string;
  readonly at: number;
}

const NAME = String.raw`[a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?`;
const NAMESPACE = String.raw`[a-z\d][a-z\d-]{0,62}`;
const END = String.raw`(?![\w/-]|[.:@]\w)`;
const LABEL = String.raw`(?<![\w.-])(?<label>[A-Za-z][\w.-]{0,200})`;

/** `"key":"value"`, `key=value`, and their like. */
const FIELD = /(?<![\w.-])(?<key>(?:reconciler )?[A-Za-z][\w.-]{0,60})(?:["'] ?: ?|"?=)["']?(?<value>[\w./-]{0,320})/g;
const REFERENCES = [
  // A request's URL
  String.raw`/namespaces/(?<namespace>${NAMESPACE})/(?<label>[a-z\d]{1,63})/(?<name>${NAME})(?![\w.-])`,
  // kube-rs: Kind.v1.group/name.namespace
  String.raw`${LABEL}(?<=\.v\d\w{0,12}\.[\w.-]{1,200})/(?<name>${NAME})\.(?<namespace>${NAMESPACE})(?![\w/.-])`,
  // A work queue's key, with the word before it
  String.raw`(?:${LABEL}(?:/|[ :="'([{]{1,4})|(?<![\w./-]))(?<namespace>${NAMESPACE})/(?<name>${NAME})${END}`,
].map((source) => new RegExp(source, 'g'));
const STATED_NAMESPACE = new RegExp(String.raw`\b(?:in|of|from) (?:the )?namespace:? ["']?(${NAMESPACE})`);

const CONTROLLER_KIND = /^(?:controllerKind|reconciler kind)$/;
const CONTROLLER_GROUP = /^(?:controllerGroup|reconciler group)$/;
/** Keys that say what is being worked on, and leave its kind open. */
const SUBJECT = '(?:request|resource|object|obj|cr|instance)';
const KIND_KEY = new RegExp(`^(?:${SUBJECT}[._-]?)?kind$`, 'i');
const NAMESPACE_KEY = new RegExp(`^(?:${SUBJECT}[._-]?)?(?:namespace|ns)$`, 'i');
const WORKING_ON = new RegExp(`^(?:${SUBJECT}|key|item|reconcil(?:e|ed|ing)|sync(?:ed|ing)?|process(?:ing)?)$`, 'i');

/** Reads entries, as plain text on one line, for one object. `kinds` are all that the cluster serves. */
export class Mentions {
  private readonly own: ReadonlySet<string>;
  private readonly others: ReadonlySet<string>;
  /** The kinds of its own group. */
  private readonly siblings: ReadonlySet<string>;
  private readonly byName: RegExp;

  constructor(
    private readonly resource: Resource,
    kinds: readonly ServedKind[],
  ) {
    const { served, name } = resource;
    this.own = new Set([served.kind.toLowerCase(), served.resource, ...served.shortNames]);
    const namesOf = ({ kind, resource }: ServedKind): string[] => [kind.toLowerCase(), resource];
    // A PostgresCluster's operator may well say "cluster", whoever else has a kind of that name.
    const isShorthand = ({ group, kind }: ServedKind): boolean =>
      group !== served.group && !isBuiltInGroup(group) && served.kind.includes(kind);
    this.others = new Set(kinds.filter((each) => !isShorthand(each)).flatMap(namesOf));
    this.siblings = new Set(kinds.filter(({ group }) => group === served.group).flatMap(namesOf));
    const literal = name.replace(/[^\w-]/g, '\\$&');
    this.byName = new RegExp(String.raw`${LABEL}[ :="'(/]{1,4}(?<name>${literal})${END}`, 'g');
  }

  in(text: string): Mention {
    const fields = fieldsOf(text);
    const kind = this.controllerKind(fields) ?? this.loggerKind(fields);
    const mention = this.subjectOf(text, fields, kind === 'own');
    return kind === 'other' && mention !== 'none' ? 'other' : mention;
  }

  /** Whether the entry says that it comes from the controller of this kind. */
  isOfController(text: string): boolean {
    return this.controllerKind(fieldsOf(text)) === 'own';
  }

  private subjectOf(text: string, fields: readonly Field[], isOwnKind: boolean): Mention {
    const stated = valueOf(fields, NAMESPACE_KEY) ?? STATED_NAMESPACE.exec(text)?.[1];

    // A logger's own fields come before those of the message, and say which object is being reconciled.
    const field = fields.find(([key, value]) => value && this.isNameKey(key));
    const isOtherKind = !isOwnKind && this.kindOf(valueOf(fields, KIND_KEY) ?? '') === 'other';
    if (field) {
      const [name = '', namespace = stated] = field[1].split('/').reverse();
      const mention = isOtherKind ? 'other' : this.judge({ name, namespace });
      // On its own, a name field may be that of the logger.
      const isOfObject = isOwnKind || fields.some(([key]) => NAMESPACE_KEY.test(key) || key === 'reconcileID');
      if (mention !== 'other' || isOfObject) return mention;
    }

    const { name, uid } = this.resource;
    for (const reference of this.referencesIn(text)) {
      const labelled = this.kindOf(reference.label) ?? (isOtherKind ? 'other' : undefined);
      if (labelled === 'other') continue;
      // Paths, versions and loggers look like keys too, so one counts only if something marks it as an object's.
      const isMarked = labelled === 'own' || WORKING_ON.test(reference.label);
      const isKey = reference.namespace !== undefined && reference.name === name;
      // The namespace that the text gives a cluster-scoped object is that of something else in it.
      const namespace = reference.namespace ?? (this.resource.namespace && stated);
      if (isMarked || isKey) return this.judge({ name: reference.name, namespace });
    }
    return uid && text.includes(uid) ? 'this' : 'none';
  }

  private judge({ namespace, name }: Pick<Reference, 'namespace' | 'name'>): Mention {
    const { resource } = this;
    if (name !== resource.name) return 'other';
    if ((namespace ?? '') === (resource.namespace ?? '')) return 'this';
    return namespace ? 'other' : 'namesake';
  }

  private referencesIn(text: string): Reference[] {
    return [...REFERENCES, this.byName]
      .flatMap((pattern) => [...text.matchAll(pattern)])
      .map(({ groups: { label = '', namespace, name = '' } = {}, index }) => ({ label, namespace, name, at: index }))
      .filter(({ namespace = '' }) => namespace === this.resource.namespace || !this.kindOf(namespace))
      .sort((a, b) => a.at - b.at);
  }

  private controllerKind(fields: readonly Field[]): 'own' | 'other' | undefined {
    const { kind, group } = this.resource.served;
    if ((valueOf(fields, CONTROLLER_GROUP) ?? group) !== group) return 'other';
    const stated = valueOf(fields, CONTROLLER_KIND);
    if (stated) return stated === kind ? 'own' : 'other';
    return this.kindOf(valueOf(fields, /^controller$/)?.replace(/[-_]?controller$/i, '') ?? '');
  }

  /** Operators with several kinds often name a logger after each, as in `controllers.Widget`. */
  private loggerKind(fields: readonly Field[]): 'own' | 'other' | undefined {
    const logger = valueOf(fields, /^(?:log\.)?logger$/)?.toLowerCase() ?? '';
    const named = logger.split(/[^a-z\d]/).findLast((word) => this.siblings.has(word));
    return named === undefined ? undefined : this.kindOf(named);
  }

  /** `name`, `Request.Name` or `widget_name`, but not `secretName`. */
  private isNameKey(key: string): boolean {
    const prefix = /^(.*?)[._-]?name$/i.exec(key)?.[1];
    return prefix !== undefined && (prefix === '' || WORKING_ON.test(prefix) || this.kindOf(prefix) === 'own');
  }

  /** Takes a kind or a resource, alone or with its group, as in `widgets.example.com`. */
  private kindOf(word: string): 'own' | 'other' | undefined {
    const [first = '', ...rest] = word.toLowerCase().split('.');
    const group = rest.join('.').replace(/^v\d\w*\.?/, '');
    if (this.own.has(first)) return !group.includes('.') || group === this.resource.served.group ? 'own' : 'other';
    return this.others.has(first) && !WORKING_ON.test(first) ? 'other' : undefined;
  }
}

type Field = readonly [key: string, value: string];

function fieldsOf(text: string): Field[] {
  return [...text.matchAll(FIELD)].map(({ groups: { key = '', value = '' } = {} }) => [key, value]);
}

function valueOf(fields: readonly Field[], key: RegExp): string | undefined {
  return fields.find(([each, value]) => value && key.test(each))?.[1];
}
