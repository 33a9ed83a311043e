// The text report of `why`: a small tree of objects, then the root cause and the way out.
import type { ChainLink, Health } from '../../diagnostics/health/objects/chain';
import { distinct } from '../../diagnostics/health/objects/trail';
import { objectKey } from '../../diagnostics/health/pods/pod';
import { flatten } from '../../diagnostics/health/symptoms';
import { plural } from '../../diagnostics/text/plural';
import type { Answer } from '../../jobs/why/walk/answer';
import { worstFirst } from '../../model/finding';
import { groupBy } from '../../model/group-by';
import { colors, printable } from '../io/terminal';
import type { Reported } from './report';
import { findingLines } from './text';

interface Answers {
  readonly answers: readonly Answer[];
  readonly omissions: readonly string[];
  /** What was looked at, where no object was named. */
  readonly scope?: string;
  /** It goes without saying in an object's name. */
  readonly namespace?: string;
}

const MARKS: Record<Health, string> = {
  healthy: colors.green('✓'),
  progressing: colors.yellow('!'),
  failing: colors.red('✗'),
  missing: colors.red('✗'),
  unknown: colors.dim('?'),
};
const MAX_SYMPTOMS = 3;
/** With more causes than this, each gets only its message and its source line. */
const MAX_IN_FULL = 2;

/** Objects with one root cause share a block, and no finding is printed twice. */
export function answersText({ answers, omissions, scope, namespace }: Answers): string {
  const well = answers.filter(({ findings }) => findings.length === 0);
  const byCause = groupBy(answers, ({ findings }) => findings.slice(0, 1).map(({ id }) => id));
  const isBrief = byCause.size > MAX_IN_FULL;
  const groups = [...byCause.values()]
    .map((group) => ({ group, findings: distinct(group.flatMap((answer) => answer.findings)) }))
    .sort(({ findings: [a] }, { findings: [b] }) => (a && b ? worstFirst(a, b) : 0));
  const printed = new Set<string>();
  const blocks = groups.map(({ group, findings }) => {
    const shown = findings.filter(({ id }, index) => index === 0 || !printed.has(id));
    for (const { id } of shown) printed.add(id);
    const drawn = new Set<string>();
    const trees = group.flatMap(({ chain }) =>
      treeLines(isBrief ? chain.slice(0, 1) : withoutRepeats(chain, drawn), namespace),
    );
    return isBrief ? [...trees, ...shown.flatMap(briefLines)] : [...trees, '', ...shown.flatMap(causeLines)];
  });
  const asked = scope ?? (isBrief ? plural(answers.length, 'object') : undefined);
  const paragraphs = [
    asked ? [summary(byCause.size, omissions.length > 0, asked)] : [],
    well.flatMap(({ chain }) => treeLines(chain, namespace)),
    ...(isBrief ? [blocks.flat()] : blocks),
    omissions.map((omission) => `${MARKS.unknown} ${printable(omission)}`),
    isBrief
      ? [`For the whole answer about one: kube-triage why KIND/NAME -n ${printable(namespace ?? 'NAMESPACE')}`]
      : [],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join(blocks.length > 0 ? '\n\n' : '\n');
}

/** What lies below an object is drawn once. `drawn` gains the objects of this chain. */
function withoutRepeats(chain: readonly ChainLink[], drawn: Set<string>): ChainLink[] {
  let cutBelow = Infinity;
  return chain.flatMap((link, index) => {
    if (link.depth > cutBelow) return [];
    const key = `${objectKey(link.object)} ${link.state}`;
    const hasBelow = (chain[index + 1]?.depth ?? 0) > link.depth;
    const isRepeat = hasBelow && drawn.has(key);
    if (hasBelow) drawn.add(key);
    cutBelow = isRepeat ? link.depth : Infinity;
    return isRepeat ? { ...link, state: `${link.state} (as above)` } : link;
  });
}

function briefLines({ id, code, severity, message, related }: Reported): string[] {
  return findingLines({ id, code, severity, message, related }).map((line) => `  ${line}`);
}

function summary(causes: number, hasGaps: boolean, scope: string): string {
  if (causes > 0) return `${plural(causes, 'cause')} of trouble among ${printable(scope)}.`;
  return hasGaps
    ? `No trouble seen among ${printable(scope)}, but not everything could be read.`
    : `${MARKS.healthy} No trouble among ${printable(scope)}.`;
}

function treeLines(chain: readonly ChainLink[], namespace: string | undefined): string[] {
  const hasSiblingAfter = (index: number, depth: number): boolean =>
    chain.slice(index + 1).find((link) => link.depth <= depth)?.depth === depth;
  const usual = chain[0]?.object.namespace;
  return chain.map(({ object, depth, health, state, relation }, index) => {
    const stems = Array.from({ length: depth }, (_, level) => {
      const goesOn = hasSiblingAfter(index, level + 1);
      return level + 1 === depth ? (goesOn ? '├─ ' : '└─ ') : goesOn ? '│  ' : '   ';
    });
    const isElsewhere = object.namespace !== undefined && object.namespace !== (depth === 0 ? namespace : usual);
    const name = `${object.kind} ${isElsewhere ? `${object.namespace}/` : ''}${object.name ?? ''}`;
    const role = relation === 'controller' && object.kind !== 'Controller' ? colors.dim(' (controller)') : '';
    return `${colors.dim(stems.join(''))}${MARKS[health]} ${colors.bold(printable(name))}${role}: ${printable(state)}`;
  });
}

/** Of a log's entries, only the first is shown: the tree already says how often it went wrong. */
function causeLines(finding: Reported): string[] {
  const { history, log, message, evidence = [], state } = finding;
  const isQuoted = log !== undefined && history !== undefined && !history.sample.startsWith(message);
  const source = log && `In the ${log.previous ? 'previous ' : ''}log of container ${log.container}`;
  return findingLines({
    ...finding,
    history: undefined,
    state: state === 'resolved' ? state : undefined,
    evidence: [
      ...(source ? [isQuoted ? `${source}: ${history.sample.split('\n', 1).join('')}` : `${source}.`] : []),
      ...new Set(evidence),
    ],
    symptoms: flatten(finding.symptoms ?? []).slice(0, MAX_SYMPTOMS),
  });
}
