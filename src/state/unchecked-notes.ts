import type { CheckedFile } from '../jobs/check/check-job';
import type { Finding } from '../model/finding';
import { idOf } from '../model/id';
import { baseNameOf } from '../sources/files/uris';

/** Files in which nothing but a rendering can find much. A template or a base is still checked as text. */
const NEEDS_RENDERING = /values|^Chart\.yaml$|^kustomization/i;

/** Says in the file itself that it was not rendered, so that no squiggle does not pass for no fault. */
export function uncheckedNotes(uri: string, { unchecked }: CheckedFile): Finding[] {
  const own = unchecked.filter(({ location }) => location?.uri === uri || NEEDS_RENDERING.test(baseNameOf(uri)));
  return [...new Map(own.map((one) => [one.reason, one])).values()].map(({ reason, location }) => ({
    id: idOf(reason),
    code: 'render-failed',
    severity: 'info',
    message: reason,
    range:
      location?.uri === uri ? location.range : { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } },
  }));
}
