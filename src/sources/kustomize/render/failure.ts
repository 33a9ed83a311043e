import { duplicateKeys, syntaxProblems } from '../../../diagnostics/manifests/syntax';
import type { Location } from '../../../model/origin';
import { isError } from '../../../model/rule';
import { type Path, stringAt, type YamlNode } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';
import { DEFINITION_KIND } from '../../plain/definitions';
import { objectsOf } from '../../plain/objects';
import type { TextOrigin } from '../../plain/text-origin';
import { withoutSecrets } from '../../render/complaint';
import type { SourceProblem } from '../../render/rendering';
import { kustomizationProblems } from '../kustomization-problems';
import type { KustomizeAnswer } from './kustomize';
import type { Layer, Overlay } from './overlay';

/** kustomize's own words for its commonest complaints, and ours. */
const WORDINGS: readonly (readonly [RegExp, string])[] = [
  [
    /no matches for Id (\w+)\.[^/]*\/(\S+?)\.(?:\[noNs\]|[^.\s;]+)(?:;|$)/,
    'this patch is for $1 $2, which is not among the resources',
  ],
  [/resource with name (\S+) does not match a config/, 'there is no workload named $1 whose replicas could be set'],
  [
    /Kind:"(\w+)".*Name:"(.*?)".* does not exist; cannot merge or replace/,
    'there is no $1 $2 below this kustomization to merge into or replace',
  ],
  [/already registered id: (\w+)\.[^/]*\/(\S+)\.\S+/, '$1 $2 is included twice'],
  [
    /(\w+) operation does not apply: doc is missing (?:path|key): "?([^":]+)/,
    'the patch cannot $1 $2, which the object does not have',
  ],
  [/unable to parse SM or JSON patch/, 'this patch is neither a strategic merge patch nor a list of JSON operations'],
  [/var '\{(\S+) .*' cannot be mapped/, 'the var $1 refers to an object that is not among the resources'],
  [
    /nothing selected by (\S+?)\.[^/]*\/([^:]+?)\.[^.:]+:/,
    'the source of this replacement, $1 $2, is not among the resources',
  ],
  [/not a valid directory: evalsymlink failure on '(?:[^']*[\\/])?([^']*)'/, 'there is no folder $1'],
  [/unable to find one of 'kustomization\.yaml'.* in directory '(.*?)'/, 'the folder $1 has no kustomization.yaml'],
];

/** Faults that stop kustomize, and that the files show by themselves. */
export function faultsInFiles({ layers }: Overlay): SourceProblem[] {
  return layers.flatMap(({ file, missing }) =>
    (file?.documents ?? []).flatMap((placed): SourceProblem[] => {
      const syntax = syntaxProblems(placed.document).map(({ span, ...problem }) => ({
        ...problem,
        location: placed.locationOf(span),
        subject: 'syntax',
      }));
      if (syntax.length > 0) return syntax;
      return objectsOf(placed).flatMap((object) =>
        kustomizationProblems(object, missing)
          .filter(isError)
          .map(({ code, severity, message, path, on }) => ({
            code,
            severity,
            message,
            location: object.origin.locate(path, on),
            subject: path,
          })),
      );
    }),
  );
}

/** The generators' files that are missing here, and likely not where the overlay is deployed. */
export function ignoredFiles({ ignored }: Overlay): SourceProblem[] {
  return ignored.flatMap(({ text, location }): SourceProblem | [] => {
    const message = `There is no ${text}, which git ignores. kustomize needs it, and it is taken here to be empty.`;
    return location ? { code: 'render-failed', severity: 'warning', message, location, subject: text } : [];
  });
}

/** Puts kustomize's complaint on the line that causes it. */
export function failureOf(overlay: Overlay, answer: KustomizeAnswer): SourceProblem[] {
  const complaint = complaintIn(answer.stderr);
  const known = [...faultsInFiles(overlay), ...faultsInResources(overlay, complaint)];
  if (known.length > 0) return known;

  // The complaint names each folder on the way in, so the last is where it failed.
  const depthOf = ({ folder }: Layer): number => complaint.lastIndexOf(` path '${answer.pathOf(folder)}'`);
  const layer = overlay.layers.reduce((inner, next) => (depthOf(next) >= depthOf(inner) ? next : inner));
  // It also repeats the settings of the step that failed, between backticks.
  const [, settings = '', cause = ''] =
    /^(?:[^]*(?:of|for) path '[^']*': )?(?:[^`]*`([^]*)`: )?([^]*)$/.exec(complaint) ?? [];
  // kustomize names a missing component by its whole path, and not as it is written.
  const component = layer.references.find(
    ({ role, uri, text }) =>
      role === 'component' && uri && layer.missing.includes(text) && cause.includes(answer.pathOf(uri)),
  );
  const location =
    (component && layer.origin?.locate(component.path)) ??
    namedIn(cause, layer, overlay) ??
    namedIn(settings, layer, overlay) ??
    layer.origin?.locate([]) ??
    layer.file?.locationOfLine(0);
  const words = plainWords(
    cause
      .replaceAll(`${answer.pathOf(layer.folder)}/`, '')
      .replaceAll(answer.pathOf('file:///').replace(/[\\/]$/, ''), ''),
  );
  const all = [...overlay.sources.values()].flatMap(({ origins }) => origins.map(({ root }) => root));
  // A CRD speaks of secrets, and holds none.
  const roots = all.filter((root) => stringAt(root, 'kind') !== DEFINITION_KIND);
  const message = `kustomize cannot build this: ${withoutSecrets(words, roots).replace(/\.$/, '')}.`;
  return location ? [{ code: 'render-failed', severity: 'error', message, location, subject: message }] : [];
}

export function complaintIn(stderr: string): string {
  return (/^error: ([^]*)/im.exec(stderr)?.[1] ?? stderr.replace(/^# Warning.*/gm, '')).trim();
}

function plainWords(cause: string): string {
  const text = cause.replace(/\s+/g, ' ').replace(/^(accumulating \w+: )+/, '');
  for (const [pattern, words] of WORDINGS) {
    const found = pattern.exec(text);
    if (found) return found[0].replace(pattern, words);
  }
  // Go's dumps of an object or a patch say nothing to a user, and may hold a Secret.
  return text.replace(/&\{0x.*?\}|map\[.*\]|\[patch: .*\]|\{.*\}/g, '…').slice(0, 400);
}

/** Unlike kubectl, kustomize refuses two equal keys. */
function faultsInResources(overlay: Overlay, complaint: string): SourceProblem[] {
  const [, key] = /mapping key "(.*?)" already defined/.exec(complaint) ?? [];
  if (key === undefined && !/yaml: line \d+|MalformedYAML/.test(complaint)) return [];
  const patches = overlay.layers.flatMap((layer) =>
    layer.patches.flatMap(({ uri }) => overlay.sources.get(uri ?? '') ?? []),
  );
  const documents = [...new Set([...overlay.resources.map(({ file }) => file), ...patches])].flatMap(
    (file) => file.documents,
  );
  return documents.flatMap((placed) => {
    const duplicates = key === undefined ? [] : duplicateKeys(placed.document);
    const refused = duplicates.map((problem) => ({
      ...problem,
      message: `${problem.message} kustomize refuses a duplicate key.`,
    }));
    return [...syntaxProblems(placed.document), ...refused].map(({ span, code, message }): SourceProblem => ({
      ...{ code, severity: 'error', message },
      location: placed.locationOf(span),
      subject: message,
    }));
  });
}

/** Of what the kustomization and its patches write, the longest text that the complaint repeats. */
function namedIn(complaint: string, layer: Layer, overlay: Overlay): Location | undefined {
  const patches = layer.patches.flatMap((patch) => overlay.originsOf(layer, patch));
  const places = [
    ...patches.flatMap((origin) =>
      scalarsIn(origin).filter(({ path }) => path.at(-1) === 'path' || (path[0] === 'metadata' && path[1] === 'name')),
    ),
    ...(layer.origin ? scalarsIn(layer.origin) : []),
  ];
  const words = ` ${complaint.replace(/\.\[no\w+\]/g, '')} `;
  const isNamed = (text: string): boolean => {
    for (let at = words.indexOf(text); at >= 0; at = words.indexOf(text, at + 1)) {
      if (!/[\w-]/.test(words.charAt(at - 1) + words.charAt(at + text.length))) return true;
    }
    return false;
  };
  // A complaint repeats all of a selector, and what no resource has is the part that is wrong.
  const isKnown = (text: string): boolean => overlay.resources.some(({ file }) => file.text.includes(text));
  const weight = ({ text, path }: (typeof places)[number]): number => {
    if (['behavior', 'fieldPath', 'fieldpath'].some((key) => key === path.at(-1))) return 0;
    // Of a var, the complaint gives the name and little else.
    if (path[0] === 'vars' && path.length === 3) return 500;
    return text.length + (isKnown(text) || path[0] === 'kind' || path[0] === 'apiVersion' ? 0 : 1000);
  };
  const [best] = places.filter(({ text }) => text.length > 1 && isNamed(text)).sort((a, b) => weight(b) - weight(a));
  return best?.origin.locate(best.path);
}

function scalarsIn(
  origin: TextOrigin,
  node: YamlNode = origin.root,
  path: Path = [],
): { origin: TextOrigin; path: Path; text: string }[] {
  if (node.type === 'map') return node.entries.flatMap(({ key, value }) => scalarsIn(origin, value, [...path, key]));
  if (node.type === 'list') return node.items.flatMap((item, index) => scalarsIn(origin, item, [...path, index]));
  // A literal's value may be a password, and a complaint names only its key.
  return [
    { origin, path, text: (path.at(-2) === 'literals' ? stringAt(node)?.split('=')[0] : spellingOf(node)) ?? '' },
  ];
}
