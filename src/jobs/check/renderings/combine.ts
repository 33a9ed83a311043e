// A file's findings from its text, and from the renderings that it takes part in. The text yields to a rendering.
import { byPosition, type Finding } from '../../../model/finding';
import { isError } from '../../../model/rule';
import { baseNameOf } from '../../../sources/files/uris';
import { KUSTOMIZATION_FILES } from '../../../sources/kustomize/kustomization';
import type { SourceFile } from '../../../sources/plain/documents';
import { isSettingsFile } from '../../../sources/project/settings-file';
import type { Unchecked } from '../../../sources/render/rendering';
import { Lines, type Range } from '../../../yaml/text';
import type { Judged } from './judge';
import { merge, type Occurrence, occurrencesIn } from './merge';

/** Faults of the text itself, which the rules cannot see in the output. */
const OF_THE_TEXT: readonly Finding['code'][] = ['duplicate-key', 'limit-exceeded'];

export function combine(
  source: SourceFile,
  fromText: readonly Finding[],
  results: readonly Judged[],
  nameOf: (uri: string) => string,
): Finding[] {
  const { uri, text } = source;
  const here = occurrencesIn(results).filter(({ finding }) => finding.location.uri === uri);
  const rendered = merge(
    here.flatMap((occurrence) => movedInto(text, occurrence) ?? []),
    results,
    nameOf,
  );
  const lines = new Lines(fromText.length > 0 ? text : '');
  const twins = new Map<Finding, Finding>();
  const lasting = fromText.flatMap((finding) => {
    const twin = rendered.find((other) => !twins.has(other) && isSame(finding, other));
    if (twin) twins.set(twin, finding);
    return twin ? [] : (yielded(finding, uri, lines.textOf(finding.range?.start.line ?? 0), results) ?? []);
  });
  const placed = rendered.map((finding): Finding => {
    const twin = twins.get(finding);
    // The text's own fix has been tried on the text, and its id holds whether or not there is a renderer.
    return twin ? { ...finding, id: twin.id, fixes: twin.fixes?.length ? twin.fixes : finding.fixes } : finding;
  });
  return [...lasting, ...placed].sort(byPosition);
}

/** Whether to check the file is to check the whole rendering, and so to hear of its findings in other files too. */
export function standsFor(uri: string, { rendering: { renderer, folder, declaredIn } }: Judged): boolean {
  const isTop = KUSTOMIZATION_FILES.some((name) => uri === `${folder}/${name}`);
  return renderer === 'helm' || declaredIn === uri || isTop;
}

/** What was not checked of the file. */
export function uncheckedIn(uri: string, results: readonly Judged[], nameOf: (uri: string) => string): Unchecked[] {
  const [first] = results;
  const reasons = results.flatMap(({ rendered }) => rendered.unchecked);
  const isOwnValues =
    first !== undefined &&
    /^\/(?!charts\/|templates\/|Chart\.yaml).*\.ya?ml$/.test(uri.slice(first.rendering.folder.length));
  if (
    first?.rendering.renderer === 'helm' &&
    first.rendering.certainty === 'guessed' &&
    isOwnValues &&
    !results.some(({ rendered }) => rendered.sources.has(uri))
  ) {
    reasons.push({
      reason: `No rendering uses ${nameOf(uri)}. Name it with -f or in .kube-triage.yaml, or keep it as values-NAME.yaml in the chart's folder.`,
    });
  }
  return reasons;
}

function isSame(fromText: Finding, rendered: Finding): boolean {
  const [a, b] = [fromText.range?.start, rendered.range?.start];
  if (!a || a.line !== b?.line) return false;
  if (rendered.code === 'render-failed' && isError(rendered) && a.character === b.character) return true;
  return fromText.code === rendered.code && fromText.facts?.field === rendered.facts?.field;
}

/** What is left of a finding in the text that no rendering has. */
function yielded(finding: Finding, uri: string, line: string, results: readonly Judged[]): Finding | undefined {
  const built = results.filter(({ rendered }) => rendered.outcome === 'rendered');
  const [first] = built;
  const isOwn = KUSTOMIZATION_FILES.includes(baseNameOf(uri)) && !isError(finding);
  // A HelmRelease or an Application is a manifest in its own right.
  const isManifest = results.every(({ rendering }) => rendering.declaredIn === uri);
  if (!first || isOwn || isManifest || isSettingsFile(uri) || OF_THE_TEXT.includes(finding.code)) return finding;
  const judges = built.filter(({ rendering }) => rendering.declaredIn !== uri);
  // A line that was typed since is judged by its text until the next rendering.
  const hasSeenLine = ({ rendered }: Judged): boolean => rendered.sources.get(uri)?.text.includes(line) ?? true;
  if (!judges.some(hasSeenLine)) return finding;
  if (judges.some(({ rendered }) => rendered.covers(uri, line))) return undefined;
  const inChart = judges.every(({ rendering }) => rendering.renderer === 'helm');
  if (!inChart && finding.code !== 'unknown-field') return undefined;
  // Charts ship with a ServiceMonitor or an HTTPRoute switched off, for the very reason that its CRD may be missing.
  if (finding.facts?.missing === 'CustomResourceDefinition') return undefined;
  const why = inChart ? 'None of the values that were tried render this line.' : 'It does not reach the built object.';
  return isError(finding) ? { ...finding, severity: 'warning', message: `${finding.message} ${why}` } : finding;
}

/** While the file is being rendered again, an old finding moves with its line, and goes if that line has changed. */
function movedInto(text: string, { finding, judged }: Occurrence): Occurrence | undefined {
  const { location } = finding;
  const old = judged.rendered.sources.get(location.uri)?.text ?? text;
  if (old === text) return { finding, judged };
  const [before, after] = [old.split('\n'), text.split('\n')];
  const { start, end } = location.range;
  const staysAt = (shift: number, from: number, to: number): boolean =>
    before.slice(from, to).every((line, index) => line === after[from + index + shift]);
  const grown = after.length - before.length;
  const shift = staysAt(0, grown === 0 ? start.line : 0, end.line + 1)
    ? 0
    : staysAt(grown, start.line, before.length)
      ? grown
      : undefined;
  if (shift === undefined) return undefined;
  const range: Range = { start: { ...start, line: start.line + shift }, end: { ...end, line: end.line + shift } };
  return { judged, finding: { ...finding, range, location: { ...location, range }, fixes: undefined } };
}
