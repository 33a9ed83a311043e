import { allOf } from '../diagnostics/text/lists';
import { shellWord } from '../diagnostics/text/shell';
import type { Finding } from '../model/finding';
import { isError } from '../model/rule';
import { pathOf } from '../sources/files/disk-files';
import type { SourceFile } from '../sources/plain/documents';
import { mapsIn } from '../sources/plain/objects';
import type { HelmRelease } from '../sources/render/rendering';
import type { Workspace } from '../sources/workspace';
import { parseYaml } from '../yaml/parse/parse';
import { stringAt } from '../yaml/tree';

/** What is left to do after a fix has edited the source of something that runs on a cluster. */
export interface ApplyStep {
  readonly message: string;
  /** For a POSIX shell in the workspace folder. Absent where the files do not show how they are deployed. */
  readonly command?: string;
}

/** Where the fault is. */
export interface Destination {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  /** The findings that a manifest would have there. */
  readonly check: (source: SourceFile) => Promise<readonly Finding[]>;
}

/** A command, or in words what to do in place of one. */
type Way = { readonly command: string } | { readonly advice: string };

/** Takes the new text of each changed file, by its URI. */
export async function applyStepOf(
  texts: ReadonlyMap<string, string>,
  destination: Destination,
  workspace: Workspace,
): Promise<ApplyStep> {
  const names = allOf([...texts.keys()].map((uri) => workspace.nameOf(uri.replace(/^untitled:/, 'file://'))));
  const lead = `${destination.context ?? 'The cluster'} does not have this fix yet. Save ${names}, then`;
  // A kubebuilder marker is not deployed. The fix edits the role that is generated from it too.
  const deployed = [...texts].filter(([uri]) => !uri.endsWith('.go'));
  const ways = await Promise.all(deployed.map(([uri, text]) => wayOf(uri, text, destination, workspace)));
  const [command, ...others] = new Set(ways.flatMap((way) => ('command' in way ? way.command : [])));
  const [advice] = ways.flatMap((way) => ('advice' in way ? way.advice : []));
  // Several files are copies of one role, of which the user deploys one.
  if (!command || others.length > 0 || advice)
    return { message: `${lead} ${(ways.length === 1 ? advice : undefined) ?? 'deploy the change as you usually do'}.` };
  return { message: `${lead} apply it: ${command}`, command };
}

async function wayOf(uri: string, text: string, destination: Destination, workspace: Workspace): Promise<Way> {
  const { kubeconfig, context, namespace } = destination;
  const path = (file: string): string => (workspace.files.roots.length === 1 ? workspace.nameOf(file) : pathOf(file));
  const kubectl = (flags: Flags): Way => ({
    command: commandOf(['kubectl', 'apply'], { ...flags, '--context': context, '--kubeconfig': kubeconfig }),
  });
  const renderings = await workspace.findRenderings(uri);
  const [rendering] = renderings;
  if (!rendering) {
    // It need not be this fix that changes the field, so the finding is left to say what to do.
    const frozen = (await destination.check({ uri, text })).find(
      (one) => one.code === 'immutable-field' && isError(one),
    );
    if (frozen?.object) {
      const { kind, name = '' } = frozen.object;
      return { advice: `see the immutable-field error on ${kind} ${name}, for which kubectl apply would be refused` };
    }
    // kubectl refuses a namespace other than the one that an object names.
    const objects = parseYaml(text).documents.flatMap(({ document }) => mapsIn(document.root));
    const named = objects.flatMap((root) => stringAt(root, 'metadata', 'namespace') ?? []);
    const file = path(uri.replace(/^untitled:/, 'file://'));
    return kubectl({ '-f': asListItem(file), '-n': named.every((one) => one === namespace) ? namespace : undefined });
  }
  const declaredIn = renderings.find((one) => one.declaredIn)?.declaredIn;
  if (declaredIn) return { advice: `commit and push it, since ${workspace.nameOf(declaredIn)} deploys it` };
  if (renderings.some(({ folder }) => folder !== rendering.folder))
    return { advice: 'apply the overlay that this cluster runs' };
  if (rendering.renderer === 'kustomize') return kubectl({ '-k': path(rendering.folder) });

  const named = renderings.length === 1 && rendering.certainty === 'named' ? rendering : undefined;
  const chart = path(rendering.folder).replace(/^(?![./])/, './');
  const flags = {
    '-f': isOverride(uri, rendering) ? asListItem(path(uri)) : undefined,
    '-n': namespace ?? named?.namespace,
    '--kube-context': context,
    '--kubeconfig': kubeconfig,
  };
  // Unlike --reuse-values, this flag takes in a change to the chart's own values.yaml.
  return {
    command: commandOf(['helm', 'upgrade', named?.release ?? 'RELEASE', chart, '--reset-then-reuse-values'], flags),
  };
}

type Flags = Readonly<Record<string, string | undefined>>;

function commandOf(words: readonly string[], flags: Flags): string {
  const given = Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]));
  return [...words, ...given].map(shellWord).join(' ');
}

/** kubectl and helm read the value of `-f` as a line of CSV. */
function asListItem(file: string): string {
  return /[,"]/.test(file) ? `"${file.replaceAll('"', '""')}"` : file;
}

function isOverride(uri: string, { values }: HelmRelease): boolean {
  return values.some((source) => 'file' in source && source.file === uri);
}
