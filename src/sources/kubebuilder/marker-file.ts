import type { Change } from '../../model/change';
import { groupBy } from '../../model/group-by';
import { type KubeObject, withRoot } from '../../model/object';
import type { FileEdit, Location, Origin } from '../../model/origin';
import { Lines, type Span } from '../../yaml/text';
import type { Path } from '../../yaml/tree';
import { nodeOf } from '../../yaml/value';
import type { SourceFile } from '../plain/documents';
import type { NamedFile } from '../plain/placed-document';

export const MARKER = '+kubebuilder:rbac:';

/** An RBAC rule, with the fields that a marker can give. */
type MarkerRule = Readonly<
  Partial<Record<'apiGroups' | 'resources' | 'resourceNames' | 'nonResourceURLs' | 'verbs', readonly string[]>>
>;

/** A `+kubebuilder:rbac` comment in a Go file, from which controller-gen writes a rule. */
interface Marker {
  readonly rule: MarkerRule;
  /** Where the marker feeds a Role and not the ClusterRole. */
  readonly namespace?: string;
  /** Where it feeds another role than the one that controller-gen's command line names. */
  readonly roleName?: string;
  /** Its `namespace=` and `roleName=`, as written. */
  readonly destination: readonly string[];
  /** In a declaration or its doc comment, where most versions of controller-gen read no RBAC marker. */
  readonly attached: boolean;
  /** The comment's own text before the marker. */
  readonly lead: string;
  /** Its line, without the line end. */
  readonly span: Span;
}

/**
 * What one Go file adds to each generated role, as partial objects. Markers that are attached to a declaration make an
 * object of their own, which says so in its field `attached`.
 */
export function rolesIn(source: SourceFile & NamedFile): KubeObject[] {
  const byRole = groupBy(markersOf(source.text), (one) => [[one.namespace, one.roleName, one.attached].join()]);
  return [...byRole.values()].flatMap((markers) => {
    const { namespace, roleName, attached = false } = markers[0] ?? {};
    const root = nodeOf({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: namespace ? 'Role' : 'ClusterRole',
      metadata: { name: roleName ?? '', namespace: namespace ?? null },
      rules: markers.map(({ rule }) => rule),
      attached,
    });
    const origin = new MarkerOrigin(source, markers);
    return root.type === 'map' ? withRoot({ partial: true, templated: false, origin }, root) : [];
  });
}

function markersOf(text: string): Marker[] {
  return [...text.matchAll(/^([ \t]*\/\/[ \t]*)\+kubebuilder:rbac:(.*)/gm)].map((match) => {
    const [line, lead = '', argumentList = ''] = match;
    const span = { start: match.index, end: match.index + line.length };
    // A list is `a;b` or `{a,b}`, so an argument runs until the next name.
    const pairs = argumentList.split(/,(?= ?\w{1,20}=)/).map((pair) => pair.trim().split('=', 2) as [string, string?]);
    const written = new Map(pairs.map(([name, value]) => [name, value]));
    const list = (name: string): string[] | undefined =>
      written
        .get(name)
        ?.replace(/["`{}\s]/g, '')
        .split(/[;,]/);
    const rule = {
      apiGroups: list('groups')?.map((group) => (group === 'core' ? '' : group)),
      resources: list('resources'),
      resourceNames: list('resourceNames'),
      nonResourceURLs: list('urls'),
      verbs: list('verbs')?.filter(Boolean) ?? [],
    };
    return {
      rule,
      namespace: list('namespace')?.[0],
      roleName: list('roleName')?.[0],
      destination: pairs.filter(([name]) => name === 'namespace' || name === 'roleName').map((pair) => pair.join('=')),
      attached: !lead.startsWith('//') || precedesDeclaration(text, span.end),
      lead,
      span,
    };
  });
}

/** Whether only comment lines stand between this end of a line and a declaration. */
function precedesDeclaration(text: string, offset: number): boolean {
  const rest = /(?:\r?\n\/\/.*)*\r?\n(?:func|type|var|const|import)\b/y;
  rest.lastIndex = offset;
  return rest.test(text);
}

/** Where the declaration around this line starts, with its doc comment: at the margin, after an empty line. */
function startOfDeclaration(text: string, lineStart: number): number {
  const last = [...text.slice(0, lineStart + 1).matchAll(/\n\r?\n(?=[^\s})])/g)].at(-1);
  return last ? last.index + last[0].length : 0;
}

/** controller-gen reads a bare word up to the next punctuation, and takes digits for a number. */
function quotedIfNeeded(name: string): string {
  return /^[a-z][a-z\d.-]*$/.test(name) ? name : `"${name}"`;
}

/** Each rule is one marker. The only change that it can write is more rules. */
class MarkerOrigin implements Origin {
  private readonly lines: Lines;

  constructor(
    private readonly source: SourceFile & NamedFile,
    private readonly markers: readonly Marker[],
  ) {
    this.lines = new Lines(source.text);
  }

  locate([, index]: Path): Location | undefined {
    const marker = this.markers[typeof index === 'number' ? index : 0];
    return marker && this.locationOf(marker.span);
  }

  edit(changes: readonly Change[]): FileEdit[] | undefined {
    const edits = changes.map((change) => {
      if (change.op !== 'append' || change.path.length !== 1 || change.path[0] !== 'rules') return undefined;
      const model = this.markers.at(change.near ?? -1);
      return model && change.values.map((rule) => this.markerBeside(model, rule as MarkerRule));
    });
    return edits.every((some) => some !== undefined) ? edits.flat() : undefined;
  }

  spellingAt(): undefined {
    return undefined;
  }

  /** Below the model or, if that is attached to a declaration, by itself above the declaration. */
  private markerBeside({ span, lead, destination, attached }: Marker, rule: MarkerRule): FileEdit {
    const { text } = this.source;
    const core = /groups="?core\b/.test(text) ? 'core' : '""';
    const { apiGroups = [], resources = [], resourceNames, nonResourceURLs, verbs = [] } = rule;
    const subject = nonResourceURLs
      ? [`urls=${nonResourceURLs.join(';')}`]
      : [`groups=${apiGroups.map((group) => group || core).join(';')}`, `resources=${resources.join(';')}`];
    const names = resourceNames ? [`resourceNames=${resourceNames.map(quotedIfNeeded).join(';')}`] : [];
    const line = lead.trimStart() + MARKER + [...subject, ...names, `verbs=${verbs.join(';')}`, ...destination].join();
    const eol = text.includes('\r\n') ? '\r\n' : '\n';
    const at = attached ? startOfDeclaration(text, span.start) : span.end;
    return { ...this.locationOf({ start: at, end: at }), newText: attached ? line + eol + eol : eol + line };
  }

  private locationOf(span: Span): Location {
    const { uri, file } = this.source;
    return { uri, file, range: this.lines.rangeOf(span) };
  }
}
