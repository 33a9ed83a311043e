import { Store } from '../../model/store';
import type { Files } from '../files/files';
import { baseNameOf, foldersAbove } from '../files/uris';
import type { FileUse } from '../plain/file-use';

export const CHART_FILE = 'Chart.yaml';
const CHART_PART = /\/(Chart\.yaml$|(templates|crds|ci)\/)/;

/** Which files belong to Helm charts. It remembers what it has read, so it is replaced when a chart comes or goes. */
export class Charts {
  private readonly isChart = new Store({
    load: async (folder: string) => (await this.files.read(`${folder}/${CHART_FILE}`)) !== undefined,
  });

  constructor(private readonly files: Files) {}

  /** Undefined for a file that Helm gives no meaning. */
  async useOf(uri: string): Promise<(FileUse & { readonly chart: string }) | undefined> {
    const name = baseNameOf(uri);
    const isValues = /(^|[-_.])values([-_.]|$)/.test(name);
    if (!isValues && !CHART_PART.test(uri)) return undefined;
    let below = uri;
    for (const chart of foldersAbove(uri)) {
      const part = baseNameOf(below);
      below = chart;
      const matters = isValues || [CHART_FILE, 'templates', 'crds', 'ci'].includes(part);
      if (!matters || !(await this.isChart.get(chart))) continue;
      if (part === 'templates') return { chart, as: 'template', fragment: isFragment(uri) };
      return { chart, as: part === 'crds' ? 'manifest' : 'input' };
    }
    return undefined;
  }

  /** The nearest chart in whose folder the file lies, whatever it is to Helm. */
  async chartAround(uri: string): Promise<string | undefined> {
    for (const folder of foldersAbove(uri)) if (await this.isChart.get(folder)) return folder;
    return undefined;
  }

  /** The chart that is installed to deploy this file: its own or, for a subchart's, the outermost around that. */
  async topChartOf(uri: string): Promise<string | undefined> {
    const use = await this.useOf(uri);
    let chart = use?.as === 'manifest' ? undefined : use?.chart;
    for (;;) {
      const parent = chart && /^(.*)\/charts\/[^/]+$/.exec(chart)?.[1];
      if (!parent || !(await this.isChart.get(parent))) return chart;
      chart = parent;
    }
  }
}

/** Helm renders no output from such a file. It holds named templates for the others. */
export function isFragment(uri: string): boolean {
  return baseNameOf(uri).startsWith('_') || uri.endsWith('.tpl');
}
