import type {
  HelmComplaint,
  SchemaComplaint,
  TemplateComplaint,
} from '../../../diagnostics/renderings/helm-complaints';
import { closestSpelling } from '../../../diagnostics/text/spelling';
import type { Location } from '../../../model/origin';
import { scanActions } from '../../../yaml/template/actions';
import { isAbsent, nodeAt, type Path, type YamlNode } from '../../../yaml/tree';
import { spellingOf, writtenValueOf } from '../../../yaml/value';
import { withoutSecrets } from '../../render/complaint';
import type { OutputDocument } from '../../render/output';
import type { SourceProblem } from '../../render/rendering';
import type { SourceText } from '../../render/source-texts';
import { type Chart, templateAt } from '../chart/chart';
import { outlinesOf } from '../chart/outline';
import { valueReadsIn } from '../chart/value-reads';
import { describeValuePath, locateSetting, type Setting, type ValuePath } from '../chart/values';
import { joiningAction } from '../text/joined-line';
import { emptyDefaultToBlame, overrideToBlame } from './blame';
import { guessCause } from './causes';
import type { Helm, HelmAnswer } from './helm';
import { dependencyLocation } from './template-cause';
import { renameSetting } from './unused-values';

const SAVE_AS_UTF8 = 'The file is saved as UTF-16, which helm does not read. Save it as UTF-8.';
const USE_NINDENT = 'After {{-, which removes the line end before it, write nindent and not indent.';

/** A failure before it is worded and given a severity. */
interface Failure extends Pick<SourceProblem, 'location' | 'template' | 'fixes' | 'subject'> {
  readonly words: string;
  readonly advice?: string;
  /** The value that it stands on. */
  readonly setting?: Setting;
  /** The chart leaves something for its user to give. */
  readonly asksForValue?: boolean;
  readonly isDoubtful?: boolean;
}

/** Puts Helm's complaints about one release on the lines that cause them. */
export class HelmFailure {
  constructor(
    private readonly helm: Helm,
    private readonly answer: HelmAnswer,
    /** What Helm printed before it refused its own output. */
    private readonly documents: readonly OutputDocument[],
    private readonly signal: AbortSignal,
  ) {}

  async problemOf(complaint: HelmComplaint): Promise<SourceProblem> {
    const { defaults, overrides } = this.helm.values;
    const roots = [...defaults, ...overrides].map(({ root }) => root);
    const masked = { ...complaint, words: withoutSecrets(complaint.words, roots) };
    const { words, advice, setting, asksForValue, isDoubtful, ...place } = await this.failureOf(masked);
    const isOverride = setting?.layer.source !== undefined;
    const { certainty } = this.helm.release;
    const isGuess = asksForValue === true && (certainty === 'incomplete' || (certainty === 'guessed' && !isOverride));
    const hint =
      isGuess && !isDoubtful ? 'If the value is given when the chart is installed, check with -f or --set.' : advice;
    if (setting?.node.type === 'unknown' && !(complaint.type === 'schema' && complaint.key)) {
      const message = `With this placeholder in place of a value, helm cannot render the chart, so it is not checked: ${words}.`;
      return { ...place, code: 'render-failed', severity: 'info', message };
    }
    return {
      ...place,
      code: 'render-failed',
      severity: isGuess || isDoubtful ? 'warning' : 'error',
      message: `helm cannot render this chart: ${words.replace(/\.$/, '')}.${hint ? ` ${hint}` : ''}`,
    };
  }

  private async failureOf(complaint: HelmComplaint): Promise<Failure> {
    const { top } = this.helm.files;
    const { words } = complaint;
    switch (complaint.type) {
      case 'template':
        return this.inTemplate(complaint, words);
      case 'schema':
        return this.inSchema(complaint, words);
      case 'output':
        return this.inOutput(complaint.template, words);
      case 'values-file': {
        const own = [...this.helm.sources.values()].filter(
          ({ uri, from }) => from !== 'packaged' && uri.endsWith(`/${complaint.path}`),
        );
        const file =
          this.answer.valuesFiles.get(complaint.path) ??
          own.find(syntaxErrorIn) ??
          own.sort((a, b) => a.uri.length - b.uri.length)[0] ??
          top.description;
        const { location = file.locationOfLine((complaint.line ?? 1) - 1), message = words } =
          syntaxErrorIn(file) ?? {};
        return {
          location,
          subject: 'syntax',
          words: `it cannot read ${file.file}`,
          advice: words.includes('UTF-16') ? SAVE_AS_UTF8 : message,
        };
      }
      default: {
        const field = (complaint.type === 'chart' ? complaint.field : undefined) ?? 'name';
        const [origin] = top.description.origins;
        const location = origin?.locate([field]) ?? top.description.locationOfLine(0);
        const isPlaceholder = nodeAt(origin?.root, field)?.type === 'unknown';
        const isDoubtful = isPlaceholder || (field === 'kubeVersion' && !this.helm.capabilities?.isClusterVersion);
        return { location, subject: field, words, isDoubtful };
      }
    }
  }

  private async inTemplate({ places, expression, isDeliberate }: TemplateComplaint, words: string): Promise<Failure> {
    const { files } = this.helm;
    const found = places.flatMap((place) => {
      const template = templateAt(files, place.template);
      return template ? { ...place, ...template } : [];
    });
    // A named template reads the values of the chart that includes it.
    const chart = found.at(-1)?.chart ?? files.top;
    const place = found.find(({ file }) => file.from !== 'packaged');
    const template = place && actionAt(place.file, place.line - 1, place.column);
    const subject = [places[0]?.template, expression ?? words];
    const inText = {
      location: template ?? dependencyLocation(files, chart),
      subject,
      words,
      asksForValue: isDeliberate,
    };

    const reads = valueReadsIn(`{{ ${expression ?? ''} }}`).map(({ path }) => [...chart.mount, ...path]);
    const named = reads
      .flatMap((path) => this.helm.values.nearestTo(path) ?? [])
      .filter(({ node }) => node.type !== 'map' || words.includes('not a map'));
    const hasSyntaxError = expression === undefined && !isDeliberate;
    const setting =
      (reads.length === 1 && !expression?.includes(' ') ? named[0] : undefined) ??
      (hasSyntaxError || words.startsWith('there is no template')
        ? undefined
        : await overrideToBlame(this.helm, this.answer, this.signal));
    const location = setting && locateSetting(setting);
    if (location) return { ...inText, location, template, setting };
    const near = this.nearName(words, reads[0]);
    const doubt = hasSyntaxError || near ? undefined : this.suppliedElsewhere(expression, isDeliberate, place);
    return { ...inText, setting, advice: near ?? doubt, isDoubtful: doubt !== undefined };
  }

  /** Why a template that fails here may work when the chart is installed. */
  private suppliedElsewhere(
    expression: string | undefined,
    isDeliberate: boolean,
    place: { readonly file: SourceText; readonly line: number } | undefined,
  ): string | undefined {
    const { dependencyOf } = this.helm.release;
    if (dependencyOf) return `It is a dependency of ${dependencyOf}, which may supply what it lacks.`;
    const above = place?.file.text.split('\n', place.line).join('\n') ?? '';
    const looksUp = /\{\{[^}]*\blookup\s/.test(above.split(/\{\{-?\s*define\b/).at(-1) ?? '');
    return looksUp && (isDeliberate || !expression?.includes('.Values'))
      ? 'Its lookup finds nothing here, and may find something when the chart is installed.'
      : undefined;
  }

  private inSchema({ chart: name, path: steps, key }: SchemaComplaint, said: string): Failure {
    const { files, values } = this.helm;
    const chart: Chart = files.charts.find(({ label }) => label.split('/').at(-1) === name) ?? files.top;
    let path: ValuePath = chart.mount;
    for (const step of steps) path = [...path, values.settingAt(path)?.node.type === 'list' ? Number(step) : step];
    const setting = this.helm.values.nearestTo(path);
    const words = `by its values.schema.json, ${describeValuePath(path) || 'the top level'} ${said}`;
    const fallback = chart.defaults?.from === 'packaged' ? undefined : chart.defaults?.locationOfLine(0);
    const location = (setting && locateSetting(setting, key && 'key')) ?? fallback ?? dependencyLocation(files, chart);
    const failure = { location, subject: path, words };
    if (key === 'missing') {
      // An override that only adds to a map of the defaults is not what leaves the key out of it.
      const isOwnMap =
        setting && !values.defaults.some(({ root, mount }) => nodeAt(root, ...setting.path.slice(mount.length)));
      return {
        ...failure,
        asksForValue: true,
        setting: isOwnMap || setting?.path.length === path.length ? setting : undefined,
      };
    }
    const near =
      key === 'unknown' && setting ? renameSetting(setting, this.helm.values.defaultKeysBeside(path)) : undefined;
    const isEmpty =
      !setting ||
      isAbsent(setting.node) ||
      Object.keys(writtenValueOf(setting.node) ?? {}).length + Number(Boolean(spellingOf(setting.node))) === 0;
    return {
      ...failure,
      ...near,
      setting,
      asksForValue: isEmpty && !key,
    };
  }

  private async inOutput(label: string, said: string): Promise<Failure> {
    const words = `what ${label.slice(label.indexOf('/') + 1)} prints is not a valid manifest (${said})`;
    const printed = this.documents.filter(({ template }) => template === label);
    const document = printed.find((one) => one.document?.errors.length) ?? printed[0];
    const { root, errors: [error] = [] } = document?.document ?? {};
    const template = templateAt(this.helm.files, label);
    const file = template?.file.from === 'packaged' ? undefined : template?.file;
    const joining = file && error && joiningAction(file.text, document?.document?.text ?? '', error.span.start);
    if (joining) return { location: file.locationOf(joining), subject: label, words, advice: USE_NINDENT };
    const path =
      root && error ? pathAt(root, error.span.start) : /\.metadata\.(\w+)/.exec(said)?.[0].split('.').slice(1);
    const cause = document && root && guessCause(this.helm, { document, root, path: path ?? [] });
    const inText =
      cause?.template ?? cause?.location ?? dependencyLocation(this.helm.files, template?.chart ?? this.helm.files.top);
    if (document?.text.includes('\0')) return { location: inText, subject: label, words, advice: SAVE_AS_UTF8 };
    const setting = await overrideToBlame(this.helm, this.answer, this.signal);
    const empty = setting ? undefined : await emptyDefaultToBlame(this.helm, printed, this.signal);
    if (empty) {
      const place = { location: locateSetting(empty) ?? inText, template: inText, subject: label };
      return { ...place, words: `${describeValuePath(empty.path)} is empty, so ${words}`, asksForValue: true };
    }
    const location = (setting && locateSetting(setting)) ?? cause?.location ?? inText;
    const advice =
      location === inText ? 'Check the indentation and the quotes of what is printed around here.' : undefined;
    return { location, template: location === inText ? undefined : inText, subject: label, words, advice, setting };
  }

  private nearName(words: string, read: ValuePath | undefined): string | undefined {
    const [, name] = /no template named "(.*)"/.exec(words) ?? [];
    if (name !== undefined) {
      const defined = [...this.helm.files.texts.values()].flatMap((file) => [...outlinesOf(file).keys()]);
      const meant = closestSpelling(name, defined);
      return meant && `Did you mean "${meant}"?`;
    }
    const missing = read?.slice(0, (this.helm.values.nearestTo(read)?.path.length ?? 0) + 1);
    const near = missing && closestSpelling(String(missing.at(-1)), this.helm.values.defaultKeysBeside(missing));
    return near && `The values have "${near}".`;
  }
}

function syntaxErrorIn(file: SourceText): { location: Location; message: string } | undefined {
  const placed = file.documents.find(({ document }) => document.errors.length > 0);
  const [error] = placed?.document.errors ?? [];
  return placed && error && { location: placed.locationOf(error.span), message: error.message };
}

/** The action at that column, else the whole line. */
function actionAt(file: SourceText, line: number, column: number | undefined): Location {
  const offset = file.lines.offsetAt({ line, character: column ?? 0 });
  const action =
    column === undefined ? undefined : scanActions(file.text).find(({ start, end }) => start <= offset && offset < end);
  return action ? file.locationOf(action) : file.locationOfLine(line);
}

/** The path of the last key or item that starts at or before the offset. */
function pathAt(node: YamlNode, offset: number): Path {
  if (node.type === 'list') {
    const index = node.items.findLastIndex(({ span }) => span.start <= offset);
    const item = node.items[index];
    return item ? [index, ...pathAt(item, offset)] : [];
  }
  const entry = node.type === 'map' ? node.entries.findLast(({ keySpan }) => keySpan.start <= offset) : undefined;
  return entry ? [entry.key, ...pathAt(entry.value, offset)] : [];
}
