import { asSpelt } from '../../diagnostics/project/check-settings';
import { byPosition } from '../../model/finding';
import type { Levels } from '../../model/findings/levels';
import { isError } from '../../model/rule';
import type { SavedTarget } from '../../model/target/release';
import type { Range } from '../../yaml/text';
import { isAbsent, itemsOf, nodeAt, stringAt, type YamlEntry, type YamlNode } from '../../yaml/tree';
import { matcherOf } from '../files/globs';
import { foldersAbove, relativeName, resolveIn } from '../files/uris';
import { readDocuments } from '../plain/documents';
import { DEFAULT_NAMESPACE, DEFAULT_RELEASE, type HelmRelease, type ValuesSource } from '../render/rendering';
import { settingsFindings } from './settings-file';

/** Why a settings file cannot be used. */
export interface SettingsFault {
  readonly uri: string;
  readonly message: string;
  readonly range?: Range;
}

export function describeFault({ uri, range, message }: SettingsFault, nameOf: (uri: string) => string): string {
  return `${nameOf(uri)}${range ? `:${range.start.line + 1}` : ''}: ${message}`;
}

/** What one `.kube-triage.yaml` says. One with a fault says nothing else. */
export class Project {
  readonly folder: string;
  readonly failOn: 'error' | 'warning' | undefined;
  /** Its URI. */
  readonly baseline: string | undefined;
  readonly charts: readonly HelmRelease[];
  /** The settings of all files, and then the overrides. */
  private readonly layers: readonly {
    readonly node: YamlNode | undefined;
    readonly covers: (uri: string) => boolean;
  }[];
  readonly isExcluded: (uri: string) => boolean;
  readonly isPartial: (uri: string) => boolean;

  private constructor(
    readonly uri: string,
    root: YamlNode | undefined,
    /** Counts the documents of the file, from 0. */
    document: number,
    readonly fault?: SettingsFault,
  ) {
    this.folder = foldersAbove(uri)[0] ?? '';
    const spelt = root?.type === 'map' ? asSpelt(root) : undefined;
    const failOn = stringAt(spelt, 'failOn');
    this.failOn = failOn === 'error' || failOn === 'warning' ? failOn : undefined;
    this.baseline = this.uriAt(nodeAt(spelt, 'baseline'));
    this.isExcluded = this.matcherAt(nodeAt(spelt, 'exclude'));
    this.isPartial = this.matcherAt(nodeAt(spelt, 'partial'));
    this.layers = [
      { node: spelt, covers: () => true },
      ...itemsOf(nodeAt(spelt, 'overrides')).map((node) => ({ node, covers: this.matcherAt(nodeAt(node, 'files')) })),
    ];
    this.charts = itemsOf(nodeAt(spelt, 'charts')).map((chart, index) => {
      const folder = this.uriAt(nodeAt(chart, 'path'))?.replace(/\/$/, '') ?? '';
      const files = itemsOf(nodeAt(chart, 'values')).flatMap((item) => this.uriAt(item) ?? []);
      const assignments = entriesOf(nodeAt(root, 'charts', index, 'set')).map((entry) => ({
        ...assignmentOf(entry),
        writtenAt: { uri, document, path: ['charts', index, 'set', entry.key] },
      }));
      return {
        renderer: 'helm',
        folder,
        // Helm reads the chart's own values.yaml anyway.
        values: [...files.filter((file) => file !== `${folder}/values.yaml`).map((file) => ({ file })), ...assignments],
        release: stringAt(chart, 'release') ?? DEFAULT_RELEASE,
        namespace: stringAt(chart, 'namespace') ?? DEFAULT_NAMESPACE,
        certainty: 'named',
      };
    });
  }

  static parse(uri: string, text: string): Project {
    const documents = readDocuments({ uri, file: uri, text }, { as: 'input' }).documents.map(({ placed }) => placed);
    const [error] = documents.flatMap(settingsFindings).filter(isError).sort(byPosition);
    if (error) return Project.unusable({ uri, message: error.message, range: error.range });
    const [first, second] = documents.filter(({ document }) => !isAbsent(document.root));
    if (second) {
      const { range } = second.locationOf({ start: 0, end: 0 });
      return Project.unusable({ uri, message: 'The settings are one document, and this is a second.', range });
    }
    return new Project(uri, first?.document.root, first ? documents.indexOf(first) : 0);
  }

  static unusable(fault: SettingsFault): Project {
    return new Project(fault.uri, undefined, 0, fault);
  }

  targetOf(uri: string): SavedTarget | undefined {
    return this.layers.map(({ node, covers }) => (covers(uri) ? this.targetIn(node) : undefined)).findLast(Boolean);
  }

  /** The URIs of its snapshots and its baseline. */
  get storedFiles(): string[] {
    const snapshots = this.layers.map(({ node }) => this.uriAt(nodeAt(node, 'snapshot')));
    return [...snapshots, this.baseline].filter((uri) => uri !== undefined);
  }

  levelsOf(uri: string): Levels {
    const entries = this.layers.flatMap(({ node, covers }) => (covers(uri) ? entriesOf(nodeAt(node, 'severity')) : []));
    return new Map(entries.map(({ key, value }) => [key, stringAt(value)]));
  }

  private targetIn(layer: YamlNode | undefined): SavedTarget | undefined {
    const [kubernetesVersion, snapshot] = [stringAt(layer, 'kubernetesVersion'), this.uriAt(nodeAt(layer, 'snapshot'))];
    return snapshot ? { snapshot } : kubernetesVersion ? { kubernetesVersion } : undefined;
  }

  private uriAt(node: YamlNode | undefined): string | undefined {
    const path = stringAt(node);
    return path ? resolveIn(this.folder, path) : undefined;
  }

  private matcherAt(list: YamlNode | undefined): (uri: string) => boolean {
    const globs = itemsOf(list).flatMap((item) => stringAt(item) ?? []);
    const matches = matcherOf(globs);
    return (uri) => globs.length > 0 && uri.startsWith(`${this.folder}/`) && matches(relativeName(uri, [this.folder]));
  }
}

function entriesOf(node: YamlNode | undefined): readonly YamlEntry[] {
  return node?.type === 'map' ? node.entries : [];
}

/** A comma would end the value, and a backslash would be lost, except in a list such as `{a,b}`. */
function assignmentOf({ key, value }: YamlEntry): Extract<ValuesSource, { flag: string }> {
  const scalar = value.type === 'scalar' ? value : undefined;
  const text = typeof scalar?.value === 'number' ? (scalar.spelling ?? '') : String(scalar?.value ?? null);
  const written = value.type === 'unknown' ? value.source : text;
  const isList = /^\{.*\}$/.test(written);
  const flag = scalar && scalar.style !== 'plain' && !isList ? '--set-string' : '--set';
  return { flag, assignment: `${key}=${isList ? written : written.replace(/[\\,]/g, '\\$&')}` };
}
