import type { Change } from '../../../model/change';
import type { FileEdit, Location } from '../../../model/origin';
import { scalarText } from '../../../yaml/edit/render';
import { codeOf, scanActions } from '../../../yaml/template/actions';
import { nodeAt, stringAt } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';
import type { Cause } from '../../render/cause';
import type { SourceText } from '../../render/source-texts';
import { type Chart, type ChartFiles, rootOf } from '../chart/chart';
import { type OutlineNode, PRINTED } from '../chart/outline';
import { startsWith, type ValuePath } from '../chart/values';
import { type Lead, readsAt } from './lead';

/** The template line that prints the place. `value` is the one that supplied it, if that is known. */
export function templateCause(lead: Lead, files: ChartFiles, value?: ValuePath): Cause {
  const { path, template, chart, document } = lead;
  if (!template || template.from === 'packaged') {
    return { location: dependencyLocation(files, chart), note: `It is printed by ${document.template}.` };
  }
  const lines = lead.lines.filter(({ node }) => node.file.from !== 'packaged');
  const readsValue = (read: ValuePath): boolean => value !== undefined && read.length > 0 && startsWith(value, read);
  const line = lines.find(({ node }) => readsAt(node, chart, true).some(readsValue)) ?? lines[0];
  if (!line) return { location: firstOutputOf(template) };

  const { file, key, keySpan, valueSpan } = line.node;
  const isExact = line === lead.line;
  const isOnValue = key === undefined || (isExact && lead.on !== 'key' && spellingOf(lead.node) !== undefined);
  const edit = ([change, ...others]: readonly Change[]): FileEdit[] | undefined =>
    change?.path.length === path.length && others.length === 0 ? editLine(line.node, change) : undefined;
  return {
    location: file.locationOf(isOnValue && line.node.value ? valueSpan : keySpan),
    edit: isExact ? edit : undefined,
  };
}

/** Where the top chart asks for the subchart, else where it names itself. */
export function dependencyLocation({ top }: ChartFiles, { mount: [alias] }: Chart): Location {
  const listed = nodeAt(rootOf(top.description), 'dependencies');
  const index = top.dependencies.findIndex((one) => (stringAt(one, 'alias') ?? stringAt(one, 'name')) === alias);
  const path = listed && index >= 0 ? ['dependencies', index, 'name'] : ['name'];
  return top.description.origins[0]?.locate(path) ?? top.description.locationOfLine(0);
}

function firstOutputOf(template: SourceText): Location {
  const action = scanActions(template.text).find(({ role }) => role === 'output');
  return template.locationOfLine(template.lines.positionAt(action?.start ?? 0).line);
}

function editLine({ file, key, keySpan, value, valueSpan }: OutlineNode, change: Change): FileEdit[] | undefined {
  const insert = (at: number, newText: string): FileEdit => ({ ...file.locationOf({ start: at, end: at }), newText });
  const plain = { mark: '"', always: false } as const;
  if (change.op === 'rename' && key !== undefined && !key.includes(PRINTED)) {
    return [{ ...file.locationOf(keySpan), newText: scalarText(change.key, plain) }];
  }
  const written = file.text.slice(valueSpan.start, valueSpan.end);
  const actions = scanActions(written);
  if (change.op === 'set' && actions.length === 0 && written && typeof change.value === 'string') {
    return [{ ...file.locationOf(valueSpan), newText: scalarText(change.value, plain) }];
  }
  if (change.op !== 'quote' || !value || actions.some(({ role }) => role !== 'output')) return undefined;
  const [only] = actions;
  if (only?.start !== 0 || only.end !== written.length)
    return [insert(valueSpan.start, '"'), insert(valueSpan.end, '"')];
  // `template` prints its text and passes nothing on, and `toYaml` prints more than the value.
  if (/^template\b|\b(toYaml|n?indent)\b/.test(codeOf(written, only))) return undefined;
  return [insert(valueSpan.start + written.replace(/\s*-?\}\}$/, '').length, ' | quote')];
}
