import { checkKustomization } from '../../diagnostics/renderings/kustomization';
import type { KubeObject } from '../../model/object';
import type { Problem } from '../../model/rule';
import { referencesIn } from './references';

/** What is wrong with a kustomization file itself. `missing` are the paths, as it writes them, that lead nowhere. */
export function kustomizationProblems(object: KubeObject, missing: readonly string[]): Problem[] {
  const absent = referencesIn(object.root).filter(({ text }) => missing.includes(text));
  return [
    ...checkKustomization(object),
    ...absent.map(({ path, text }): Problem => ({
      code: 'render-failed',
      severity: 'error',
      message: `kustomize cannot build this: there is no ${text}. Paths start at this file's folder.`,
      path,
    })),
  ];
}
