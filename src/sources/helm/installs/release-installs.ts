import { groupBy } from '../../../model/group-by';
import type { Install } from '../../../model/install';
import type { KubeObject } from '../../../model/object';
import { stringAt } from '../../../yaml/tree';
import { mapsIn } from '../../plain/objects';
import type { HelmRelease } from '../../render/rendering';
import { chooseLists, isRole, RenderedRoleOrigin, ruleListAt, takesRules, type Trial } from '../../render/rule-lists';
import type { SourceTexts } from '../../render/source-texts';
import { type Chart, readChartFiles, templateAt } from '../chart/chart';
import { Values } from '../chart/values';
import { isFragment } from '../charts';
import { asReleased } from './stand-ins';
import { twinOf, withTwin } from './twins';
import { valueLists } from './value-lists';

interface InstallInputs extends Trial {
  readonly texts: SourceTexts;
  readonly kinds: readonly string[];
  /** The workspace's charts, as they are read from their text. */
  readonly written: readonly Install[];
}

/** What a release deploys: an install for its chart, and one for each subchart. */
export async function installsOfRelease(release: HelmRelease, around: InstallInputs): Promise<Install[]> {
  const { rendered, texts, kinds } = around;
  const files = await readChartFiles(release.folder, texts);
  if (!files) return [];
  const values = new Values(files, release.values, rendered.sources);
  const labels = new Map(
    rendered.documents.flatMap(({ document, template }) => mapsIn(document?.root).map((root) => [root, template])),
  );
  const printed = rendered.objects.flatMap((object) => {
    const template = kinds.includes(object.kind) ? templateAt(files, labels.get(object.root) ?? '') : undefined;
    return template ? { object, ...template } : [];
  });
  const own = around.written.filter(({ folder }) => files.charts.some((chart) => chart.folder === folder));
  const writtenIn = groupBy(
    own.flatMap(({ objects }) => objects),
    ({ origin }) => [origin.locate([])?.uri ?? ''],
  );

  const roles = printed.filter(({ object }) => takesRules(object));
  const inTemplates = [...writtenIn]
    .filter(([uri]) => isFragment(uri) || roles.some(({ file }) => file.uri === uri))
    .flatMap(([, objects]) => objects.filter(takesRules).flatMap(({ origin }) => ruleListAt(origin, ['rules'])))
    .filter(({ location }) => !files.charts.some(({ defaults }) => defaults?.uri === location.uri));
  const distinct = new Map(inTemplates.map((list) => [JSON.stringify(list.location), list]));
  const lists = await chooseLists([...distinct.values()], objectsOf(roles), around);
  // A role's own template comes first. Where that has no list, or cannot be edited, a value may do.
  const open = roles.filter(({ object }) => !lists.has(object));
  const readers = open.flatMap(({ chart, file }) =>
    chart.templates.filter((one) => one === file || isFragment(one.uri)).map((one) => ({ chart, file: one })),
  );
  const inValues = open.length > 0 ? valueLists(values, files, readers) : [];
  for (const [role, list] of await chooseLists(inValues, objectsOf(open), around)) lists.set(role, list);

  return [...groupBy(printed, ({ chart }) => [chart])].map(([chart, inChart]) => ({
    folder: chart.folder,
    chart: nameOf(chart, values),
    objects: inChart.map(({ object, file }) => {
      const paired = asReleased(withTwin(object, twinOf(object, writtenIn.get(file.uri) ?? [])), release);
      return isRole(object) ? { ...paired, origin: new RenderedRoleOrigin(paired.origin, lists.get(object)) } : paired;
    }),
  }));
}

/** By Helm's convention, `nameOverride` takes the place of the chart's name in the names of its objects. */
function nameOf({ label, mount }: Chart, values: Values): string {
  const override = stringAt(values.settingAt([...mount, 'nameOverride'])?.node) ?? '';
  return override || label.slice(label.lastIndexOf('/') + 1);
}

function objectsOf(printed: readonly { readonly object: KubeObject }[]): KubeObject[] {
  return printed.map(({ object }) => object);
}
