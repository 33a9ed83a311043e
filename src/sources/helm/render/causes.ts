import type { Change } from '../../../model/change';
import type { FileEdit, Location, Part } from '../../../model/origin';
import { codeOf, scanActions } from '../../../yaml/template/actions';
import { scalarText } from '../../../yaml/edit/render';
import { isAbsent, nodeAt, nodesAlong, type Path, stringAt, type YamlNode } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';
import { type Cause, editThrough } from '../../render/cause';
import type { OutputDocument } from '../../render/output';
import type { Site } from '../../render/rendering';
import type { SourceText } from '../../render/source-texts';
import { type Chart, type ChartFiles, rootOf, templateAt } from '../chart/chart';
import { type OutlineNode, PRINTED } from '../chart/outline';
import { valueReadsIn } from '../chart/value-reads';
import { describeValuePath, locateSetting, startsWith, type ValuePath } from '../chart/values';
import type { Helm } from './helm';
import {
  evidentSupplier,
  findSuppliers,
  type Printed,
  type Suspect,
  suspectsFor,
  textOf,
  wordPattern,
} from './suppliers';
import { linesAlong, linesOf, type TemplateLine } from './template-lines';

/** Fields that take any text, so that a template has to quote whatever it puts there. */
const FREE_TEXT = /(^|\.)(env\.\d+\.value|(annotations|data|stringData)\.[^]+|(args|command)\.\d+)$/;

/** A problem's place in the output, with the lines that print it. */
interface Lead extends Printed {
  readonly code: Site['problem']['code'] | undefined;
  readonly on: Part | undefined;
  readonly root: YamlNode;
  readonly chart: Chart;
  readonly template: SourceText | undefined;
  readonly lines: readonly TemplateLine[];
}

export interface OutputSite {
  readonly document: OutputDocument;
  /** The object's, which in a List is not the document's. */
  readonly root: YamlNode;
  readonly path: Path;
  readonly on?: Part;
  readonly code?: Site['problem']['code'];
}

/** Leads from a chart's output back to its values and templates. */
export class HelmCauses {
  private readonly lines = new Map<SourceText, OutlineNode[]>();

  constructor(private readonly helm: Helm) {}

  /** By the text alone. */
  guess(site: OutputSite): Cause {
    const lead = this.leadOf(site);
    return this.causeOf(lead, evidentSupplier(suspectsFor(lead, this.helm.values.settings)));
  }

  /** Undefined where the cause is a placeholder, which stands for a value that is not known. */
  async trace(sites: readonly OutputSite[], signal: AbortSignal): Promise<(Cause | undefined)[]> {
    const leads = sites.map((site) => this.leadOf(site));
    const open = leads.filter((lead) => !isWrittenOut(lead) && lead.code !== 'duplicate-key');
    const suppliers = open.length > 0 ? await findSuppliers(this.helm, open, signal) : [];
    return leads.map((lead) => {
      // The dropped value is not in the output, so no marker could show it. The template's own text has its own finding.
      if (lead.code === 'duplicate-key') {
        const value = evidentSupplier(
          suspectsFor(lead, this.helm.values.settings).filter(({ sharedSteps }) => sharedSteps > 0),
        );
        return value && this.causeOf(lead, value);
      }
      const supplier = suppliers[open.indexOf(lead)];
      return supplier?.node.type === 'unknown' && !lead.isKey ? undefined : this.causeOf(lead, supplier);
    });
  }

  private leadOf({ document, root, path: wanted, on, code }: OutputSite): Lead {
    const { files } = this.helm;
    const { chart = files.top, file: template } = templateAt(files, document.template) ?? {};
    const nodes = nodesAlong(root, wanted);
    const path = wanted.slice(0, nodes.length);
    if (template && !this.lines.has(template)) this.lines.set(template, linesOf(template, files));
    const lines = linesAlong((template && this.lines.get(template)) ?? [], root, path);
    const [line] = lines;
    const isKey =
      on === 'key' &&
      path.length === wanted.length &&
      (code === 'unknown-field' || code === 'duplicate-key' || isMapKey(code, nodes.at(-1)));
    const reads = line?.depth === path.length ? readsAt(line.node, chart, line.node.value === '') : [];
    return { document, root, path, node: nodes.at(-1) ?? root, isKey, reads, code, on, chart, template, lines };
  }

  private causeOf(lead: Lead, supplier: Suspect | undefined): Cause {
    const inTemplate = this.inTemplate(lead, supplier);
    const slipped = supplier && slippedBlock(lead, supplier);
    if (slipped)
      return this.inTemplate(
        { ...lead, ...this.leadOf({ ...lead, path: slipped.path }), on: 'key' },
        undefined,
        slipped.note,
      );
    if (!supplier || isQuotingFault(lead, supplier)) return inTemplate;

    const { layer, relation, node } = supplier;
    const on = lead.isKey && relation === 'whole' ? 'key' : relation === 'whole' && !lead.isKey ? lead.on : undefined;
    const location = heldLocation(lead, supplier) ?? locateSetting(supplier, on);
    const name = describeValuePath(supplier.path);
    if (!location) {
      const from = layer.source ? '--set' : 'the defaults of a packaged subchart';
      return { location: inTemplate.location, note: `It comes from ${name} in ${from}.` };
    }
    const edit = (changes: readonly Change[]): FileEdit[] | undefined => {
      // Where the template prints the value bare, quotes around it in the values would be lost on the way.
      if (changes[0]?.op === 'quote' && isPrintedBare(lead)) return inTemplate.edit?.(changes);
      if (!layer.origin || relation !== 'whole') return undefined;
      return editThrough(layer.origin, changes, (path) => valuePathOf(path, lead, supplier)?.slice(layer.mount.length));
    };
    const template = lead.template?.from === 'packaged' ? undefined : inTemplate.location;
    return { location, template, edit, spelling: stringAt(node) };
  }

  private inTemplate(lead: Lead, supplier: Suspect | undefined, note?: string): Cause {
    const { lines, path, template, chart, document } = lead;
    const readsSupplier = ({ node }: TemplateLine): boolean =>
      readsAt(node, chart, true).some((read) => supplier && read.length > 0 && startsWith(supplier.path, read));
    const line = lines.find(readsSupplier) ?? lines.find(({ node }) => node.file.from !== 'packaged');
    if (!template || template.from === 'packaged') {
      return { location: dependencyLocation(this.helm.files, chart), note: `It is printed by ${document.template}.` };
    }
    if (!line || line.node.file.from === 'packaged') return { location: firstOutputOf(template), note };
    const { file, key, keySpan, value, valueSpan } = line.node;
    const isExact = line.depth === path.length;
    const onValue =
      value !== '' && (key === undefined || (isExact && lead.on !== 'key' && spellingOf(lead.node) !== undefined));
    const edit = (changes: readonly Change[]): FileEdit[] | undefined => {
      const [change, ...others] = changes;
      return change && others.length === 0 && change.path.length === path.length
        ? editLine(line.node, change)
        : undefined;
    };
    return { location: file.locationOf(onValue ? valueSpan : keySpan), note, edit: isExact ? edit : undefined };
  }
}

/** Where the top chart asks for the subchart, else where it names itself. */
export function dependencyLocation({ top }: ChartFiles, chart: Chart): Location {
  const [alias] = chart.mount;
  const listed = nodeAt(rootOf(top.description), 'dependencies');
  const index = top.dependencies.findIndex((one) => (stringAt(one, 'alias') ?? stringAt(one, 'name')) === alias);
  const path = listed && index >= 0 ? ['dependencies', index, 'name'] : ['name'];
  return top.description.origins[0]?.locate(path) ?? top.description.locationOfLine(0);
}

function firstOutputOf(template: SourceText): Location {
  const action = scanActions(template.text).find(({ role }) => role === 'output');
  return template.locationOfLine(template.lines.positionAt(action?.start ?? 0).line);
}

/** A label's key can be invalid. A map that lacks something is reported on its key too, but the key is not wrong. */
function isMapKey(code: Lead['code'], node: YamlNode | undefined): boolean {
  return code === 'invalid-value' && node?.type !== 'map' && node?.type !== 'list';
}

function readsAt(
  { file, surroundings, keySpan, valueSpan }: OutlineNode,
  { mount }: Chart,
  around: boolean,
): ValuePath[] {
  const { start, end } = around ? surroundings : { start: keySpan.start, end: file.text.indexOf('\n', valueSpan.end) };
  return valueReadsIn(file.text.slice(start, end < 0 ? undefined : end)).flatMap(({ path, isCondition }) => {
    if (isCondition) return [];
    return path[0] === 'global' ? [path, [...mount, ...path]] : [[...mount, ...path]];
  });
}

/** The template has the faulty key or value in so many words. */
function isWrittenOut({ lines: [line], path, isKey, node }: Lead): boolean {
  if (line?.depth !== path.length) return path.length === 0;
  if (!line.isAnchored) return false;
  if (isKey) return line.node.key?.includes(PRINTED) === false;
  return (
    spellingOf(node) !== undefined &&
    line.node.value !== '' &&
    !line.node.value.includes(PRINTED) &&
    !path.some((step) => typeof step === 'number')
  );
}

function isPrintedBare({ lines: [line], path }: Lead): boolean {
  return line?.depth === path.length && line.node.value.includes(PRINTED);
}

/** The value is as it should be, and the template adds quotes or leaves them out. */
function isQuotingFault(lead: Lead, { node, relation, layer, isRead }: Suspect): boolean {
  const { code, path, node: printed } = lead;
  if (code !== 'wrong-type' || relation !== 'whole' || node.type !== 'scalar' || printed.type !== 'scalar')
    return false;
  if (isAbsent(printed) || !isPrintedBare(lead)) return false;
  if ((typeof node.value === 'string') !== (typeof printed.value === 'string')) return true;
  return isRead && !layer.source && FREE_TEXT.test(path.map(String).join('.'));
}

/** A block of values that is indented too little lands beside the key that it belongs under. */
function slippedBlock({ root, path, isKey }: Lead, supplier: Suspect): { path: Path; note: string } | undefined {
  const key = supplier.path.at(-2);
  const beside = typeof key === 'string' ? [...path.slice(0, -1), key] : undefined;
  const node = beside && nodeAt(root, ...beside);
  if (!isKey || supplier.sharedSteps !== 1 || !beside || !node || !isAbsent(node)) return undefined;
  return {
    path: beside,
    note: `${describeValuePath(supplier.path.slice(0, -1))} is printed with too little indentation.`,
  };
}

/** Within a value that is YAML in a string, the word itself. */
function heldLocation(lead: Lead, { relation, layer, node }: Suspect): Location | undefined {
  const text = textOf(lead);
  if (relation !== 'holder' || !layer.origin || !text) return undefined;
  const found = wordPattern(text).exec(layer.origin.textOf(node.span));
  const start = node.span.start + (found?.index ?? 0);
  return found ? layer.origin.placed.locationOf({ start, end: start + found[0].length }) : undefined;
}

/** The path among the values of a path in the output, as far as the two have the same shape around the supplier. */
function valuePathOf(path: Path, lead: Lead, supplier: Suspect): Path | undefined {
  const parted = lead.path.findIndex((step, index) => path[index] !== step);
  const up = parted < 0 ? 0 : lead.path.length - parted;
  const rest = path.slice(lead.path.length - up);
  if (up > supplier.sharedSteps || (up > 0 && typeof rest[0] === 'number')) return undefined;
  return [...supplier.path.slice(0, supplier.path.length - up), ...rest];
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
