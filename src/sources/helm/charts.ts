import type { FileRole } from '../../diagnostics/manifests/file-role';
import type { Files } from '../files/files';
import { baseNameOf, foldersAbove } from '../files/uris';

export const CHART_FILE = 'Chart.yaml';

/** Which files belong to Helm charts. It remembers what it has read, so a change takes a new one. */
export class Charts {
  private readonly folders = new Map<string, Promise<boolean>>();

  constructor(private readonly files: Files) {}

  /** Undefined for a file that Helm gives no meaning. */
  async roleOf(uri: string): Promise<FileRole | undefined> {
    const name = baseNameOf(uri);
    const isValues = /(^|[-_.])values([-_.]|$)/.test(name);
    let below = uri;
    for (const folder of foldersAbove(uri)) {
      const part = baseNameOf(below);
      below = folder;
      const matters = isValues || [CHART_FILE, 'templates', 'crds', 'ci'].includes(part);
      if (!matters || !(await this.isChart(folder))) continue;
      if (part === 'templates') return { use: 'template', fragment: name.startsWith('_') || name.endsWith('.tpl') };
      return { use: part === 'crds' ? 'manifest' : 'input' };
    }
    return undefined;
  }

  private isChart(folder: string): Promise<boolean> {
    const found =
      this.folders.get(folder) ?? this.files.read(`${folder}/${CHART_FILE}`).then((text) => text !== undefined);
    this.folders.set(folder, found);
    return found;
  }
}
