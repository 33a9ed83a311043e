import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import type { DefaultNamespace } from '../../../diagnostics/installs/members/surroundings';
import { leastMinorVersion } from '../../../diagnostics/manifests/built-in/release';
import { assertExpected } from '../../../model/errors';
import { Store, StoreGroup } from '../../../model/store';
import {
  type Capabilities,
  fileThatDeploys,
  notRendered,
  type Rendered,
  type Rendering,
} from '../../../sources/render/rendering';
import type { SourceTexts } from '../../../sources/render/source-texts';
import { render } from '../../../sources/renderings';
import type { Workspace } from '../../../sources/workspace';
import { checkRenderedInstall, namespaceOf } from '../installs/rendered-install';
import { coveredIn, type Judged, ownFindingOf, placeProblems, problemsIn } from './judge';
import { targetFor } from '../target/printed-definitions';

/**
 * A burst of keystrokes starts one renderer, not one for each. A base or a patch is judged at once by its text, so its
 * build can wait for a pause in the typing; a values file has no verdict until helm has run.
 */
const SETTLE_MS = { helm: 15, kustomize: 200 };
/** A rendering that no file has asked for in this long is let go. */
const UNUSED_MS = 10 * 60_000;

interface Dependencies {
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly defaultNamespace: DefaultNamespace;
  readonly signal: AbortSignal;
  /** The job of the file's target, where the settings give it a release or a snapshot. */
  readonly jobOf?: (uri: string) => RenderJob | undefined;
}

/** The latest load of a rendering. */
interface Run {
  readonly stop: AbortController;
  /** The workspace's, up to which the run has seen every change that matters to it. */
  revision: number;
  /** The target's, once the rules have run. */
  judgedAt?: string;
  askedAt: number;
}

/** What a result of the renderer holds for. */
interface Inputs {
  readonly revision: number;
  readonly capabilities?: Capabilities;
}

/** Renders charts and kustomizations, judges the output, and does it again when their files or the target change. */
export class RenderJob {
  readonly stores = new StoreGroup();
  private readonly results = new Store<Rendering, Judged>({
    group: this.stores,
    load: (rendering, previous) => this.load(rendering, previous),
  });
  private readonly runs = new Map<string, Run>();
  private readonly inputs = new WeakMap<Rendered, Inputs>();

  constructor(private readonly deps: Dependencies) {
    deps.signal.addEventListener('abort', () => this.runs.forEach(({ stop }) => stop.abort()));
  }

  /** The last results for the file, however old. What is missing or out of date is started, and then announced. */
  now(uri: string): Judged[] {
    return (this.deps.workspace.renderingsOf(uri) ?? []).flatMap((rendering) => {
      const job = this.jobFor(rendering);
      job.restartIfOutdated(rendering);
      return job.results.peek(rendering) ?? [];
    });
  }

  /** Waits for results that take in every change so far. */
  async of(uri: string): Promise<Judged[]> {
    const renderings = await this.deps.workspace.readRenderings(uri);
    return Promise.all(renderings.map((rendering) => this.current(rendering)));
  }

  async current(rendering: Rendering): Promise<Judged> {
    const job = this.jobFor(rendering);
    if (job !== this) return job.current(rendering);
    for (;;) {
      this.restartIfOutdated(rendering);
      const result = this.results.get(rendering);
      const run = this.runs.get(keyOf(rendering));
      try {
        return await result;
      } catch (error) {
        // A run that a later change has overtaken is no failure.
        if (!run?.stop.signal.aborted || this.deps.signal.aborted) throw error;
      }
    }
  }

  /** Those that could not be rendered are tried again when they are next asked for. */
  retryUnchecked(): void {
    for (const rendering of this.results.keys) {
      const run = this.runs.get(keyOf(rendering));
      if (run?.judgedAt && this.results.current(rendering)?.rendered.outcome === 'unchecked') run.judgedAt = 'never';
    }
  }

  /** What the renderings would give if one file had another text. Nothing is kept. */
  tryOut(renderings: readonly Rendering[], uri: string, text: string): Promise<Judged[]> {
    const { workspace, signal } = this.deps;
    const texts = workspace.texts.with(uri, text);
    return Promise.all(
      renderings.map(async (rendering) => {
        const job = this.jobFor(rendering);
        return job.judge(rendering, await job.render(rendering, texts, signal), signal);
      }),
    );
  }

  /** A base that two overlays share is judged twice, each time against the target of the overlay. */
  private jobFor(rendering: Rendering): RenderJob {
    return this.deps.jobOf?.(fileThatDeploys(rendering)) ?? this;
  }

  private restartIfOutdated(rendering: Rendering): void {
    const { workspace } = this.deps;
    const key = keyOf(rendering);
    const run = this.runs.get(key);
    if (!run) return;
    const last = this.results.current(rendering)?.rendered;
    const hasNewFiles = workspace.changedSince(run.revision).some((uri) => last?.dependsOn(uri) ?? true);
    Object.assign(run, { revision: workspace.revision, askedAt: Date.now() });
    if (!hasNewFiles && (run.judgedAt ?? this.targetRevision) === this.targetRevision) return;
    run.stop.abort();
    void this.results.reload((other) => keyOf(other) === key);
  }

  private async load(rendering: Rendering, previous: Judged | undefined): Promise<Judged> {
    const { workspace } = this.deps;
    const run: Run = { stop: new AbortController(), revision: workspace.revision, askedAt: Date.now() };
    const { signal } = run.stop;
    this.runs.set(keyOf(rendering), run);
    this.deps.signal.throwIfAborted();
    this.forgetUnused();
    const holds = previous && (await this.stillHolds(previous.rendered));
    if (previous && !holds) await sleep(SETTLE_MS[rendering.renderer], undefined, { signal });
    const rendered = holds
      ? previous.rendered
      : await this.render(rendering, workspace.texts, signal, previous?.rendered);
    return this.judge(rendering, rendered, signal, { run, ownFindings: holds ? previous.ownFindings : undefined });
  }

  private async stillHolds(rendered: Rendered): Promise<boolean> {
    const { revision = 0, capabilities } = this.inputs.get(rendered) ?? {};
    if (this.deps.workspace.changedSince(revision).some((uri) => rendered.dependsOn(uri))) return false;
    if (rendered.outcome === 'unchecked') return false;
    return !capabilities || isDeepStrictEqual(capabilities, await this.capabilities());
  }

  private async render(
    rendering: Rendering,
    texts: SourceTexts,
    signal: AbortSignal,
    previous?: Rendered,
  ): Promise<Rendered> {
    const { revision } = this.deps.workspace;
    const capabilities = rendering.renderer === 'helm' ? await this.capabilities() : undefined;
    const rendered = await render(rendering, { texts, signal, capabilities }, previous).catch((error: unknown) => {
      signal.throwIfAborted();
      assertExpected(error);
      const reason = `${texts.nameOf(rendering.folder)} could not be rendered, and is checked as text only: ${error.message}`;
      return notRendered({ sources: new Map(), unchecked: [{ reason }], dependsOn: () => true });
    });
    this.inputs.set(rendered, { revision, capabilities });
    return rendered;
  }

  private async judge(
    rendering: Rendering,
    rendered: Rendered,
    signal: AbortSignal,
    known: { readonly run?: Run; readonly ownFindings?: Judged['ownFindings'] } = {},
  ): Promise<Judged> {
    const { catalog, workspace } = this.deps;
    const ofObjects = async (): Promise<Pick<Judged, 'sites' | 'findings' | 'unverified' | 'covered'>> => {
      if (!catalog.discovery) await catalog.ready();
      const target = targetFor(rendered, catalog, workspace, namespaceOf(rendering, this.deps.defaultNamespace));
      const [alone, { sites: together, unverified }] = await Promise.all([
        StoreGroup.untilLoaded([catalog.stores, workspace.stores], () => problemsIn(rendered, target)),
        checkRenderedInstall(
          { rendering, rendered },
          { ...this.deps, target, render: (other) => this.render(other, workspace.texts, signal) },
        ),
      ]);
      const sites = [...alone, ...together];
      if (known.run) known.run.judgedAt = this.targetRevision;
      const covered = coveredIn(rendered, target);
      return { sites, unverified, covered, findings: await placeProblems(sites, rendered, signal) };
    };
    const [ownFindings, found] = await Promise.all([
      known.ownFindings ?? rendered.ownProblems(signal).then((problems) => problems.map(ownFindingOf)),
      ofObjects(),
    ]);
    return { rendering, rendered, ownFindings, ...found };
  }

  async capabilities(): Promise<Capabilities> {
    const { catalog } = this.deps;
    const discovery = catalog.discovery ?? (await catalog.ready());
    const { basis, kinds } = discovery;
    const version = await catalog.serverVersion();
    const inferred = basis.source === 'bundled' ? basis.version : `1.${leastMinorVersion(discovery) || 22}`;
    return {
      kubeVersion: version ?? `v${inferred}.0`,
      isClusterVersion: version !== undefined,
      apiVersions: [...new Set(kinds.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]))],
    };
  }

  private get targetRevision(): string {
    return `${this.deps.catalog.stores.revision} ${this.deps.workspace.stores.revision}`;
  }

  private forgetUnused(): void {
    for (const [key, { askedAt, judgedAt }] of this.runs) {
      if (judgedAt === undefined || Date.now() - askedAt < UNUSED_MS) continue;
      this.results.forget(JSON.parse(key) as Rendering);
      this.runs.delete(key);
    }
  }
}

function keyOf(rendering: Rendering): string {
  return JSON.stringify(rendering);
}
