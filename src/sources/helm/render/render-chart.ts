import { type HelmComplaint, readHelmComplaints } from '../../../diagnostics/renderings/helm-complaints';
import { allOf } from '../../../diagnostics/text/lists';
import { maskSecrets } from '../../../diagnostics/text/secrets';
import { shellWord } from '../../../diagnostics/text/shell';
import type { KubeObject } from '../../../model/object';
import { isError } from '../../../model/rule';
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { splitApiVersion } from '../../../model/target/discovery';
import { stringAt } from '../../../yaml/tree';
import { isEncrypted } from '../../plain/objects';
import { type Cause, RenderedOrigin } from '../../render/cause';
import { objectsPrinted, type OutputDocument, splitOutput } from '../../render/output';
import { MissingProgram, NoAnswer } from '../../render/renderer';
import {
  type HelmRelease,
  notRendered,
  type RenderContext,
  type Rendered,
  type Site,
  type Unchecked,
  uriOfValues,
} from '../../render/rendering';
import { type ChartFiles, readChartFiles, templateAt } from '../chart/chart';
import { couldPrint, patternOfLine } from '../chart/outline';
import { isFragment } from '../charts';
import { guessCause, traceCauses } from './causes';
import { HelmFailure } from './failure';
import { Helm, type HelmAnswer } from './helm';
import { misreadValues } from './misread-values';
import { unusedValues } from './unused-values';

/** How a file starts that git-crypt has not unlocked. */
const GIT_CRYPT = '\0GITCRYPT';

/** `previous` is an earlier result for the same release, whose unchanged documents need not be parsed again. */
export async function renderChart(
  release: HelmRelease,
  context: RenderContext,
  previous?: Rendered,
): Promise<Rendered> {
  const { texts, signal, capabilities } = context;
  const valuesUris = release.values.flatMap((source) => uriOfValues(source) ?? []);
  const [files, ...valuesFiles] = await Promise.all([
    readChartFiles(release.folder, texts),
    ...valuesUris.map((uri) => texts.read(uri)),
  ]);
  const sources = new Map([
    ...(files?.texts ?? []),
    ...valuesFiles.flatMap((file) => (file ? [[file.uri, file] as const] : [])),
  ]);
  const dependsOn = (uri: string): boolean =>
    [release.folder, ...valuesUris].some((own) => `${own}/`.startsWith(`${uri}/`)) ||
    (uri.startsWith(`${release.folder}/`) && !/^\/(ci\/|values[-.].+\.ya?ml$)/.test(uri.slice(release.folder.length)));
  const unchecked = (...reasons: Unchecked[]): Rendered => notRendered({ sources, dependsOn, unchecked: reasons });
  // A library has no output of its own.
  if (!files || files.top.isLibrary) return unchecked();
  const missing = valuesUris.find((uri) => !sources.has(uri));
  if (missing)
    return unchecked({
      reason: `${texts.nameOf(missing)} cannot be read, so the release that names it is not rendered.`,
    });
  const foreign = valuesFiles.find(
    (file) =>
      file?.text.startsWith(GIT_CRYPT) === true ||
      file?.documents.some(({ document }) => document.templated || isEncrypted(document)),
  );
  if (foreign && foreign.uri !== release.declaredIn) {
    return unchecked({
      reason: `${foreign.file} is encrypted or is itself a template, so the chart is not rendered with it.`,
    });
  }

  const helm = new Helm(release, files, sources, capabilities);
  try {
    let answer = await helm.run(signal);
    // The schema cannot judge a value that is substituted later.
    if (refusesOnlyPlaceholders(helm, answer)) answer = await helm.run(signal, { skipsSchema: true });
    const complaints = answer.ok ? [] : readHelmComplaints(answer.stderr);
    const obstacle = complaints[0] && obstacleOf(complaints[0], files, texts.nameOf(release.folder));
    if (obstacle) return unchecked(obstacle);
    const { stdout } =
      complaints[0]?.type === 'output' ? await helm.run(signal, { debug: true, skipsSchema: true }) : answer;
    const documents = splitOutput(stdout, previous?.documents);
    return { ...resultOf(helm, answer, complaints, documents, context), output: stdout, sources, dependsOn };
  } catch (error) {
    if (error instanceof MissingProgram) {
      return unchecked({
        reason:
          'helm is not on PATH, so charts are checked as text only, and their values not at all. Install Helm (https://helm.sh/docs/intro/install/).',
      });
    }
    if (error instanceof NoAnswer)
      return unchecked({
        reason: `${error.message} The chart ${texts.nameOf(release.folder)} is checked as text only.`,
      });
    throw error;
  }
}

function resultOf(
  helm: Helm,
  answer: HelmAnswer,
  complaints: readonly HelmComplaint[],
  documents: readonly OutputDocument[],
  { texts }: RenderContext,
): Omit<Rendered, 'output' | 'sources' | 'dependsOn'> {
  const { files, remoteSchema } = helm;
  const documentOf = new Map<KubeObject['root'], OutputDocument>();
  // The files in crds/ are plain manifests, and are checked as such.
  const objects = documents
    .filter(({ template }) => templateAt(files, template))
    .flatMap((document) =>
      objectsPrinted(document, (root) => {
        documentOf.set(root, document);
        return new RenderedOrigin((path, on) => guessCause(helm, { document, root, path, on }));
      }),
    );

  return {
    outcome: answer.ok ? 'rendered' : 'failed',
    documents,
    objects,
    unchecked: remoteSchema
      ? [
          {
            reason: `${remoteSchema.file} refers to a schema elsewhere, which is not fetched, so the values are not checked against it. helm lint does that.`,
          },
        ]
      : [],
    covers(uri, line) {
      const pattern = patternOfLine(line);
      const printed = documents.filter(
        ({ template }) => isFragment(uri) || templateAt(files, template)?.file.uri === uri,
      );
      // A file that .helmignore names is not deployed at all.
      return (
        !files.texts.has(uri) ||
        printed.some(({ text }) => text.split('\n').some((one) => couldPrint(pattern, one.trim())))
      );
    },
    async causesOf(sites, signal) {
      const real = sites.flatMap((site) => {
        const document = documentOf.get(site.object.root);
        return document && !isHelmsOwnChoice(site, files)
          ? { site, ...site.problem, document, root: site.object.root }
          : [];
      });
      const found = await traceCauses(helm, real, { texts, signal });
      const causes = new Map(real.map(({ site }, index) => [site, found[index]]));
      return sites.map((site) => withDoubt(causes.get(site), site, helm));
    },
    async ownProblems(signal) {
      const failure = new HelmFailure(helm, answer, documents, signal);
      const isUnreadable = complaints.some(({ type }) => type === 'values-file');
      const [failures, unused] = await Promise.all([
        Promise.all(complaints.map((complaint) => failure.problemOf(complaint))),
        isUnreadable ? [] : unusedValues(helm, answer.ok ? answer.stdout : undefined, { texts, signal }),
      ]);
      return [...failures, ...unused, ...misreadValues(helm, answer.stdout)];
    },
  };
}

function withDoubt(cause: Cause | undefined, { problem }: Site, { release, values }: Helm): Cause | undefined {
  if (!cause || release.certainty === 'named') return cause;
  // `helm upgrade` keeps a release's values when it is given none.
  if (problem.code === 'immutable-field' && problem.facts?.release && cause.template && isError(problem)) {
    return {
      ...cause,
      edit: undefined,
      doubt: 'The release may have its own value for this. Give its values with -f.',
    };
  }
  // A default that is left empty is one way in which a chart asks for a value.
  if (!values.hasEmptyDefaultAt(cause.location)) return cause;
  return { ...cause, doubt: 'The value is empty. If it is given when the chart is installed, check with -f or --set.' };
}

/** What keeps Helm from judging the chart, and is no fault of the chart. */
function obstacleOf(complaint: HelmComplaint, { top }: ChartFiles, name: string): Unchecked | undefined {
  if (complaint.type === 'program')
    return {
      reason: `helm could not be used on ${name}, which is checked as text only: ${maskSecrets(complaint.words)}`,
    };
  if (complaint.type !== 'dependencies') return undefined;
  const index = top.dependencies.findIndex((dependency) => stringAt(dependency, 'name') === complaint.names[0]);
  return {
    reason: `The chart ${name} lacks ${allOf(complaint.names)} in charts/, so it is checked as text only. Run: helm dependency build ${shellWord(name)}`,
    location: top.description.origins[0]?.locate(['dependencies', index, 'name']),
  };
}

function refusesOnlyPlaceholders({ values }: Helm, { ok, stderr }: HelmAnswer): boolean {
  const isOnPlaceholder = (complaint: HelmComplaint): boolean =>
    complaint.type === 'schema' &&
    !complaint.key &&
    values.settings.some(
      ({ node, path }) => node.type === 'unknown' && `.${path.join('.')}`.endsWith(`.${complaint.path.join('.')}`),
    );
  return !ok && readHelmComplaints(stderr).every(isOnPlaceholder);
}

/**
 * `helm template` tells a chart that every version which Helm was built with is served, even those that Kubernetes has
 * removed. `helm install` asks the cluster, so there the chart would take its other branch.
 */
function isHelmsOwnChoice({ object: { apiVersion }, problem }: Site, { texts }: ChartFiles): boolean {
  const asksForIt = (text: string): boolean => text.includes(`APIVersions.Has "${apiVersion}"`);
  return (
    problem.code === 'kind-not-served' &&
    isBuiltInGroup(splitApiVersion(apiVersion).group) &&
    [...texts.values()].some(({ text }) => asksForIt(text))
  );
}
