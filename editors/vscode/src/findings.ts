// The two ways into a finding: its page, and the debugger.

import * as path from "node:path";
import * as vscode from "vscode";
import { ask, capture, folderOf } from "./binary";

/** The page's own content security policy lets only its own script run. */
export function showPage(title: string, html: string): void {
  const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
  vscode.window.createWebviewPanel("pepcheck.page", title, vscode.ViewColumn.Active, options).webview.html = html;
}

export async function showSteps(schedule: vscode.Uri): Promise<void> {
  const [report, html] = await capture((page) => ask(folderOf(schedule), "replay", ["--html", page, schedule.fsPath]));
  if (html === undefined) {
    throw new Error(report.diagnostics[0]?.message);
  }
  showPage(path.parse(schedule.fsPath).name, html);
}

export async function debugFinding(schedule: vscode.Uri): Promise<void> {
  await launch(schedule, { name: path.parse(schedule.fsPath).name, schedule: schedule.fsPath });
}

/** Starts the debugger in the workspace folder of a file. */
export async function launch(
  file: vscode.Uri,
  target: { name: string } & ({ schedule: string } | { program: string; test?: string }),
): Promise<void> {
  const configuration = { type: "pepcheck", request: "launch", ...target };
  if (await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), configuration)) {
    await vscode.commands.executeCommand("workbench.view.debug");
  }
}
