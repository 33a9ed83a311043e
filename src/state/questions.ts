import { manifestObjects } from '../jobs/subjects/deployed';
import type { SubjectJob, SubjectList } from '../jobs/subjects/subject-job';
import type { Triage } from '../jobs/triage';
import type { Answer, Subject } from '../jobs/why/walk/answer';
import type { WhyJob } from '../jobs/why/why-job';
import { ExpectedError } from '../model/errors';
import type { Finding } from '../model/finding';
import { readDocuments } from '../sources/plain/documents';
import type { Dependencies } from './window/dependencies';
import type { OpenDocument, PodAddress } from './window/documents';
import type { Question } from './window/findings';
import { sourceOf } from './open-manifests';

export interface Reply {
  readonly question: Required<Question>;
  readonly answer: Answer;
}

export interface KindList {
  readonly context: string;
  readonly kinds: readonly {
    readonly apiVersion: string;
    readonly kind: string;
    readonly shortNames: readonly string[];
  }[];
}

interface Jobs {
  readonly context: string;
  readonly why: WhyJob;
  readonly subjects: SubjectJob;
}

/** Finds what the user asks about, and asks the cluster. Each call rejects with an ExpectedError if there is none. */
export class Questions {
  constructor(
    private readonly deps: Dependencies,
    private readonly activeContext: () => Triage,
    private readonly onReply: (reply: Reply) => void,
    /** What the Operators view shows of a pod now. */
    private readonly findingsInView: (pod: PodAddress) => readonly Finding[],
  ) {}

  /** Undefined unless it is certain which object is made of that line. */
  async at(document: OpenDocument, line: number): Promise<Question | undefined> {
    const { workspace, contexts } = this.deps;
    const source = sourceOf(this.deps, document.canonicalUri, document.buffer.getText());
    if (!source) return undefined;
    const file = { ...source, file: workspace.nameOf(source.uri) };
    const objects = manifestObjects(readDocuments(file, await workspace.readUse(source.uri)).documents);
    const around = objects.findLast(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine);
    // The comments above an object belong to it.
    const written = around ?? objects.find(({ firstLine }) => line < firstLine) ?? objects.at(-1);
    if (!written) return undefined;
    return this.ask(
      () => contexts.forFile(source.uri),
      async ({ context, subjects }) => {
        const subject = (await subjects.ofFile(source)).get(written.key);
        return subject && { context, subject };
      },
    );
  }

  /** Of the context that the active document uses, unless one is given. */
  kinds(context: string | undefined): Promise<KindList> {
    return this.ask(context === undefined ? this.activeContext : () => this.named(context), async (jobs) => ({
      context: jobs.context,
      kinds: (await jobs.subjects.kinds()).map(({ apiVersion, kind, shortNames }) => ({
        apiVersion,
        kind,
        shortNames,
      })),
    }));
  }

  objects(context: string, type: Pick<Subject, 'apiVersion' | 'kind'>): Promise<SubjectList> {
    return this.ask(
      () => this.named(context),
      ({ subjects }) => subjects.ofKind(type),
    );
  }

  async explain({ context, subject }: Question): Promise<Reply> {
    const { question, answer } = await this.ask(
      () => this.named(context),
      async (jobs) => ({ question: { context: jobs.context, subject }, answer: await jobs.why.explain(subject) }),
    );
    this.onReply({ question, answer });
    const findings = this.deps.contexts.settings.applySeverities(answer.findings);
    return { question, answer: this.withLoggedErrors(question.context, { ...answer, findings }) };
  }

  /** `why` reads no log of a Ready pod. The view does, and the answer must not call a pod working that it shows red. */
  private withLoggedErrors(context: string, answer: Answer): Answer {
    const [link, ...rest] = answer.chain;
    if (answer.health !== 'healthy' || link?.object.kind !== 'Pod') return answer;
    const { namespace = '', name = '' } = link.object;
    const errors = this.deps.contexts.settings
      .applySeverities(this.findingsInView({ context, namespace, name }))
      .filter(({ severity }) => severity === 'error');
    if (errors.length === 0) return answer;
    const failing = { ...link, health: 'failing', state: `${link.state}, but it reports errors` } as const;
    return { ...answer, health: 'failing', chain: [failing, ...rest], findings: [...errors, ...answer.findings] };
  }

  private named(context: string | undefined): Triage {
    return context === undefined ? this.deps.contexts.main : this.deps.contexts.named(context);
  }

  private ask<T>(choose: () => Triage, question: (jobs: Jobs) => Promise<T>): Promise<T> {
    return this.deps.contexts.ask(choose, async ({ why, subjects, status: { state, context, problem } }) => {
      if (why && subjects && context !== undefined) return question({ context, why, subjects });
      throw new ExpectedError(state === 'offline' ? 'Offline mode is on, so no cluster is asked.' : problem?.message);
    });
  }
}
