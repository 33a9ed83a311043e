import { statSync } from 'node:fs';
import { writtenValueOf } from '../../../yaml/value';
import { pathOf } from '../../files/disk-files';
import { type RendererOutput, runRenderer } from '../../render/renderer';
import type { Capabilities, HelmRelease } from '../../render/rendering';
import type { SourceText } from '../../render/source-texts';
import { Stage } from '../../render/stage';
import type { ChartFiles } from '../chart/chart';
import { refersElsewhere } from '../chart/remote-schema';
import { Values, type ValuesLayer } from '../chart/values';

export interface HelmAnswer extends RendererOutput {
  /** The values files, by the paths that Helm was given. */
  readonly valuesFiles: ReadonlyMap<string, SourceText>;
}

interface RunOptions {
  /** In place of the release's own files. */
  readonly overrides?: readonly unknown[];
  readonly skipsSchema?: boolean;
  /** Helm then prints what it could not parse. */
  readonly debug?: boolean;
}

/** `helm template` for one release, with its files as they were read. */
export class Helm {
  readonly values: Values;
  private readonly probes = new Map<string, RendererOutput>();

  constructor(
    readonly release: HelmRelease,
    readonly files: ChartFiles,
    /** The chart's files and the release's. */
    readonly sources: ReadonlyMap<string, SourceText>,
    readonly capabilities: Capabilities | undefined,
  ) {
    this.values = new Values(files, release.values, sources);
  }

  /** A values.schema.json that Helm cannot apply without the network. */
  get remoteSchema(): SourceText | undefined {
    return this.files.charts.find(({ schema }) => schema && refersElsewhere(schema))?.schema;
  }

  /** The layers that a probe can replace. Flags stay as they are. */
  get fileLayers(): ValuesLayer[] {
    return this.values.overrides.filter(({ source }) => source && !('flag' in source));
  }

  run(signal: AbortSignal, { overrides, skipsSchema, debug }: RunOptions = {}): Promise<HelmAnswer> {
    const { release, files, capabilities } = this;
    return Stage.with(async (stage) => {
      const valuesFiles = new Map<string, SourceText>();
      const paths = overrides
        ? overrides.map((json) => stage.write(JSON.stringify(json)))
        : this.valuesPaths(stage, valuesFiles);
      const hasSchema = files.hasUnreadArchive || files.charts.some(({ schema }) => schema);
      const skips = hasSchema && (skipsSchema === true || files.hasUnreadArchive || this.remoteSchema !== undefined);
      const args = [
        'template',
        await this.chartPath(stage),
        `--name-template=${release.release}`,
        `--namespace=${release.namespace}`,
        ...(capabilities ? [`--kube-version=${capabilities.kubeVersion}`] : []),
        ...chunksOf(capabilities?.apiVersions ?? []).map((some) => `--api-versions=${some.join(',')}`),
        '--include-crds',
        '--skip-tests',
        ...(skips ? ['--skip-schema-validation'] : []),
        ...(debug ? ['--debug'] : []),
        // Helm reads this flag as a line of CSV.
        ...(await Promise.all(paths)).map((path) => `--values="${path.replaceAll('"', '""')}"`),
        ...release.values.flatMap((source) => ('flag' in source ? `${source.flag}=${source.assignment}` : [])),
      ];
      return { ...(await runRenderer('helm', args, signal)), valuesFiles };
    });
  }

  /** Renders with other values, to learn what they do. The schema is not applied, since they need not be valid. */
  async probe(overrides: readonly unknown[], signal: AbortSignal): Promise<RendererOutput> {
    const key = JSON.stringify(overrides);
    const answer = this.probes.get(key) ?? (await this.run(signal, { overrides, skipsSchema: true }));
    this.probes.set(key, answer);
    return answer;
  }

  private valuesPaths(stage: Stage, byPath: Map<string, SourceText>): Promise<string>[] {
    return this.release.values.flatMap((source) => {
      if ('flag' in source) return [];
      if ('inline' in source) {
        const layers = this.values.overrides.filter((layer) => layer.source === source);
        return layers.map(({ root }) => stage.write(JSON.stringify(writtenValueOf(root))));
      }
      const file = this.sources.get(source.file);
      // A pipe, as from `-f <(sops -d …)`, has been read already.
      const isStaged = file && (file.from === 'unsaved' || !isRegularFile(pathOf(file.uri)));
      const path = isStaged ? stage.write(file.text) : Promise.resolve(pathOf(source.file));
      return path.then((written) => (file && byPath.set(written, file), written));
    });
  }

  private async chartPath(stage: Stage): Promise<string> {
    const { texts, uris, top } = this.files;
    const unsaved = [...texts.values()].filter(({ from }) => from === 'unsaved');
    if (unsaved.length === 0) return pathOf(top.folder);
    return (await stage.mirror(uris, new Map(unsaved.map(({ uri, text }) => [uri, text]))))(top.folder);
  }
}

/** `/dev/stdin` may lead to a file, but not in the renderer's process. */
function isRegularFile(path: string): boolean {
  return !path.startsWith('/dev/') && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

/** Linux limits the length of one argument, and a cluster can serve thousands of kinds. */
function chunksOf(words: readonly string[], size = 500): string[][] {
  return Array.from({ length: Math.ceil(words.length / size) }, (_, at) => words.slice(at * size, (at + 1) * size));
}
