import { idOf, withUniqueIds } from '../../model/id';
import { nameOfRendering, type Rendering, uriOfValues } from '../../sources/render/rendering';
import type { Judged } from '../check/renderings/judge';

export interface NamedRendering {
  /** Outlives edits to the files, such as a new release name. */
  readonly id: string;
  /** The chart's or the kustomization's folder. */
  readonly label: string;
  /** What tells it from the other renderings of that folder. */
  readonly description: string;
  readonly rendering: Rendering;
}

export function namedRenderings(renderings: readonly Rendering[], nameOf: (uri: string) => string): NamedRendering[] {
  return withUniqueIds(
    renderings.map((rendering) => {
      const { folder, declaredIn } = rendering;
      const files = rendering.renderer === 'helm' ? rendering.values.flatMap((one) => uriOfValues(one) ?? []) : [];
      const names = [...new Set(files)].filter((uri) => uri !== declaredIn).map(nameOf);
      const parts = [
        names.length > 0
          ? `with ${names.join(', ')}`
          : rendering.renderer === 'helm' && !declaredIn && 'with its defaults',
        declaredIn && `as ${nameOf(declaredIn)} deploys it`,
      ];
      const description = parts.filter(Boolean).join(', ');
      return { id: idOf(nameOfRendering(rendering)), label: nameOf(folder), description, rendering };
    }),
  );
}

/**
 * What the renderer printed, under a comment that says how it went. Most half-typed lines fail, so `lastOutput` stays
 * below the failure, and the reader keeps their place.
 */
export function outputAsYaml({ label, description }: NamedRendering, judged: Judged, lastOutput: string): string {
  const { rendering, rendered, ownFindings } = judged;
  const { renderer } = rendering;
  const name = [label, description].filter(Boolean).join(', ');
  const reasons = rendered.unchecked.map(({ reason }) => reason);
  if (rendered.outcome === 'unchecked') {
    return asComment([`Not rendered: ${name}.`, ...(reasons.length > 0 ? reasons : ['It has no output of its own.'])]);
  }
  if (rendered.outcome === 'rendered') {
    const empty = rendered.documents.length === 0 ? ['It has no objects.'] : [];
    return asComment([`Rendered by ${renderer}: ${name}.`, ...empty]) + rendered.output;
  }
  const failures = ownFindings
    .filter(({ code }) => code !== 'value-unused' && code !== 'patch-unused')
    .map(({ location: { file, range }, message }) => `${file}:${range.start.line + 1}: ${message}`);
  const hasOutput = rendered.documents.length > 0;
  const below = hasOutput
    ? [`Below is what ${renderer} still printed.`]
    : lastOutput
      ? ['Below is the last output, from before the failure.']
      : [];
  return (
    asComment([`${renderer} failed: ${name}.`, ...failures, ...below]) + (hasOutput ? rendered.output : lastOutput)
  );
}

export function asComment(paragraphs: readonly string[]): string {
  return paragraphs.flatMap((text) => text.split(/[\r\n]+/).map((line) => `# ${line}\n`)).join('');
}
