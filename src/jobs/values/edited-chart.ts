import { type ChartFiles, readChartFiles } from '../../sources/helm/chart/chart';
import type { SourceText } from '../../sources/render/source-texts';
import type { Workspace } from '../../sources/workspace';

interface Kept {
  readonly folder: string;
  /** The file that is being edited. */
  readonly uri: string;
  readonly revision: number;
  readonly files: Promise<ChartFiles | undefined>;
}

/** Keeps the chart whose values are being edited, so that a keystroke does not read all of its files again. */
export class EditedChart {
  private kept: Kept | undefined;

  constructor(private readonly workspace: Workspace) {}

  /** The chart's files, with this text in the one that is being edited. */
  async read(folder: string, file: SourceText): Promise<ChartFiles | undefined> {
    const { workspace, kept } = this;
    const { uri } = file;
    const holds =
      kept?.folder === folder && kept.uri === uri && workspace.changedSince(kept.revision).every((one) => one === uri);
    this.kept = holds
      ? kept
      : { folder, uri, revision: workspace.revision, files: readChartFiles(folder, workspace.texts) };
    const files = await this.kept.files;
    if (!files?.texts.has(uri)) return files;
    const charts = files.charts.map((chart) => (chart.defaults?.uri === uri ? { ...chart, defaults: file } : chart));
    return { ...files, charts, top: charts[0] ?? files.top, texts: new Map(files.texts).set(uri, file) };
  }
}
