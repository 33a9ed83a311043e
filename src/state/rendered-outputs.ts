import { asComment, type NamedRendering, namedRenderings, outputAsYaml } from '../jobs/output/rendered-output';
import { coalesce } from './window/coalesce';
import type { Dependencies } from './window/dependencies';
import { canonical } from './window/documents';

/** Names a rendering by a file that takes part in it. So only what the workspace declares can be asked for. */
export interface OutputAddress {
  /** The file's URI. */
  readonly source: string;
  /** Empty if the file had no rendering when its output was opened. */
  readonly rendering: string;
}

export type OutputListener = (output: { readonly uri: string; readonly text: string }) => void;

interface ShownOutput extends OutputAddress {
  readonly uri: string;
  /** Counts the updates that were started. Only the latest is shown. */
  updates: number;
  text?: string;
  lastOutput: string;
}

/** Keeps the rendered outputs that are on screen current. */
export class RenderedOutputs {
  private shown = new Map<string, ShownOutput>();
  private readonly schedule = coalesce((output: ShownOutput) => void this.update(output));

  constructor(
    private readonly deps: Dependencies,
    private readonly onText: OutputListener,
  ) {
    const { documents, workspace, contexts } = deps;
    const refresh = (): void => this.refresh();
    documents.onDidChangeFile(refresh);
    workspace.onDidChange(refresh);
    contexts.onDidChange(refresh);
    contexts.onDidSwitch(refresh);
  }

  get sources(): string[] {
    return [...this.shown.values()].map(({ source }) => source);
  }

  async renderingsOf(uri: string): Promise<NamedRendering[]> {
    const { workspace } = this.deps;
    await workspace.catchUp();
    return namedRenderings(await workspace.readRenderings(canonical(uri)), (other) => workspace.nameOf(other));
  }

  /** Takes the outputs by the URIs of their documents. */
  follow(addresses: ReadonlyMap<string, OutputAddress>): void {
    const started = (uri: string, { source, rendering }: OutputAddress): ShownOutput => {
      const output = { uri, source: canonical(source), rendering, updates: 0, lastOutput: '' };
      this.schedule(output);
      return output;
    };
    this.shown = new Map([...addresses].map(([uri, address]) => [uri, this.shown.get(uri) ?? started(uri, address)]));
  }

  refresh(): void {
    this.shown.forEach((output) => this.schedule(output));
  }

  private async update(output: ShownOutput): Promise<void> {
    const { uri } = output;
    const update = ++output.updates;
    const isLatest = (): boolean => update === output.updates && this.shown.get(uri) === output;
    if (!isLatest()) return;
    const { text, printed } = await this.read(output);
    if (!isLatest() || text === output.text) return;
    output.text = text;
    output.lastOutput = printed ?? output.lastOutput;
    this.onText({ uri, text });
  }

  /** `printed` is the renderer's output, if it succeeded. */
  private async read(output: ShownOutput): Promise<{ text: string; printed?: string }> {
    const { workspace, contexts } = this.deps;
    const { source, rendering } = output;
    const reason = this.deps.whyNotRendered();
    if (reason) return { text: asComment([reason]) };
    // This puts the file under watch, so that the workspace announces a change of its renderings.
    workspace.renderingsOf(source);
    const all = namedRenderings(await workspace.readRenderings(source), (other) => workspace.nameOf(other));
    const named = all.find(({ id }) => id === rendering) ?? (all.length === 1 || !rendering ? all[0] : undefined);
    if (!named) return { text: asComment(whyNone(workspace.nameOf(source), output)) + output.lastOutput };

    const judged = await contexts.ask(
      () => contexts.targetOf(source),
      ({ manifests }) => manifests.renderings.current(named.rendering),
    );
    const printed = judged.rendered.outcome === 'rendered' ? judged.rendered.output : undefined;
    return { text: outputAsYaml(named, judged, output.lastOutput), printed };
  }
}

function whyNone(file: string, { lastOutput }: ShownOutput): string[] {
  return lastOutput
    ? [`${file} has a syntax error, or no longer takes part in this rendering.`, 'Below is the last output.']
    : [
        `Nothing renders ${file}.`,
        'It is not part of a chart or a kustomization, and does not deploy one that is in this workspace.',
      ];
}
