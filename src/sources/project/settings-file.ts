import { existsSync } from 'node:fs';
import { checkSettings } from '../../diagnostics/project/check-settings';
import { duplicateKeys, syntaxProblems, type TextProblem } from '../../diagnostics/manifests/syntax';
import type { Finding } from '../../model/finding';
import { idOf } from '../../model/id';
import { withRoot } from '../../model/object';
import { findingOf } from '../../model/findings/placing';
import { isAbsent } from '../../yaml/tree';
import { pathOf } from '../files/disk-files';
import { baseNameOf, foldersAbove, resolveIn } from '../files/uris';
import type { PlacedDocument } from '../plain/placed-document';
import { TextOrigin } from '../plain/text-origin';

export const SETTINGS_FILE = '.kube-triage.yaml';

export function isSettingsFile(uri: string): boolean {
  return baseNameOf(uri) === SETTINGS_FILE;
}

/** What is wrong with one document of a settings file. */
export function settingsFindings(placed: PlacedDocument): Finding[] {
  const { document, source } = placed;
  const { root } = document;
  const asError = ({ span, code, message }: Omit<TextProblem, 'severity'>): Finding => ({
    ...{ id: idOf(code, message), code, message, severity: 'error' },
    range: placed.locationOf(span).range,
  });
  if (document.errors.length > 0) return syntaxProblems(document).map(asError);
  if (!root || isAbsent(root)) return [];
  if (root.type !== 'map') {
    return [asError({ code: 'wrong-type', message: 'The settings must be a map of keys.', span: root.span })];
  }
  const [folder = ''] = foldersAbove(source.uri);
  const object = withRoot({ partial: false, templated: false, origin: new TextOrigin(placed, root) }, root);
  const problems = checkSettings(object, (path) => existsSync(pathOf(resolveIn(folder, path))));
  return [
    ...problems.map((problem) => ({ ...findingOf(object, problem), object: undefined })),
    ...duplicateKeys(document).map(asError),
  ];
}
