import { readdir } from 'node:fs/promises';
import { unknownIfExpected } from '../model/errors';
import { Store } from '../model/store';
import { pathOf } from './files/disk-files';
import { baseNameOf, foldersAbove, resolveIn } from './files/uris';
import { DECLARING_KINDS, declaredRenderings, mayDeclare } from './gitops/declared-renderings';
import { CHART_FILE, type Charts } from './helm/charts';
import type { Kustomizations } from './kustomize/text/kustomizations';
import type { Projects } from './project/projects';
import {
  DEFAULT_NAMESPACE,
  DEFAULT_RELEASE,
  type HelmRelease,
  type RenderContext,
  type Rendered,
  type Rendering,
  uriOfValues,
  type ValuesSource,
} from './render/rendering';
import type { SourceTexts } from './render/source-texts';

const OVERRIDE = /^values[-.].+\.ya?ml$/;
const CI_OVERRIDE = /-values\.ya?ml$/;

/** How charts are rendered, as helm's own flags say it. */
export interface RenderOptions {
  /** If there are any, they are the one rendering of `chart`. */
  readonly values?: readonly ValuesSource[];
  readonly chart?: string;
  readonly release?: string;
  readonly namespace?: string;
}

interface Dependencies {
  readonly texts: SourceTexts;
  readonly charts: Charts;
  readonly kustomizations: Kustomizations;
  readonly projects: Projects;
  readonly uris: () => Promise<Iterable<string>>;
  readonly filesNaming: (kind: string) => Promise<string[]>;
}

/** Which renderings each file takes part in. It remembers what it has read, so it is replaced when a file changes. */
export class Renderings {
  private readonly guesses = new Store({ load: (folder: string) => this.guessReleases(folder) });
  private knownDeclared: Promise<Rendering[]> | undefined;

  constructor(
    private readonly deps: Dependencies,
    private readonly options: RenderOptions,
  ) {}

  async of(uri: string): Promise<Rendering[]> {
    const { texts, charts, kustomizations } = this.deps;
    const { values = [], chart: namedChart } = this.options;
    let chart = await charts.topChartOf(uri);
    if (namedChart && values.length > 0 && (chart === namedChart || values.some((one) => uriOfValues(one) === uri))) {
      return [this.release(namedChart, values, 'named')];
    }
    const users = await kustomizations.usersOf(uri);
    const listed = this.listedFor(uri);
    const names = (rendering: Rendering): boolean =>
      rendering.declaredIn === uri ||
      (rendering.renderer === 'helm' && rendering.values.some((one) => uriOfValues(one) === uri));
    // Looking for HelmReleases reads the whole workspace, which a plain manifest has no use for.
    if (
      !chart &&
      users.length === 0 &&
      !listed.some(names) &&
      !(await texts.passes(uri, (text) => mayDeclare(text) || !/\bapiVersion\b/.test(text)))
    )
      return [];

    const declared = [...listed, ...(await this.declared())];
    if (users.length === 0 && !listed.some(names)) chart ??= await this.chartWithKeysOf(uri);
    const isOverride =
      chart !== undefined && (OVERRIDE.test(baseNameOf(uri)) || foldersAbove(uri)[0] === `${chart}/ci`);
    const uses = ({ folder }: Rendering): boolean =>
      (folder === chart && !isOverride) || users.some((user) => user.folder === folder);
    // A file that a release names is not guessed at, and nor is a kustomization that one deploys.
    const guesses = (chart ? await this.guesses.get(chart) : []).filter(({ folder, values: [file] }) =>
      file
        ? !declared.some(
            (one) => one.renderer === 'helm' && one.values.some((other) => uriOfValues(other) === uriOfValues(file)),
          )
        : !listed.some((one) => one.folder === folder),
    );
    const tops = users.filter(({ folder, isTop }) => isTop && !declared.some((one) => one.folder === folder));
    return [
      ...[...guesses, ...declared].filter((rendering) => names(rendering) || uses(rendering)),
      ...tops.map(({ folder }): Rendering => ({ renderer: 'kustomize', folder })),
    ];
  }

  /** The charts of the file's project settings. A flag wins over them. */
  private listedFor(uri: string): HelmRelease[] {
    const { release, namespace } = this.options;
    return (this.deps.projects.of(uri)?.charts ?? []).map((one) => ({
      ...one,
      release: release ?? one.release,
      namespace: namespace ?? one.namespace,
    }));
  }

  private declared(): Promise<Rendering[]> {
    const { filesNaming, texts } = this.deps;
    return (this.knownDeclared ??= Promise.all(DECLARING_KINDS.map(filesNaming)).then((uris) =>
      declaredRenderings([...new Set(uris.flat())].sort(), texts),
    ));
  }

  /** The chart around a file such as `env/prod.yaml`, if most of the file's keys are keys of its values. */
  private async chartWithKeysOf(uri: string): Promise<string | undefined> {
    const chart = await this.deps.charts.chartAround(uri);
    if (!chart) return undefined;
    const [own = [], known = []] = await Promise.all(
      [uri, `${chart}/values.yaml`].map(async (file) => {
        const root = (await this.deps.texts.read(file))?.origins[0]?.root;
        return root?.type === 'map' ? root.entries.map(({ key }) => key) : [];
      }),
    );
    return own.filter((key) => known.includes(key)).length * 2 > own.length ? chart : undefined;
  }

  /** The name of a chart that has this one as a `file://` dependency. */
  private async dependentOf(folder: string): Promise<string | undefined> {
    const { texts, uris } = this.deps;
    for (const uri of await uris()) {
      if (baseNameOf(uri) !== CHART_FILE) continue;
      const own = uri.slice(0, uri.lastIndexOf('/'));
      const paths = (await texts.read(uri))?.text.matchAll(/\bfile:\/\/([^\s"',}]*[^\s"',}/])/g) ?? [];
      if ([...paths].some(([, path = '']) => resolveIn(own, path) === folder)) return texts.nameOf(own);
    }
    return undefined;
  }

  /** The chart on its defaults, and with each of the values files that it keeps. */
  private async guessReleases(folder: string): Promise<HelmRelease[]> {
    const filesIn = async (inner: string, pattern: RegExp): Promise<string[]> => {
      const names = (await readdir(pathOf(inner)).catch(unknownIfExpected)) ?? [];
      return names
        .filter((name) => pattern.test(name) && !name.startsWith('values.schema.'))
        .sort()
        .map((name) => resolveIn(inner, name));
    };
    const overrides = await Promise.all([filesIn(folder, OVERRIDE), filesIn(`${folder}/ci`, CI_OVERRIDE)]);
    const dependencyOf = await this.dependentOf(folder);
    return [[], ...overrides.flat().map((file) => [{ file }])].map((values) => ({
      ...this.release(folder, values, 'guessed'),
      ...(dependencyOf && { dependencyOf }),
    }));
  }

  private release(folder: string, values: readonly ValuesSource[], certainty: HelmRelease['certainty']): HelmRelease {
    const { release = DEFAULT_RELEASE, namespace = DEFAULT_NAMESPACE } = this.options;
    return { renderer: 'helm', folder, values, release, namespace, certainty };
  }
}

/** The code of each renderer is loaded when it is first needed. */
export async function render(rendering: Rendering, context: RenderContext, previous?: Rendered): Promise<Rendered> {
  return rendering.renderer === 'helm'
    ? (await import('./helm/render/render-chart')).renderChart(rendering, context, previous)
    : (await import('./kustomize/render/render-overlay')).renderOverlay(rendering, context, previous);
}
