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
  /** As written, where the marker feeds a Role and not the ClusterRole. */
  readonly namespace?: string;
  /** The comment's own text before the marker. */
  readonly lead: string;
  /** Its line, without the line end. */
  readonly span: Span;
}

/** What one Go file adds to the generated ClusterRole, and to the generated Role: a partial object for each. */
export function rolesIn(source: SourceFile & NamedFile): KubeObject[] {
  const byKind = groupBy(markersOf(source.text), ({ namespace }) => [namespace ? 'Role' : 'ClusterRole']);
  return [...byKind].flatMap(([kind, markers]) => {
    const root = nodeOf({ apiVersion: 'rbac.authorization.k8s.io/v1', kind, rules: markers.map(({ rule }) => rule) });
    const origin = new MarkerOrigin(source, markers);
    return root.type === 'map' ? withRoot({ partial: true, templated: false, origin }, root) : [];
  });
}

function markersOf(text: string): Marker[] {
  return [...text.matchAll(/^([ \t]*\/\/[ \t]*)\+kubebuilder:rbac:(.*)/gm)].map((match) => {
    const [line, lead = '', argumentList = ''] = match;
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
      namespace: written.get('namespace'),
      lead,
      span: { start: match.index, end: match.index + line.length },
    };
  });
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
      return model && change.values.map((rule) => this.markerBelow(model, rule as MarkerRule));
    });
    return edits.every((some) => some !== undefined) ? edits.flat() : undefined;
  }

  spellingAt(): undefined {
    return undefined;
  }

  private markerBelow({ span: { end }, lead, namespace }: Marker, rule: MarkerRule): FileEdit {
    const { text } = this.source;
    const core = /groups="?core\b/.test(text) ? 'core' : '""';
    const { apiGroups = [], resources = [], nonResourceURLs, verbs = [] } = rule;
    const subject = nonResourceURLs
      ? [`urls=${nonResourceURLs.join(';')}`]
      : [`groups=${apiGroups.map((group) => group || core).join(';')}`, `resources=${resources.join(';')}`];
    const line =
      lead +
      MARKER +
      [...subject, `verbs=${verbs.join(';')}`, ...(namespace ? [`namespace=${namespace}`] : [])].join(',');
    return { ...this.locationOf({ start: end, end }), newText: (text.includes('\r\n') ? '\r\n' : '\n') + line };
  }

  private locationOf(span: Span): Location {
    const { uri, file } = this.source;
    return { uri, file, range: this.lines.rangeOf(span) };
  }
}
