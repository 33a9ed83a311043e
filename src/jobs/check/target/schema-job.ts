import { complete } from '../../../assist/completion/complete';
import type { Completions } from '../../../assist/completion/suggestion';
import { describeAt, type HoverText } from '../../../assist/hover';
import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import { SETTINGS_SCHEMA } from '../../../diagnostics/project/settings-schema';
import { briefly, LATE } from '../../../model/briefly';
import { StoreGroup } from '../../../model/store';
import type { Target } from '../../../model/target/target';
import { isSettingsFile } from '../../../sources/project/settings-file';
import type { Workspace } from '../../../sources/workspace';
import { entryOf, type YamlFile, type YamlNode } from '../../../yaml/tree';

/** While there is nothing to offer yet, the editor had better show that it is loading than "No suggestions". */
const FIRST_WAIT_MS = 5000;

const OF_ANOTHER_TOOL = /\/(\.github\/.*|\.[^/]*|(docker-)?compose\b[^/]*|kustomization\.ya?ml)$/;

interface Dependencies {
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly target: Target;
}

/** Completion and hover from the kinds' schemas. Unlike a check on a keystroke, each waits a little for them. */
export class SchemaJob {
  constructor(private readonly deps: Dependencies) {}

  async complete(uri: string, file: YamlFile, offset: number): Promise<Completions> {
    const { target } = this.deps;
    if (isSettingsFile(uri)) return { items: complete(file, offset, target, SETTINGS_SCHEMA), isIncomplete: false };
    if (await this.isForAnotherTool(uri, file)) return { items: [], isIncomplete: false };
    let items: Completions['items'] = [];
    const loading = this.untilLoaded(file, () => (items = complete(file, offset, target)));
    const isLate = (await briefly(loading)) === LATE;
    const hasSome = target.discovery !== undefined && items.length > 0;
    const isIncomplete = isLate && (hasSome || (await briefly(loading, FIRST_WAIT_MS)) === LATE);
    return { items, isIncomplete };
  }

  async describe(uri: string, file: YamlFile, offset: number): Promise<HoverText | undefined> {
    const { target } = this.deps;
    if (isSettingsFile(uri)) return describeAt(file, offset, target, SETTINGS_SCHEMA);
    let text: HoverText | undefined;
    await briefly(this.untilLoaded(file, () => (text = describeAt(file, offset, target))));
    return text;
  }

  /** A file that has no kind yet, and whose name or use says that it will get none of a cluster's. */
  private async isForAnotherTool(uri: string, { documents }: YamlFile): Promise<boolean> {
    if (documents.some(({ document }) => entryOf(document.root, 'kind') ?? entryOf(document.root, 'apiVersion')))
      return false;
    if (uri.endsWith('.json')) return !documents[0]?.document.text.includes('{');
    return (
      OF_ANOTHER_TOOL.test(uri) || ['input', 'kustomization'].includes((await this.deps.workspace.readUse(uri)).as)
    );
  }

  private async untilLoaded(file: YamlFile, compute: () => unknown): Promise<void> {
    const { catalog, workspace } = this.deps;
    // The editor waits for all its providers, so YAML of another sort must not wait for a cluster.
    if (!catalog.discovery && file.documents.some(({ document }) => mayBeManifest(document.root))) {
      compute();
      await catalog.ready();
    }
    await StoreGroup.untilLoaded([catalog.stores, workspace.stores], compute);
  }
}

/** A first word that is being typed is a scalar. */
function mayBeManifest(root: YamlNode | undefined): boolean {
  return !root || root.type === 'scalar' || ['apiVersion', 'kind'].some((key) => entryOf(root, key));
}
