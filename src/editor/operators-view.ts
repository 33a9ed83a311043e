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
import type { Server } from './language-server';
import { actionItem, treeItemOf } from './tree-item';

const WAYS_OUT = [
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
export interface Node {
  readonly item: TreeItem;
  readonly row?: Row;
  readonly children: readonly Node[];
}

/** Draws the rows that the server sends. */
export class OperatorsView implements TreeDataProvider<Node>, Disposable {
  private readonly changes = new EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  readonly view: TreeView<Node> = window.createTreeView('kubeTriage.operators', {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  readonly onDidChangeVisibility: Event<unknown> = this.view.onDidChangeVisibility;
  private readonly subscriptions: Disposable;
  private roots: readonly Node[] = [];

  constructor(server: Server) {
    this.subscriptions = Disposable.from(
      this.view,
      this.changes,
      server.on(operatorsChanged, (view) => this.show(view)),
      server.onDidStop(() => this.show(STOPPED)),
      server.onDidStart(() => this.show({ state: 'loading', rows: [], errorCount: 0 })),
    );
  }

  get visible(): boolean {
    return this.view.visible;
  }

  getChildren(node?: Node): Node[] {
    return [...(node?.children ?? this.roots)];
  }

  getTreeItem({ item }: Node): TreeItem {
    return item;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private show({ state, context, message, rows, errorCount }: OperatorView): void {
    const waysOut = state === 'failed' ? WAYS_OUT.map((item) => ({ item, children: [] })) : [];
    this.roots = [...waysOut, ...nodesOf(rows, context ?? '')];
    this.view.description = context;
    this.view.message = message && withoutLinks(message);
    this.view.badge = { value: errorCount, tooltip: `Operator errors: ${errorCount}` };
    // The empty states are the welcome texts in package.json. One also shows while the first rows are on their way.
    void commands.executeCommand('setContext', 'kubeTriage.viewState', this.roots.length > 0 ? 'loading' : state);
    this.changes.fire(undefined);
  }
}

function nodesOf(rows: readonly Row[], parentId: string): Node[] {
  // VS Code refuses a whole tree in which two items share an id.
  return [...new Map(rows.map((row) => [row.id, row])).values()].map((row) => {
    const id = `${parentId}\n${row.id}`;
    return { row, item: treeItemOf(row, id), children: nodesOf(row.children ?? [], id) };
  });
}
