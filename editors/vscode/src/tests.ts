// The Testing view: an item for each file with tests, and under it one for each test.

import * as vscode from "vscode";
import { ask, complain } from "./binary";
import { Coverage } from "./coverage";
import { Places } from "./places";
import type { Problems } from "./problems";
import { noVerdict, Run, testID } from "./run";

export class Tests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("pepcheck", "pepcheck");
  private changes = 0;

  constructor(problems: Problems, refresh: () => Promise<void>) {
    const { Run: plain, Debug: debug, Coverage: coverage } = vscode.TestRunProfileKind;
    const handler = async (request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> => {
      const before = this.changes;
      await new Run(this.controller, request, token, problems).perform().catch(complain);
      if (this.changes !== before) {
        this.withdraw(); // the code changed while it ran
      }
    };
    this.controller.createRunProfile("Explore", plain, handler, true);
    this.controller.createRunProfile("Debug", debug, handler, true);
    this.controller.createRunProfile("Coverage", coverage, handler, true).loadDetailedCoverage = async (_run, file) =>
      file instanceof Coverage ? file.lines : [];
    this.controller.refreshHandler = refresh;
  }

  /** Brings the tests of the workspace folders up to date. Items that stay keep their results. */
  async discover(folders: vscode.Uri[], token: vscode.CancellationToken): Promise<void> {
    const listings = await Promise.all(
      folders.map(async (folder) => ({ folder, listing: await ask(folder, "list", [], token) })),
    );
    if (token.isCancellationRequested) {
      return;
    }
    const files = new Map<string, { item: vscode.TestItem; tests: Map<string, vscode.TestItem> }>();
    for (const { folder, listing } of listings) {
      listing.diagnostics?.forEach((refusal) => complain(refusal.message));
      const places = new Places(folder);
      for (const test of listing.tests ?? []) {
        const uri = places.uri(test.file);
        const file = files.get(uri.fsPath) ?? {
          item: this.itemIn(this.controller.items, uri.fsPath, vscode.workspace.asRelativePath(uri), uri),
          tests: new Map<string, vscode.TestItem>(),
        };
        const item = this.itemIn(file.item.children, testID(uri, test.name), test.name, uri);
        item.range = places.locate(test)?.range;
        file.tests.set(item.id, item);
        files.set(uri.fsPath, file);
      }
    }
    files.forEach(({ item, tests }) => item.children.replace([...tests.values()]));
    this.controller.items.replace([...files.values()].map(({ item }) => item));
  }

  /** Withdraws every verdict, since none holds for code that has changed. */
  outdate(): void {
    this.changes++;
    this.withdraw();
  }

  private withdraw(): void {
    this.controller.invalidateTestResults();
    this.controller.items.forEach((file) => file.children.forEach((test) => (test.description = noVerdict)));
  }

  dispose(): void {
    this.controller.dispose();
  }

  private itemIn(items: vscode.TestItemCollection, id: string, label: string, uri: vscode.Uri): vscode.TestItem {
    return items.get(id) ?? this.controller.createTestItem(id, label, uri);
  }
}
