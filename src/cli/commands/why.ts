import pLimit from 'p-limit';
import { distinct } from '../../diagnostics/health/objects/trail';
import { plural } from '../../diagnostics/text/plural';
import type { Answer, Subject, Survey } from '../../jobs/why/walk/answer';
import type { WhyJob } from '../../jobs/why/why-job';
import { ConnectionError } from '../../cluster/errors';
import { troubleshootingOf } from '../../jobs/troubleshooting';
import { assertExpected, ExpectedError } from '../../model/errors';
import { type Finding, worstFirst } from '../../model/finding';
import { withUniqueIds } from '../../model/id';
import { readDocuments } from '../../sources/plain/documents';
import { isForCluster, objectsOf } from '../../sources/plain/objects';
import { stringAt } from '../../yaml/tree';
import { CommandFiles, nameOf } from '../io/command-files';
import { causeOf, reasonOf, recordFailure } from '../io/failures';
import { manifestFiles } from '../io/manifest-files';
import { answersText } from '../report/answers';
import type { Report, Reported } from '../report/report';
import type { ClusterFlags, GrantFlags } from './flags';
import { checkGrantFlags, writeGrants } from './grants';
import { withTarget } from './with-target';

interface WhyFlags extends ClusterFlags, GrantFlags {
  readonly filename?: readonly string[];
  readonly allNamespaces?: boolean;
}

const SUBJECTS_AT_ONCE = 8;

export async function why(flags: WhyFlags, args: readonly string[]): Promise<Report> {
  checkGrantFlags(flags);
  const named = subjectsIn(args);
  const isSurvey = named.length === 0 && !flags.filename;
  if (flags.allNamespaces && !isSurvey)
    throw new ExpectedError('-A asks about everything, so it takes no object and no -f.');
  const failures: string[] = [];
  const uris = await manifestFiles(flags.filename ?? [], failures);
  const files = new CommandFiles(flags.workspace, new Set(uris));

  return withTarget(flags, files, async (target, workspace) => {
    if (flags.render) workspace.allowRendering({});
    const { status } = target;
    const { why: job, refusals } = troubleshootingOf(target, workspace);
    if (!job) throw new ExpectedError(status.problem && causeOf(status.problem));
    const namespace = flags.allNamespaces ? undefined : (flags.namespace ?? status.namespace);
    const written = (await Promise.all(uris.map((uri) => subjectsOfFile(files, uri, failures)))).flat();
    if (flags.filename && written.length === 0 && failures.length === 0)
      failures.push('There is no object in those files. Render a chart or an overlay first, and pipe it to -f -.');
    const subjects = [...named, ...written].map((subject) => ({
      ...subject,
      namespace: subject.namespace ?? namespace,
    }));
    const { answers, objects, omissions } = isSurvey
      ? await job.survey(namespace)
      : await explainAll(job, subjects, failures);

    const findings = withUniqueIds(distinct(answers.flatMap((answer) => answer.findings)).sort(worstFirst)).map(
      atSource,
    );
    const fixed = flags.fix ? await writeGrants(refusals, files, findings, flags, failures) : undefined;
    const place = isSurvey && namespace ? `in namespace ${namespace} ` : '';
    const scope = `${plural(objects, 'object')} ${place}on ${status.context ?? ''}`;
    return {
      findings,
      failures,
      scope,
      failsOnWarning: true,
      omissions,
      text: answersText({ answers, omissions, scope: isSurvey ? scope : undefined, namespace }),
      details: {
        chain: answers.flatMap(({ chain }) => chain).map(({ object, ...link }) => ({ ...object, ...link })),
        omissions,
        fixed,
      },
    };
  });
}

/** As kubectl takes them: `KIND/NAME…`, or `KIND NAME…`. */
function subjectsIn(args: readonly string[]): Subject[] {
  const [first = '', ...rest] = args;
  const isSplit = rest.length > 0 && args.every((arg) => !arg.includes('/'));
  return [...new Set(isSplit ? rest.map((name) => `${first}/${name}`) : args)].map((arg) => {
    const [, kind, name] = /^([^/]+)\/([^/]+)$/.exec(arg) ?? [];
    if (!kind || !name) throw new ExpectedError(`Write ${arg} as KIND/NAME, such as deployment/web.`);
    return { kind, name };
  });
}

async function subjectsOfFile(files: CommandFiles, uri: string, failures: string[]): Promise<Subject[]> {
  try {
    const { documents } = readDocuments(
      { uri, file: nameOf(uri), text: (await files.open(uri)).text },
      { as: 'manifest' },
    );
    const broken = documents.find(({ placed }) => placed.document.errors.length > 0 || placed.document.templated);
    if (broken) throw new ExpectedError('it is not plain YAML. Run kube-triage check on it, or render it first.');
    return documents
      .flatMap(({ placed }) => objectsOf(placed).filter(isForCluster))
      .map(({ apiVersion, kind, root }) => {
        const name = stringAt(root, 'metadata', 'name');
        if (!name) throw new ExpectedError(`a ${kind} has no name`);
        return { apiVersion, kind, name, namespace: stringAt(root, 'metadata', 'namespace') };
      });
  } catch (error) {
    recordFailure(failures, nameOf(uri), error);
    return [];
  }
}

/** An object of a file that is missing or may not be read has an answer. One that an argument names is a failure. */
async function explainAll(job: WhyJob, subjects: readonly Subject[], failures: string[]): Promise<Survey> {
  const explain = async (subject: Subject): Promise<Answer[]> => {
    try {
      const answer = await job.explain(subject);
      const isNamed = subject.apiVersion === undefined;
      if (answer.isUnread && (isNamed || subjects.length === 1)) throw new ExpectedError(answer.omissions.join(' '));
      if (answer.health === 'missing' && isNamed) throw new ExpectedError(answer.findings[0]?.message);
      return [answer];
    } catch (error) {
      assertExpected(error);
      if (error instanceof ConnectionError) throw error;
      failures.push(reasonOf(error));
      return [];
    }
  };
  const answers = (await pLimit(SUBJECTS_AT_ONCE).map(subjects, explain)).flat();
  return { answers, objects: answers.length, omissions: [...new Set(answers.flatMap(({ omissions }) => omissions))] };
}

/** Code scanning shows a result only at a place in a file. */
function atSource(finding: Finding): Reported {
  const [place] = finding.related ?? [];
  const symptoms = finding.symptoms?.map((symptom) => ({ ...symptom, range: place?.range }));
  return place ? { ...finding, file: nameOf(place.uri), range: place.range, symptoms } : finding;
}
