import { isDeepStrictEqual } from 'node:util';
import { unknownIfExpected } from '../model/errors';
import type { Install } from '../model/install';
import type { Files } from './files/files';
import { CHART_FILE } from './helm/charts';
import { underStandIns } from './helm/installs/stand-ins';
import { type HelmRelease, type Rendered, type Rendering, uriOfValues } from './render/rendering';
import type { SourceTexts } from './render/source-texts';
import { render } from './renderings';

/** In the text of a role or a binding, also where an expression computes a part of its kind. */
const ROLE_OR_BINDING = /\bkind["']?:.{0,200}Role|\broleRef\b/;

interface Dependencies {
  readonly files: Files;
  readonly texts: SourceTexts;
  readonly revision: number;
  changedSince(revision: number): string[];
  readRenderings(uri: string): Promise<readonly Rendering[]>;
}

/** The workspace as its text shows it. */
interface AsText {
  readonly written: readonly Install[];
  /** Of all its files. */
  readonly uris: readonly string[];
}

/** What came of one rendering. */
interface Outcome {
  readonly rendering: Rendering;
  readonly installs: readonly Install[];
  /** Of the kustomizations that it is built from. */
  readonly folders?: readonly string[];
  readonly dependsOn: Rendered['dependsOn'];
}

interface Run {
  /** The workspace's, when it began. */
  readonly revision: number;
  readonly outcome: Promise<Outcome | undefined>;
}

/** What helm and kustomize make of the charts and overlays with roles. Each is kept until one of its files changes. */
export class RenderedInstalls {
  private runs = new Map<string, Run>();
  /** One reading runs at a time, so that a burst of edits does not start a renderer for each. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly deps: Dependencies) {}

  /** The rendered installs, then the written ones. */
  read(kinds: readonly string[], readText: () => Promise<AsText>): Promise<Install[]> {
    const read = async (): Promise<Install[]> => this.readNow(kinds, this.deps.revision, await readText());
    const result = this.turn.then(read, read);
    this.turn = result;
    return result;
  }

  private async readNow(kinds: readonly string[], revision: number, { written, uris }: AsText): Promise<Install[]> {
    const renderings = (await Promise.all([this.builds(written), this.releases(uris)])).flat();
    const distinct = new Map(renderings.map((rendering) => [JSON.stringify([rendering, kinds]), rendering]));
    const runs = await Promise.all(
      [...distinct].map(async ([key, rendering]): Promise<[string, Run]> => {
        const known = this.runs.get(key);
        const last = await known?.outcome;
        const holds = known && last && !this.deps.changedSince(known.revision).some(last.dependsOn);
        return [
          key,
          holds ? known : { revision, outcome: this.run(rendering, kinds, written).catch(unknownIfExpected) },
        ];
      }),
    );
    const outcomes = (await Promise.all(runs.map(([, { outcome }]) => outcome))).flatMap((one) => one ?? []);
    this.runs = new Map(runs);
    return [...ranked(outcomes, written), ...written];
  }

  private async builds(written: readonly Install[]): Promise<Rendering[]> {
    const inOverlays = written.flatMap(({ folder, chart, objects }) => (folder && chart === undefined ? objects : []));
    const uris = inOverlays.flatMap(({ kind, origin }) =>
      kind.includes('Role') ? (origin.locate([])?.uri ?? []) : [],
    );
    const renderings = await Promise.all([...new Set(uris)].map((uri) => this.deps.readRenderings(uri)));
    return renderings.flat().filter(({ renderer }) => renderer === 'kustomize');
  }

  private async releases(uris: readonly string[]): Promise<Rendering[]> {
    const { texts } = this.deps;
    const descriptions = uris.filter((uri) => uri.endsWith(`/${CHART_FILE}`));
    const releases = descriptions.map(async (description) => {
      const folder = description.slice(0, -CHART_FILE.length - 1);
      const all = (await this.deps.readRenderings(description)).flatMap((one) =>
        one.renderer === 'helm' && one.folder === folder && !isForTests(one) ? underStandIns(one) : [],
      );
      if (all.length === 0) return [];
      const { readChartFiles } = await import('./helm/chart/chart');
      const own = (await readChartFiles(folder, texts).catch(unknownIfExpected))?.texts.values() ?? [];
      const overrides = all.flatMap(({ values }) => values.flatMap((one) => uriOfValues(one) ?? []));
      const sources = [...own, ...(await Promise.all(overrides.map((uri) => texts.read(uri))))];
      return sources.some((source) => ROLE_OR_BINDING.test(source?.text ?? '')) ? all : [];
    });
    return (await Promise.all(releases)).flat();
  }

  /** Undefined if the renderer could not be asked, so that it is asked again next time. */
  private async run(
    rendering: Rendering,
    kinds: readonly string[],
    written: readonly Install[],
  ): Promise<Outcome | undefined> {
    const { files, texts } = this.deps;
    const { signal } = new AbortController();
    const rendered = await render(rendering, { texts, signal });
    const dependsOn = (uri: string): boolean => rendered.dependsOn(uri);
    if (rendered.outcome === 'unchecked') return undefined;
    if (rendered.outcome === 'failed') return { rendering, dependsOn, installs: [] };
    const renderAgain = (other: SourceTexts): Promise<Rendered> =>
      render(rendering, { texts: other, signal }, rendered);
    const around = { rendered, renderAgain, files, texts, kinds, written };
    if (rendering.renderer === 'helm') {
      const { installsOfRelease } = await import('./helm/installs/release-installs');
      return { rendering, dependsOn, installs: await installsOfRelease(rendering, around) };
    }
    const { installOfBuild } = await import('./kustomize/installs/build-install');
    const { install, folders } = await installOfBuild(rendering, around);
    return { rendering, dependsOn, installs: [install], folders };
  }
}

/** The values in a chart's ci/ folder are not deployed, so a rule that is added there would help nobody. */
function isForTests({ certainty, folder, values }: HelmRelease): boolean {
  return certainty === 'guessed' && values.some((one) => uriOfValues(one)?.startsWith(`${folder}/ci/`));
}

/** The rendered installs, each with the ones that it supersedes. */
function ranked(outcomes: readonly Outcome[], written: readonly Install[]): Install[] {
  const all = outcomes.flatMap(({ rendering, folders, installs }) =>
    installs.map((install) => ({ rendering, folders, install: { ...install, supersedes: new Array<Install>() } })),
  );
  for (const { rendering, folders, install } of all) {
    const isAlike = ({ folder = '', chart }: Install): boolean =>
      folders ? chart === undefined && folders.includes(folder) : chart !== undefined && folder === install.folder;
    const lesser = all.filter((other) => isAlike(other.install) && saysMore(rendering, other.rendering));
    install.supersedes.push(...written.filter(isAlike), ...lesser.map((other) => other.install));
  }
  return all.map(({ install }) => install);
}

/** A release that a manifest declares says more than a guess, and one with further values more than one without. */
function saysMore(one: Rendering, other: Rendering): boolean {
  if (one.renderer !== 'helm' || other.renderer !== 'helm') return false;
  const [isGuess, otherIsGuess] = [one.certainty === 'guessed', other.certainty === 'guessed'];
  if (isGuess !== otherIsGuess) return otherIsGuess;
  const isSameRelease = one.release === other.release && one.namespace === other.namespace;
  const shared = one.values.slice(0, other.values.length);
  return isSameRelease && one.values.length > shared.length && isDeepStrictEqual(shared, other.values);
}
