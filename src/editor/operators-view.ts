import {
  commands,
  Disposable,
  type Event,
  EventEmitter,
  type TreeDataProvider,
  type TreeItem,
  type TreeView,
  window,
} from 'vscode';
import { operatorsChanged, type OperatorView, type Row, withoutLinks } from '../protocol';
import type { LanguageServer } from './client/language-server';
import { actionItem, secondLineOf, treeItemOf } from './tree-item';

const RECOVERY_ACTIONS = [
  actionItem('Diagnose Cluster', 'pulse', 'kubeTriage.diagnoseCluster'),
  actionItem('Select Context', 'arrow-swap', 'kubeTriage.selectContext'),
];

const STOPPED: OperatorView = {
  state: 'failed',
  message: 'The language server has stopped. Refresh starts it again.',
  rows: [],
  errorCount: 0,
};

/** A row with its place in the tree. Commands in the view's menus receive one. */
export interface TreeNode {
  item: TreeItem;
  row?: Row;
  children: readonly TreeNode[];
}

/** Draws the rows that the server sends. */
export class OperatorsView implements TreeDataProvider<TreeNode>, Disposable {
  private readonly changes = new EventEmitter<TreeNode[] | undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  readonly view: TreeView<TreeNode> = window.createTreeView('kubeTriage.operators', {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  readonly onDidChangeVisibility: Event<unknown> = this.view.onDidChangeVisibility;
  private readonly subscriptions: Disposable;
  private roots: readonly TreeNode[] = [];
  private shown: OperatorView | undefined;

  constructor(server: LanguageServer) {
    this.subscriptions = Disposable.from(
      this.view,
      this.changes,
      this.view.onDidChangeVisibility(() => this.showBadge()),
      server.on(operatorsChanged, (view) => this.show(view)),
      server.onDidStop(() => this.show(STOPPED)),
      server.onDidStart(() => this.show({ state: 'loading', rows: [], errorCount: 0 })),
    );
  }

  get visible(): boolean {
    return this.view.visible;
  }

  getChildren(node?: TreeNode): TreeNode[] {
    return [...(node?.children ?? this.roots)];
  }

  getTreeItem({ item }: TreeNode): TreeItem {
    return item;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private show(view: OperatorView): void {
    const { state, context, message, rows, isStale } = (this.shown = view);
    const actions = state === 'failed' ? RECOVERY_ACTIONS.map((item) => ({ item, children: [] })) : [];
    const roots = [...actions, ...nodesOf(rows, context ?? '')];
    const changed = update(this.roots, roots);
    if (!changed) this.roots = roots;
    this.view.description = isStale ? `${context ?? ''} (stale)` : context;
    this.view.message = message && withoutLinks(message);
    this.showBadge();
    // This key picks one of the welcome texts in package.json, which VS Code shows while the tree is empty. If there
    // are rows, it is empty only until they are drawn, so the text for loading fits.
    void commands.executeCommand('setContext', 'kubeTriage.viewState', this.roots.length > 0 ? 'loading' : state);
    if (changed?.length !== 0) this.changes.fire(changed);
  }

  /** Nothing is read while the view is hidden, so a count would go out of date unseen. */
  private showBadge(): void {
    const { errorCount = 0, isStale } = (this.visible ? this.shown : undefined) ?? {};
    this.view.badge = {
      value: errorCount,
      tooltip: `Operator errors${isStale ? ', as last read' : ''}: ${errorCount}`,
    };
  }
}

/**
 * Brings the nodes up to date in place, and returns the topmost that changed, or undefined if they are other nodes now.
 * While VS Code redraws a node, a command on one below it gets no row, so no more is redrawn than has changed.
 */
function update(nodes: readonly TreeNode[], fresh: readonly TreeNode[]): TreeNode[] | undefined {
  if (nodes.length !== fresh.length || nodes.some(({ item }, at) => item.id !== fresh[at]?.item.id)) return undefined;
  const own = ({ row }: TreeNode): string => JSON.stringify({ ...row, children: undefined });
  return nodes.flatMap((node, at) => {
    const next = fresh[at] ?? node;
    const below = own(node) === own(next) ? update(node.children, next.children) : undefined;
    return below ?? Object.assign(node, next);
  });
}

function nodesOf(rows: readonly Row[], parentId: string, isBelowStale = false): TreeNode[] {
  // VS Code refuses a whole tree in which two items share an id.
  return [...new Map(rows.map((row) => [row.id, row])).values()].map((own) => {
    const row = isBelowStale ? { ...own, isStale: true } : own;
    const id = `${parentId}\n${row.id}`;
    const secondLine = secondLineOf(row, id);
    const below = nodesOf(row.children ?? [], id, row.isStale);
    const children = secondLine ? [{ row, item: secondLine, children: [] }, ...below] : below;
    return { row, item: treeItemOf(row, id), children };
  });
}
