import type { Facts, RenderingName, Severity } from '../../model/finding';
import type { KubeObject } from '../../model/object';
import type { FileEdit, Location } from '../../model/origin';
import type { Problem } from '../../model/rule';
import type { Path } from '../../yaml/tree';
import type { Cause } from './cause';
import type { OutputDocument } from './output';
import type { SourceText, SourceTexts } from './source-texts';

/** As `helm template` names them when it is not told. */
export const DEFAULT_RELEASE = 'release-name';
export const DEFAULT_NAMESPACE = 'default';

/** One way in which a chart or a kustomization is deployed. It is plain JSON, and equal for the same rendering. */
export type Rendering = HelmRelease | KustomizeBuild;

export interface HelmRelease {
  readonly renderer: 'helm';
  /** The URI of the chart's folder. */
  readonly folder: string;
  /** What goes on top of the chart's defaults. The last wins. */
  readonly values: readonly ValuesSource[];
  readonly release: string;
  readonly namespace: string;
  /**
   * `guessed`: the files lie in the chart, and nothing says that they are deployed like this. `incomplete`: a
   * HelmRelease or an Application names them, and gets more from the cluster or from an overlay.
   */
  readonly certainty: 'named' | 'guessed' | 'incomplete';
  /** Of an `incomplete` one: a patch that could not be followed may change even the values that it shows. */
  readonly hasUnreadPatch?: boolean;
  /** The URI of the file with the HelmRelease or Application. */
  readonly declaredIn?: string;
  /** The name of a chart that has this one as a `file://` dependency. */
  readonly dependencyOf?: string;
}

export interface KustomizeBuild {
  readonly renderer: 'kustomize';
  readonly folder: string;
  /** What Argo CD or Flux adds on top of the kustomization, in a kustomization's own fields. */
  readonly additions?: Inline;
  readonly declaredIn?: string;
}

/** A part of a manifest. */
export interface Inline {
  readonly uri: string;
  /** Counts the documents of the file, from 0. */
  readonly document: number;
  readonly path: Path;
}

export type ValuesSource =
  | { readonly file: string }
  | { readonly inline: Inline }
  | { readonly flag: '--set' | '--set-string'; readonly assignment: string; readonly writtenAt?: Inline };

/** What a chart reads as `.Capabilities`. */
export interface Capabilities {
  readonly kubeVersion: string;
  /** False where the version is the bundled catalog's, or is inferred from the kinds that are served. */
  readonly isClusterVersion: boolean;
  /** Each apiVersion, and each `apiVersion/Kind`. */
  readonly apiVersions: readonly string[];
}

export interface RenderContext {
  readonly texts: SourceTexts;
  /** Without them, a chart picks its versions for no cluster in particular. */
  readonly capabilities?: Capabilities;
  readonly signal: AbortSignal;
}

/** What came of a rendering. */
export interface Rendered {
  /** `failed`: the renderer refused the files. `unchecked`: it could not be asked. */
  readonly outcome: 'rendered' | 'failed' | 'unchecked';
  /** As the renderer printed it. */
  readonly output: string;
  /** A failed rendering has those that the renderer still printed. */
  readonly documents: readonly OutputDocument[];
  readonly objects: readonly KubeObject[];
  /** The files that it was made from, by URI. */
  readonly sources: ReadonlyMap<string, SourceText>;
  readonly unchecked: readonly Unchecked[];
  /** Whether a change to this file or folder may change the result. */
  dependsOn(uri: string): boolean;
  /** Whether the rules saw what became of this line, so that its text need not be judged. */
  covers(uri: string, line: string): boolean;
  /** Where each problem comes from: undefined for one that a real deployment would not have. It may render again. */
  causesOf(sites: readonly Site[], signal: AbortSignal): Promise<(Cause | undefined)[]>;
  /** Why the renderer failed, and what had no effect. It may render again. */
  ownProblems(signal: AbortSignal): Promise<SourceProblem[]>;
}

/** A problem in a rendered object. */
export interface Site {
  readonly object: KubeObject;
  readonly problem: Problem;
}

/** A fault of the files that no object shows. */
export interface SourceProblem {
  readonly code: Problem['code'];
  readonly severity: Severity;
  readonly message: string;
  readonly location: Location;
  /** Tells it from the file's other problems with this code, and holds no line. */
  readonly subject: unknown;
  /** The template line that failed, where the problem stands elsewhere. */
  readonly template?: Location;
  readonly facts?: Facts;
  readonly fixes?: readonly { readonly title: string; readonly edits: readonly FileEdit[] }[];
}

/** Why a rendering, or a part of one, was not checked. */
export interface Unchecked {
  /** Ends with what would mend it. Equal for all the renderings that one thing holds up. */
  readonly reason: string;
  readonly location?: Location;
}

export function notRendered(known: Pick<Rendered, 'sources' | 'unchecked' | 'dependsOn'>): Rendered {
  return {
    ...{ ...known, outcome: 'unchecked', output: '', documents: [], objects: [] },
    covers: () => false,
    causesOf: () => Promise.resolve([]),
    ownProblems: () => Promise.resolve([]),
  };
}

export function nameOfRendering(rendering: Rendering): RenderingName {
  const { folder, declaredIn } = rendering;
  if (rendering.renderer === 'kustomize') return { kustomization: folder, declaredIn };
  return { chart: folder, values: [...new Set(rendering.values.flatMap((one) => uriOfValues(one) ?? []))], declaredIn };
}

/** The file that makes this rendering what it is: its HelmRelease, its last values file, or its folder's own. */
export function fileThatDeploys(rendering: Rendering): string {
  const { folder, declaredIn } = rendering;
  if (rendering.renderer === 'kustomize') return declaredIn ?? `${folder}/kustomization.yaml`;
  const files = rendering.values.flatMap((source) => ('file' in source ? source.file : []));
  return declaredIn ?? files.at(-1) ?? `${folder}/Chart.yaml`;
}

export function uriOfValues(source: ValuesSource): string | undefined {
  return 'file' in source ? source.file : 'inline' in source ? source.inline.uri : source.writtenAt?.uri;
}
