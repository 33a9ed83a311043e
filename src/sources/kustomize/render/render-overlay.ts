import { shellWord } from '../../../diagnostics/text/shell';
import type { KubeObject } from '../../../model/object';
import type { Part } from '../../../model/origin';
import type { Path } from '../../../yaml/tree';
import { type Cause, RenderedOrigin } from '../../render/cause';
import { objectsPrinted, splitOutput } from '../../render/output';
import { MissingProgram, NoAnswer } from '../../render/renderer';
import {
  type KustomizeBuild,
  notRendered,
  type RenderContext,
  type Rendered,
  type Site,
  type Unchecked,
} from '../../render/rendering';
import { KustomizeCauses } from './causes';
import { complaintIn, failureOf, faultsInFiles, ignoredFiles } from './failure';
import { type KustomizeAnswer, runKustomize } from './kustomize';
import { Overlay } from './overlay';
import { unusedEntries } from './unused-entries';

/** What kustomize says when it would have to run more than itself, and the flags that let it. */
const NEEDS_MORE: readonly (readonly [RegExp, string, string])[] = [
  [/must specify --enable-helm/, 'it inflates a Helm chart, which kustomize may fetch', '--enable-helm'],
  [
    /external plugins disabled|unable to find plugin root|failed to load (generator|transformer).*plugin/,
    'it runs a plugin',
    '--enable-alpha-plugins',
  ],
];

/** `previous` is an earlier result for the same build, whose unchanged documents need not be parsed again. */
export async function renderOverlay(
  build: KustomizeBuild,
  { texts, signal }: RenderContext,
  previous?: Rendered,
): Promise<Rendered> {
  const { folder } = build;
  const overlay = await Overlay.read(build, texts);
  const { sources, named, layers } = overlay;
  const dependsOn = (uri: string): boolean => named.has(uri) || [...named].some((own) => own.startsWith(`${uri}/`));
  const unchecked = (...reasons: Unchecked[]): Rendered => notRendered({ sources, dependsOn, unchecked: reasons });
  const name = texts.nameOf(folder);
  const top = layers.at(-1);
  const topLine = top?.origin?.locate([]) ?? top?.file?.locationOfLine(0);
  if (!topLine) return unchecked();
  if (!layers.some(({ file, folder: own }) => file && own === folder)) {
    return unchecked({
      reason:
        `${name} has no kustomization.yaml, so its files are checked without what Flux adds to them. ` +
        'Run in that folder: kustomize create --autodetect --recursive',
      location: topLine,
    });
  }
  const obstacle = unreachableIn(overlay, name);
  if (obstacle) return unchecked(obstacle);
  // What a kustomization with a syntax error names is not known, and may be remote.
  if (layers.some(({ file }) => file?.documents.some(({ document }) => document.errors.length > 0))) {
    return { ...unchecked(), outcome: 'failed', ownProblems: () => Promise.resolve(faultsInFiles(overlay)) };
  }

  let answer: KustomizeAnswer;
  try {
    answer = await runKustomize(folder, overlay, signal);
  } catch (error) {
    if (error instanceof MissingProgram) {
      return unchecked({
        reason:
          'Neither kustomize nor kubectl is on PATH, so overlays are checked as text only. Install either (https://kubernetes.io/docs/tasks/tools/).',
      });
    }
    if (error instanceof NoAnswer) return unchecked({ reason: `${error.message} ${name} is checked as text only.` });
    throw error;
  }
  const { ok, stdout: output, stderr } = answer;
  const refusal = ok ? undefined : refusalIn(stderr, name);
  if (refusal) return unchecked({ reason: refusal });
  const [ignored] = overlay.ignored;
  // The build had an empty file in its place, which may be why it failed.
  if (!ok && ignored) {
    return unchecked({
      reason:
        `The kustomization ${name} cannot be built here, where ${ignored.text} is missing, ` +
        'so it is checked as text only. Add that file, which git ignores.',
      location: ignored.location,
    });
  }

  const causes = new KustomizeCauses(overlay);
  const causeOf = (object: KubeObject, path: Path, on?: Part): Cause =>
    causes.causeOf(object, path, on) ?? { location: topLine };
  const documents = splitOutput(output, previous?.documents);
  const objects = documents.flatMap((document) =>
    objectsPrinted(document, (_, object) => new RenderedOrigin((path, on) => causeOf(object(), path, on))),
  );
  // Flux, or an overlay in another repository, may set the namespace that no kustomization here does.
  const isLeftOpen = ({ problem }: Site): boolean =>
    problem.code === 'missing-field' &&
    problem.facts?.field === 'namespace' &&
    layers.every(({ namespace }) => !namespace);
  return {
    ...{ outcome: ok ? 'rendered' : 'failed', output, documents, objects, sources, unchecked: [], dependsOn },
    // kustomize drops an item of a patch whose merge key is misspelt, without a word.
    covers: (uri) => !layers.some(({ patches }) => patches.some((patch) => patch.uri === uri)),
    causesOf: (sites) =>
      Promise.resolve(
        sites.map((site) => (isLeftOpen(site) ? undefined : causeOf(site.object, site.problem.path, site.problem.on))),
      ),
    ownProblems: async (later) =>
      ok
        ? [
            ...ignoredFiles(overlay),
            ...(await unusedEntries({ folder, overlay, output }, () => causes.originals, later)),
          ]
        : failureOf(overlay, answer),
  };
}

function unreachableIn({ unreachable }: Overlay, name: string): Unchecked | undefined {
  if (!unreachable) return undefined;
  const { why, location } = unreachable;
  const cause = why === 'remote' ? 'includes something remote, which is not fetched' : 'has a placeholder in a path';
  const mend = why === 'remote' ? ` Run: kustomize build ${shellWord(name)} | kube-triage check -` : '';
  return { reason: `The kustomization ${name} ${cause}, so it is checked as text only.${mend}`, location };
}

/** Why kustomize did not judge the files, if that is no fault of theirs. */
function refusalIn(stderr: string, name: string): string | undefined {
  const complaint = complaintIn(stderr);
  if (!/^error: /im.test(stderr) || /^unknown (flag|command)/.test(complaint)) {
    return `kustomize could not be used on ${name}, which is checked as text only: ${complaint.split('\n', 1).join('')}`;
  }
  const [, why, flag] = NEEDS_MORE.find(([pattern]) => pattern.test(complaint)) ?? [];
  return (
    why &&
    `The kustomization ${name} is checked as text only, since ${why}. Run: kustomize build ${flag ?? ''} ${shellWord(name)} | kube-triage check -`
  );
}
