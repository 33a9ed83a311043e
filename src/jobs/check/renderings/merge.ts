// One cause is one finding, however many objects and renderings it spoils.
import { plural } from '../../../diagnostics/text/plural';
import { worstFirst } from '../../../model/finding';
import { groupBy } from '../../../model/group-by';
import { isError } from '../../../model/rule';
import { nameOfRendering, type Rendering, uriOfValues } from '../../../sources/render/rendering';
import type { Judged, PlacedFinding } from './judge';

/** A finding, and the rendering that has it. */
export interface Occurrence {
  readonly finding: PlacedFinding;
  readonly judged: Judged;
}

export function occurrencesIn(results: readonly Judged[]): Occurrence[] {
  return results.flatMap((judged) =>
    [...judged.ownFindings, ...judged.findings].map((finding) => ({ finding, judged })),
  );
}

/** `results` are all the renderings that were tried, with or without these occurrences. */
export function merge(
  occurrences: readonly Occurrence[],
  results: readonly Judged[],
  nameOf: (uri: string) => string,
): PlacedFinding[] {
  return [...groupBy(occurrences, ({ finding }) => [placeOf(finding)]).values()].flatMap((all) => {
    const weighed = all
      .map((one) => weigh(one, all, results))
      .sort((a, b) => worstFirst(a.finding, b.finding) || preference(a) - preference(b));
    const [first] = weighed;
    if (!first || !isUnusedInAll(first.finding, all, results)) return [];
    const { finding, judged } = first;
    const objects = new Set(
      all.flatMap(({ finding: { object } }) => (object ? [object.kind, object.name].filter(Boolean).join(' ') : [])),
    );
    const [own] = finding.object ? [[finding.object.kind, finding.object.name].filter(Boolean).join(' ')] : [];
    const others = objects.size > 1 ? ` and ${plural(objects.size - 1, 'more object')}` : '';
    const how = describe(judged.rendering, finding.location.uri, nameOf);
    const suffix = own
      ? ` In ${own}${others}${how && `, ${how}`}.`
      : how && finding.code === 'render-failed'
        ? ` It was ${how}.`
        : '';
    return { ...finding, message: finding.message + suffix, rendering: nameOfRendering(judged.rendering) };
  });
}

/**
 * Several missing fields share their parent's place, and refusals that name no field share the kind's. Whatever else
 * stands on one value has one cause.
 */
function placeOf(finding: PlacedFinding): string {
  const { location, code, facts, id } = finding;
  const { uri, range } = location;
  const isApart = ['missing-field', 'finalizers-rule-missing', 'rule-matches-nothing'].includes(code);
  return JSON.stringify([
    uri,
    range.start,
    isApart && [code, facts?.field, facts?.resource],
    code === 'render-failed' && range.start.line === 0 && id,
    code === 'rejected-by-server' && reasonOf(finding),
  ]);
}

/** The server's first sentence, less the object's name. Later sentences may be about one rendering. */
function reasonOf({ message, object }: PlacedFinding): string {
  const [sentence = ''] = message.split(/\.(?: [A-Z]|$)/, 1);
  return sentence.replace(/[\w-]+(?:[.:][\w-]+)*/g, (word) => (word === object?.name ? '' : word));
}

/** What the API server would say is more telling than that Helm could not parse it. */
function preference({ finding }: Occurrence): number {
  return Number(finding.code === 'render-failed');
}

/** An error only where the deployment is sure to have it. */
function weigh(occurrence: Occurrence, all: readonly Occurrence[], results: readonly Judged[]): Occurrence {
  const { finding, judged } = occurrence;
  const { rendering } = judged;
  if (!isError(finding) || rendering.renderer !== 'helm') return occurrence;
  const doubted = (why: string): Occurrence => ({
    judged,
    finding: { ...finding, severity: 'warning', message: `${finding.message} ${why}` },
  });
  if (rendering.hasUnreadPatch) return doubted('An overlay changes the release further, which may mend this.');
  if (
    rendering.certainty === 'incomplete' &&
    !rendering.values.some((source) => uriOfValues(source) === finding.location.uri)
  ) {
    return doubted('The release has more values than its file shows, which may mend this.');
  }
  if (rendering.certainty !== 'guessed' || rendering.values.length > 0) return occurrence;
  const others = results.filter((other) => other !== judged && other.rendering.folder === rendering.folder);
  const mends = (other: Judged): boolean =>
    other.rendered.outcome === 'rendered' && !all.some((one) => one.judged === other);
  return others.length > 0 && others.every(mends)
    ? doubted('Only the defaults alone have this: every values file mends it.')
    : occurrence;
}

/** A values file or a component may serve several renderings, and what one of them uses is not unused. */
function isUnusedInAll(
  { code, location }: PlacedFinding,
  all: readonly Occurrence[],
  results: readonly Judged[],
): boolean {
  if (code !== 'value-unused' && code !== 'patch-unused') return true;
  return results.every(
    (judged) => !judged.rendered.sources.has(location.uri) || all.some((one) => one.judged === judged),
  );
}

/** Empty where it goes without saying. */
function describe(rendering: Rendering, uri: string, nameOf: (uri: string) => string): string {
  if (rendering.renderer === 'kustomize')
    return uri.startsWith(`${rendering.folder}/`) ? '' : `built by ${nameOf(rendering.folder)}`;
  const files = [...new Set(rendering.values.map((source) => uriOfValues(source)))].filter((file) => file !== uri);
  return files.length > 0 ? `rendered with ${files.map((file) => (file ? nameOf(file) : '--set')).join(', ')}` : '';
}
