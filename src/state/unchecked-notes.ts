import type { Finding } from '../model/finding';
import { idOf } from '../model/id';
import { baseNameOf } from '../sources/files/uris';
import { KUSTOMIZATION_FILES } from '../sources/kustomize/kustomization';
import { CHART_FILE } from '../sources/helm/charts';
import { type Rendering, type Unchecked, uriOfValues } from '../sources/render/rendering';
import type { Range } from '../yaml/text';

export const FIRST_CHARACTER: Range = { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } };

/** Whether the file says what is rendered: a chart's or an overlay's own file, a HelmRelease or an Application. */
export function declaresRendering(uri: string, renderings: readonly Rendering[]): boolean {
  const isNamed = [CHART_FILE, ...KUSTOMIZATION_FILES].includes(baseNameOf(uri));
  return renderings.some(({ declaredIn }) => isNamed || declaredIn === uri);
}

/** Whether nothing but a rendering can find much in the file. A template or a base is still checked as text. */
export function needsRendering(uri: string, renderings: readonly Rendering[]): boolean {
  const holdsValues = (rendering: Rendering): boolean =>
    rendering.renderer === 'helm' &&
    (rendering.values.some((source) => uriOfValues(source) === uri) ||
      (baseNameOf(uri).includes('values') && !uri.slice(rendering.folder.length).includes('/templates/')));
  return declaresRendering(uri, renderings) || renderings.some(holdsValues);
}

/**
 * Says in the file itself that it was not rendered, so that a file without squiggles does not pass for a sound one.
 * Unless it `hearsAll`, it gets only the reasons that lie in it.
 */
export function uncheckedNotes(uri: string, unchecked: readonly Unchecked[], hearsAll: boolean): Finding[] {
  const own = unchecked.filter(({ location }) => hearsAll || location?.uri === uri);
  return [...new Map(own.map((one) => [one.reason, one])).values()].map(({ reason, location }) => ({
    id: idOf(reason),
    code: 'render-failed',
    severity: 'info',
    message: reason,
    range: location?.uri === uri ? location.range : FIRST_CHARACTER,
  }));
}
