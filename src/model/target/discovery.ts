/** Where the knowledge of a cluster comes from. Every finding that depends on it names it. */
export type Basis =
  | { readonly source: 'live'; readonly context: string }
  | { readonly source: 'cache'; readonly context: string; readonly ageMs: number }
  | {
      readonly source: 'bundled';
      readonly version: string;
      /** The bundled catalog is used because a cluster did not answer. That cluster may have any version. */
      readonly provisional?: boolean;
    }
  | {
      /** The user named it, so it is known to be the cluster's. */
      readonly source: 'release';
      readonly version: string;
      /** For one that is not bundled: the bundled releases before and after it, where there are such. */
      readonly nearest?: readonly string[];
    }
  | { readonly source: 'snapshot'; readonly file: string; readonly version?: string };

export interface ServedKind {
  readonly apiVersion: string;
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  /** The plural that URLs and RBAC rules use. */
  readonly resource: string;
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
  readonly subresources: readonly string[];
  readonly shortNames: readonly string[];
}

/** What a cluster serves. */
export interface Discovery {
  readonly basis: Basis;
  /** Within a group, the preferred version comes first. */
  readonly kinds: readonly ServedKind[];
  /** The apiVersions whose discovery failed or is stale. Their kinds are unknown, not absent. */
  readonly unknown: readonly string[];
}

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

const INDEXES = new WeakMap<readonly ServedKind[], ReadonlyMap<string, ServedKind>>();

export function servedKind(discovery: Discovery | undefined, apiVersion: string, kind: string): ServedKind | undefined {
  if (!discovery) return undefined;
  const { kinds } = discovery;
  const index = INDEXES.get(kinds) ?? new Map(kinds.map((served) => [`${served.apiVersion} ${served.kind}`, served]));
  INDEXES.set(kinds, index);
  return index.get(`${apiVersion} ${kind}`);
}

/** The subject of a sentence such as "… serves TFJob as v1". */
export function describeBasis(basis: Basis): string {
  switch (basis.source) {
    case 'live':
      return basis.context;
    case 'cache':
      return `${basis.context} (cached ${describeAge(basis.ageMs)} ago)`;
    case 'bundled':
      return `Kubernetes ${basis.version} (bundled catalog)`;
    case 'release':
      return `Kubernetes ${basis.version}`;
    case 'snapshot':
      return basis.file;
  }
}

/** How a release that is not bundled is judged. */
export function describeNearest(basis: Basis): string | undefined {
  const [first, second] = basis.source === 'release' ? (basis.nearest ?? []) : [];
  if (first === undefined) return undefined;
  const rule = second
    ? `A known removal is an error, and so is what both ${first} and ${second} refuse. The rest is a warning.`
    : `A known removal or a wrong type is an error. What else ${first} refuses is a warning.`;
  return `${describeBasis(basis)} is not bundled. ${rule}`;
}

/** Such a basis cannot say which CRDs a cluster has. */
export function hasOnlyBuiltInKinds({ source }: Basis): boolean {
  return source === 'bundled' || source === 'release';
}

export function describeAge(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))} s`;
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}

export function describeMissingSchemas(apiVersions: readonly string[]): string {
  return `The cluster's schema of ${apiVersions.join(', ')} is not to be had, so the fields of its kinds are not checked against it.`;
}
