// Leads from a chart's output back to the value that supplied it, or else to the template line that prints it.
import type { Change } from '../../../model/change';
import type { FileEdit, Location } from '../../../model/origin';
import { isAbsent, nodeAt, type Path, stringAt } from '../../../yaml/tree';
import type { TextOrigin } from '../../plain/text-origin';
import { type Cause, editThrough } from '../../render/cause';
import type { SourceTexts } from '../../render/source-texts';
import { PRINTED } from '../chart/outline';
import { describeValuePath, locateSetting } from '../chart/values';
import type { Helm } from './helm';
import { includedCause, includedDocuments } from './included-files';
import { isPrintedAsText, isWrittenOut, type Lead, leadOf, type OutputSite, readsOfBlock } from './lead';
import { lookalikesOf } from './lookalikes';
import { findSuppliers } from './markers';
import { keepingSpelling, RESPELT, valuesFilesOf } from './spellings';
import { evidentSupplier, type Suspect, suspectsFor, textOf, wordPattern } from './suppliers';
import { templateCause } from './template-cause';

/** Fields that take any text, so that a template has to quote whatever it puts there. */
const FREE_TEXT = /(^|\.)(env\.\d+\.value|(annotations|data|stringData)\.[^]+|(args|command)\.\d+)$/;

/** By the text alone. */
export function guessCause(helm: Helm, site: OutputSite): Cause {
  const lead = leadOf(site, helm.files);
  return causeOf(helm, lead, evidentSupplier(suspectsFor(lead, helm.values.settings)));
}

/** Undefined where the cause is a placeholder, which stands for a value that is not known. */
export async function traceCauses(
  helm: Helm,
  sites: readonly OutputSite[],
  { texts, signal }: { readonly texts: SourceTexts; readonly signal: AbortSignal },
): Promise<(Cause | undefined)[]> {
  const leads = sites.map((site) => leadOf(site, helm.files));
  const documents = await includedDocuments(leads, helm.files, texts);
  const included = new Map(leads.map((lead) => [lead, includedCause(lead, documents.get(lead.template))]));
  const open = leads.filter((lead) => !included.get(lead) && !isWrittenOut(lead) && lead.code !== 'duplicate-key');
  const found = open.length > 0 ? await findSuppliers(helm, open, signal) : [];
  const suppliers = new Map(open.map((lead, index) => [lead, found[index] ?? iteratedValue(helm, lead)]));
  const valuesFiles = open.some(({ needsQuotes }) => needsQuotes) ? await valuesFilesOf(helm.files, texts) : [];
  return leads.map((lead) => {
    // The dropped value is not in the output, so no marker could show it. A template's own text has its own finding.
    if (lead.code === 'duplicate-key') {
      const value = evidentSupplier(
        suspectsFor(lead, helm.values.settings).filter(({ sharedSteps }) => sharedSteps > 0),
      );
      return value && causeOf(helm, lead, value);
    }
    const supplier = suppliers.get(lead);
    const elsewhere = included.get(lead) ?? (supplier?.relation === 'whole' ? undefined : iteratedKey(helm, lead));
    if (elsewhere) return elsewhere;
    return supplier?.node.type === 'unknown' && !lead.isKey ? undefined : causeOf(helm, lead, supplier, valuesFiles);
  });
}

function causeOf(
  { files }: Helm,
  lead: Lead,
  supplier: Suspect | undefined,
  valuesFiles: readonly TextOrigin[] = [],
): Cause {
  const inTemplate = keepingSpelling(templateCause(lead, files, supplier?.path), lead, supplier, valuesFiles);
  if (!supplier || isQuotingFault(lead, supplier)) return inTemplate;
  const slipped = slippedKey(lead, supplier);
  if (slipped) {
    const { location } = templateCause(leadOf({ ...lead, path: slipped, on: 'key' }, files), files);
    return {
      location,
      note: `${describeValuePath(supplier.path.slice(0, -1))} is printed with too little indentation.`,
    };
  }

  const { layer, relation, node, path } = supplier;
  const location = heldLocation(lead, supplier) ?? locateSetting(supplier, relation === 'whole' ? lead.on : undefined);
  if (!location) {
    const from = layer.source ? '--set' : 'the defaults of a packaged subchart';
    return { location: inTemplate.location, note: `It comes from ${describeValuePath(path)} in ${from}.` };
  }
  const losesQuotes = lead.needsQuotes && (supplier.losesQuotes ?? isPrintedAsText(lead));
  const edit = (changes: readonly Change[]): FileEdit[] | undefined => {
    if (relation === 'read') return undefined;
    if (changes[0]?.op === 'quote' && losesQuotes) return inTemplate.edit?.(changes);
    if (!layer.origin || relation !== 'whole') return undefined;
    return editThrough(layer.origin, changes, (one) => valuePathOf(one, lead, supplier)?.slice(layer.mount.length));
  };
  const quoting = losesQuotes
    ? inTemplate.note === RESPELT
      ? RESPELT
      : 'The template would drop quotes here, so they belong there.'
    : undefined;
  return {
    location,
    template: lead.template?.from === 'packaged' ? undefined : inTemplate.location,
    note: relation === 'read' ? `The template makes that of ${describeValuePath(path)}.` : quoting,
    edit,
    spelling: stringAt(node),
  };
}

/** Where no single value shows, as when a list is given for a map, the one that the template goes through there. */
function iteratedValue({ values }: Helm, lead: Lead): Suspect | undefined {
  const [setting] = lead.isKey ? [] : readsOfBlock(lead).flatMap((path) => values.settingAt(path) ?? []);
  return setting && { ...setting, relation: 'read', isRead: true, sharedSteps: 0 };
}

/** A `range` over a map prints its keys too, as the names of objects, containers and ports. No marker shows a key. */
function iteratedKey({ values, files }: Helm, lead: Lead): Cause | undefined {
  const { code, node, line, isKey, reads } = lead;
  const text = stringAt(node);
  if (code !== 'invalid-value' || isKey || !text || reads.length > 0 || !line?.node.value.includes(PRINTED))
    return undefined;
  const named = lookalikesOf({ ...lead, key: text }, values.settings);
  const [setting, rival] = named.filter(({ path }) => path.at(-1) === text);
  const isValueToo = named.some((one) => stringAt(one.node) === text);
  const location = setting && !rival && !isValueToo ? locateSetting(setting, 'key') : undefined;
  const template = line.node.file.from === 'packaged' ? undefined : templateCause(lead, files).location;
  return location && { location, template };
}

/** The value is as it should be, and the template adds quotes or leaves them out. */
function isQuotingFault(lead: Lead, { node, relation, layer, isRead }: Suspect): boolean {
  const { code, path, node: printed } = lead;
  if (code !== 'wrong-type' || relation !== 'whole' || node.type !== 'scalar' || printed.type !== 'scalar')
    return false;
  if (isAbsent(printed)) return false;
  if ((typeof node.value === 'string') !== (typeof printed.value === 'string')) return true;
  return isRead && !layer.source && isPrintedAsText(lead) && FREE_TEXT.test(path.map(String).join('.'));
}

/** A block of values that is indented too little lands beside the key that it belongs under. */
function slippedKey({ root, path, isKey }: Lead, supplier: Suspect): Path | undefined {
  const key = supplier.path.at(-2);
  if (!isKey || supplier.sharedSteps !== 1 || typeof key !== 'string') return undefined;
  const beside = [...path.slice(0, -1), key];
  const node = nodeAt(root, ...beside);
  return node && isAbsent(node) ? beside : undefined;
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
