import { type Command, MarkdownString, ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState } from 'vscode';
import { type Row, SERVER_COMMANDS } from '../protocol';

const HEALTH: Record<NonNullable<Row['health']>, { readonly icon: string; readonly color?: string }> = {
  error: { icon: 'error', color: 'problemsErrorIcon.foreground' },
  warning: { icon: 'warning', color: 'problemsWarningIcon.foreground' },
  info: { icon: 'info', color: 'problemsInfoIcon.foreground' },
  healthy: { icon: 'pass', color: 'testing.iconPassed' },
  resolved: { icon: 'history', color: 'charts.blue' },
  unknown: { icon: 'loading~spin' },
  unread: { icon: 'eye-closed' },
};

const STALE = new ThemeColor('disabledForeground');

/** Workloads, pods, resources and findings are not listed, because their icon is their health. */
const ICONS: Partial<Record<Row['kind'], string>> = {
  group: 'plug',
  kind: 'symbol-class',
  namespace: 'symbol-namespace',
  cluster: 'server',
  fix: 'lightbulb',
  place: 'go-to-file',
  note: 'eye-closed',
};

export function treeItemOf(row: Row, id: string): TreeItem {
  const item = new TreeItem(row.label, collapsibleStateOf(row));
  // VS Code remembers by id whether a row is open. With the state in the id, a pod opens when it starts to fail.
  item.id = `${id}\n${String(item.collapsibleState)}`;
  item.description = hasSecondLine(row) ? undefined : row.description;
  item.tooltip = row.tooltip === undefined ? undefined : new MarkdownString(row.tooltip);
  item.iconPath = iconOf(row);
  item.command = commandOf(row);
  item.contextValue = [row.kind, row.logs?.length && 'logs', row.fixes?.length && 'fixes', row.subject && 'subject']
    .filter(Boolean)
    .join(' ');
  item.accessibilityInformation = { label: [row.label, row.health, row.description].filter(Boolean).join(', ') };
  return item;
}

/** At the side bar's default width a finding's title fills its line, so its code, count and age go below it. */
export function secondLineOf(row: Row, id: string): TreeItem | undefined {
  if (!hasSecondLine(row)) return undefined;
  const { tooltip, command, contextValue } = treeItemOf(row, id);
  const { description } = row;
  const accessibilityInformation = { label: description ?? '' };
  const item = { id: `${id}\nsecond line`, description, tooltip, command, accessibilityInformation };
  return Object.assign(new TreeItem(''), item, { contextValue: contextValue?.replace(' fixes', '') });
}

export function actionItem(title: string, icon: string, command: string): TreeItem {
  return Object.assign(new TreeItem(title), { iconPath: new ThemeIcon(icon), command: { title, command } });
}

function hasSecondLine({ kind }: Row): boolean {
  return kind === 'finding';
}

function isTroubled({ health }: Row): boolean {
  return health === 'error' || health === 'warning';
}

function collapsibleStateOf(row: Row): TreeItemCollapsibleState {
  if (hasSecondLine(row)) return TreeItemCollapsibleState.Expanded;
  if (!row.children?.length) return TreeItemCollapsibleState.None;
  return row.kind === 'namespace' || isTroubled(row)
    ? TreeItemCollapsibleState.Expanded
    : TreeItemCollapsibleState.Collapsed;
}

function iconOf(row: Row): ThemeIcon {
  const { icon, color } = HEALTH[row.health ?? 'info'];
  const own = ICONS[row.kind];
  if (row.isStale) return new ThemeIcon(own ?? icon, STALE);
  return new ThemeIcon(own ?? icon, color && (!own || isTroubled(row)) ? new ThemeColor(color) : undefined);
}

function commandOf(row: Row): Command | undefined {
  const { kind, label: title, finding, fixes, logs, place } = row;
  if (kind === 'fix') return { title, command: SERVER_COMMANDS.applyFix, arguments: [finding, fixes?.[0]?.id] };
  if (place) return { title, command: SERVER_COMMANDS.showPlace, arguments: [place] };
  if (kind === 'finding' && logs?.length) return { title, command: 'kubeTriage.openOperatorLog', arguments: [{ row }] };
  return undefined;
}
