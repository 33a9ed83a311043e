import { type Completions, inGap } from '../../assist/completion/suggestion';
import { GAP, gapAt } from '../../assist/gap';
import type { HoverText } from '../../assist/hover';
import { describeValue, suggestInValues, type ValueFacts } from '../../assist/values/assist-values';
import { schemaOfCharts } from '../../assist/values/chart-schema';
import { type LandedField, landedField } from '../../assist/values/landed-field';
import { schemaAt } from '../../assist/values/merged-schema';
import { valueCursorAt } from '../../assist/values/value-cursor';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import type { Location } from '../../model/origin';
import { StoreGroup } from '../../model/store';
import type { ValuePath } from '../../sources/helm/chart/values';
import type { SourceFile } from '../../sources/plain/documents';
import type { Workspace } from '../../sources/workspace';
import { nodeAt, stringAt } from '../../yaml/tree';
import type { ManifestJob } from '../check/check-job';
import { briefly, LATE } from '../../model/briefly';
import { definitionsAt } from './definitions';
import { EditedChart } from './edited-chart';
import { Landings } from './landings';
import { type ValuesText, valuesTextAt } from './values-text';

interface Dependencies {
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly manifests: ManifestJob;
  readonly signal: AbortSignal;
}

/** Helps with a chart's values. Completion and hover give undefined for a place that holds none. */
export class ValuesJob {
  private readonly chart: EditedChart;
  private readonly landings: Landings;

  constructor(private readonly deps: Dependencies) {
    this.chart = new EditedChart(deps.workspace);
    this.landings = new Landings(() => deps.manifests.renderings.capabilities(), deps.signal);
  }

  async complete({ uri, text }: SourceFile, offset: number): Promise<Completions | undefined> {
    const gap = gapAt(text, offset);
    const atGap = gap.span.start + gap.lead.length + 1;
    const values = await valuesTextAt(this.deps.workspace, this.chart, { uri, text: gap.repaired }, atGap);
    if (!values) return undefined;
    const cursor = valueCursorAt(values.origin.root, atGap - values.start);
    if (!cursor || (cursor.value ? stringAt(cursor.value) : cursor.entry.key) !== GAP)
      return { items: [], isIncomplete: false };
    const facts = await this.factsOf(values, cursor.value ? cursor.path : cursor.path.slice(0, -1));
    // In values.yaml itself, the gap is among the defaults.
    const suggestions = suggestInValues(cursor, gap, facts).filter(({ label }) => label !== GAP);
    const items = suggestions.map((one) => inGap(one, gap));
    return { items, isIncomplete: facts.isIncomplete };
  }

  async describe(source: SourceFile, offset: number): Promise<HoverText | undefined> {
    const values = await valuesTextAt(this.deps.workspace, this.chart, source, offset);
    const cursor = values && valueCursorAt(values.origin.root, offset - values.start);
    // A hover over a long block of text, such as a script, would be in the way.
    if (!cursor || (cursor.value?.type === 'scalar' && cursor.value.style === 'block')) return undefined;
    const toEntry = cursor.path.slice(0, cursor.path.findLastIndex((step) => typeof step === 'string') + 1);
    const description = describeValue(cursor, await this.factsOf(values, toEntry));
    const { start, end } = cursor.value?.span ?? cursor.entry.keySpan;
    return description && { ...description, span: { start: values.start + start, end: values.start + end } };
  }

  definitions(source: SourceFile, offset: number): Promise<Location[]> {
    return definitionsAt(this.deps.workspace, this.chart, source, offset);
  }

  private async factsOf(values: ValuesText, path: ValuePath): Promise<ValueFacts & { isIncomplete: boolean }> {
    const charts = values.files.charts.map(({ mount, defaults, schema }) => ({
      mount,
      defaults: defaults?.origins[0]?.placed.document,
      schema: schema?.text,
    }));
    const ofChart = schemaAt(schemaOfCharts(charts), [...values.mount, ...path]);
    const field =
      path.length > 0 && this.deps.workspace.mayRender ? await briefly(this.fieldOf(values, path)) : undefined;
    return field === LATE ? { ofChart, isIncomplete: true } : { ofChart, field, isIncomplete: false };
  }

  private async fieldOf(values: ValuesText, path: ValuePath): Promise<LandedField | undefined> {
    const { catalog, workspace, manifests } = this.deps;
    const landed = await this.landings.of(values, path);
    const written = nodeAt(values.origin.root, ...landed.path);
    const within = path.slice(landed.path.length);
    const fields = await StoreGroup.untilLoaded([catalog.stores, workspace.stores], () =>
      landed.landings.flatMap((landing) => (written && landedField(landing, written, within, manifests.target)) ?? []),
    );
    // A value that is also copied into a label or a ConfigMap is best described by a field that has a purpose.
    return fields.find(({ schema }) => schema.description) ?? fields[0];
  }
}
