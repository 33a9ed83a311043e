// Values that Helm takes without complaint, and not as their author meant them.
import { duplicateKeys } from '../../../diagnostics/manifests/syntax';
import type { SourceProblem } from '../../render/rendering';
import { describeValuePath, locateSetting, type Setting } from '../chart/values';
import type { Helm } from './helm';

export function misreadValues(helm: Helm, output: string): SourceProblem[] {
  const tags = new Set(Array.from(output.matchAll(/^[ -]*image: .*:([\d.e+]+)["']?\s*$/gm), ([, tag = '']) => tag));
  return [...droppedValues(helm), ...helm.values.settings.flatMap((setting) => respeltTag(setting, tags) ?? [])];
}

/** Helm keeps the last of two equal keys, and does not merge two maps. */
function droppedValues({ release, files, sources }: Helm): SourceProblem[] {
  // Values that stand in a manifest are checked with its text.
  const overrides = release.values.flatMap((source) => ('file' in source ? sources.get(source.file) : undefined) ?? []);
  const documents = [files.top.defaults ?? [], overrides].flat().flatMap((file) => file.documents);
  return documents.flatMap((placed) =>
    duplicateKeys(placed.document)
      .filter(({ severity }) => severity === 'warning')
      .map(({ span, ...problem }, index) => ({
        ...problem,
        location: placed.locationOf(span),
        subject: [problem.message, index],
      })),
  );
}

/** Helm reads each number as a float, so it prints 1.10 as 1.1, and 20240101 as 2.0240101e+07. */
function respeltTag(setting: Setting, printedTags: ReadonlySet<string>): SourceProblem | undefined {
  const { node, path, layer } = setting;
  if (node.type !== 'scalar' || typeof node.value !== 'number' || !/(tag|version)$/i.test(String(path.at(-1))))
    return undefined;
  const { value, spelling = '' } = node;
  const printed = [...printedTags].find((tag) => Number(tag) === value);
  const location = locateSetting(setting);
  if (printed === undefined || printedTags.has(spelling) || !location || !layer.origin) return undefined;
  const edits = layer.origin.edit([{ op: 'quote', path: path.slice(layer.mount.length) }]);
  return {
    code: 'wrong-type',
    severity: 'warning',
    message: `${describeValuePath(path)} is read as a number, so the image gets the tag ${printed}. Quote the value.`,
    location,
    subject: path,
    fixes: edits && [{ title: 'Quote the value', edits }],
  };
}
