import pLimit from 'p-limit';
import type { ObjectState } from '../diagnostics/health/objects/chain';
import { manifestObjects } from '../jobs/subjects/deployed';
import { isSecret } from '../jobs/subjects/subject-job';
import type { Triage } from '../jobs/triage';
import type { Subject } from '../jobs/why/walk/answer';
import { surfaceIfBug, unknownIfExpected } from '../model/errors';
import { readDocuments, type SourceFile } from '../sources/plain/documents';
import type { YamlFile } from '../yaml/tree';
import type { Dependencies } from './window/dependencies';
import type { OpenDocument } from './window/documents';
import type { Question } from './window/findings';
import { sourceOf } from './open-manifests';
import type { Reply } from './questions';

/** Each costs a request whenever its file is saved. */
export const MAX_LIVE_OBJECTS = 30;
const REQUESTS_AT_ONCE = 4;

export interface LiveState {
  readonly question: Required<Question>;
  /** Absent for the first object past the limit. */
  readonly state?: ObjectState;
  readonly readAt: number;
}

export interface PlacedState extends LiveState {
  readonly line: number;
  /** The name as the file has it, which a renderer may have changed. */
  readonly writtenName?: string;
}

interface Shown {
  readonly triage: Triage;
  /** By the keys of the file's objects. */
  states: Map<string, LiveState>;
  /** The last parse, of which a keystroke changes one document. */
  yaml?: YamlFile;
  isLoading?: boolean;
  isDue?: boolean;
}

/** What the cluster says of the objects in the open manifests. */
export class LiveStates {
  /** Only the documents that the editor has asked about, since it also opens files that nobody sees. */
  private readonly shown = new Map<OpenDocument, Shown>();
  private readonly inTurn = pLimit(REQUESTS_AT_ONCE);

  constructor(
    private readonly deps: Dependencies,
    private readonly onChange: () => void,
  ) {
    const { documents, contexts } = deps;
    documents.onDidSave((document) => void this.load(document).catch(surfaceIfBug));
    documents.onDidClose((document) => this.shown.delete(document));
    contexts.onDidChange(() => this.dropOutdated());
    contexts.onDidSwitch(() => this.dropOutdated());
  }

  /** Never waits. Only the first call for a document, in each context, sends requests. */
  of(document: OpenDocument): PlacedState[] {
    const { contexts, workspace } = this.deps;
    const shown = this.shown.get(document);
    if (!shown) {
      this.shown.set(document, { triage: contexts.forFile(document.canonicalUri), states: new Map() });
      this.load(document).catch(surfaceIfBug);
      return [];
    }
    const source = shown.states.size > 0 ? this.sourceOf(document) : undefined;
    const use = source && workspace.useOf(source.uri);
    if (!source || !use) return [];
    const { yaml, documents } = readDocuments({ ...source, file: workspace.nameOf(source.uri) }, use, shown.yaml);
    shown.yaml = yaml;
    return manifestObjects(documents).flatMap(({ key, object, firstLine }) => {
      const state = shown.states.get(key);
      return state ? [{ ...state, line: firstLine, writtenName: object.name }] : [];
    });
  }

  refresh(): void {
    for (const document of this.shown.keys()) this.load(document).catch(surfaceIfBug);
  }

  /** Forgets every state. The editor then asks again about what it shows. */
  reset(): void {
    if (this.shown.size === 0) return;
    this.shown.clear();
    this.onChange();
  }

  /** An answer is newer than the state that was clicked for it, and the two must not disagree. */
  learn({ question, answer: { chain } }: Reply): void {
    const [state] = chain;
    for (const { states } of this.shown.values()) {
      for (const [key, old] of states) {
        if (!state || !old.state || keyOf(old.question) !== keyOf(question)) continue;
        if (state.health === 'missing') states.delete(key);
        else states.set(key, { ...old, state, readAt: Date.now() });
        this.onChange();
      }
    }
  }

  /** One load of a document runs at a time. All the saves meanwhile share the next. */
  private async load(document: OpenDocument): Promise<void> {
    const shown = this.shown.get(document);
    if (!shown) return;
    shown.isDue = true;
    if (shown.isLoading) return;
    shown.isLoading = true;
    try {
      while (shown.isDue && this.shown.get(document) === shown) {
        shown.isDue = false;
        const source = this.sourceOf(document);
        const states = source && (await this.read(shown.triage, source).catch(unknownIfExpected));
        const hadAny = shown.states.size > 0;
        shown.states = states ?? new Map<string, LiveState>();
        if (hadAny || shown.states.size > 0) this.onChange();
      }
    } finally {
      shown.isLoading = false;
    }
  }

  private async read(triage: Triage, source: SourceFile): Promise<Map<string, LiveState> | undefined> {
    const { why, subjects: job } = triage;
    const { context } = triage.status;
    if (!why || !job || context === undefined) return undefined;
    const written = [...(await job.ofFile(source))].filter(([, subject]) => !isSecret(subject));
    const isLarge = written.length > MAX_LIVE_OBJECTS;
    const absent = isLarge ? await job.absentAmong(written.map(([, subject]) => subject)) : new Set<Subject>();
    const wanted = written.filter(([, subject]) => !absent.has(subject)).slice(0, MAX_LIVE_OBJECTS + 1);
    const states = await this.inTurn.map(wanted, async ([key, subject], index): Promise<[string, LiveState][]> => {
      const asked = { question: { context, subject }, readAt: Date.now() };
      if (index === MAX_LIVE_OBJECTS) return [[key, asked]];
      // A kind that is not served has a squiggle, and a cluster that fails has the status item.
      const state = await why.stateOf(subject).catch(unknownIfExpected);
      return state ? [[key, { ...asked, state }]] : [];
    });
    return triage.status.state === 'failed' ? undefined : new Map(states.flat());
  }

  /** A document that is dropped is loaded anew when the editor next asks about it. */
  private dropOutdated(): void {
    const { contexts } = this.deps;
    for (const [document, shown] of this.shown) {
      const isSwitched = contexts.forFile(document.canonicalUri) !== shown.triage;
      const hasFailed = shown.states.size > 0 && shown.triage.status.state === 'failed';
      if (isSwitched) this.shown.delete(document);
      if (hasFailed) shown.states = new Map();
      if (isSwitched || hasFailed) this.onChange();
    }
  }

  private sourceOf({ canonicalUri, buffer }: OpenDocument): SourceFile | undefined {
    return this.deps.contexts.settings.liveStatus ? sourceOf(this.deps, canonicalUri, buffer.getText()) : undefined;
  }
}

function keyOf({ context, subject: { apiVersion, kind, namespace, name } }: Question): string {
  return JSON.stringify([context, apiVersion, kind, namespace, name]);
}
