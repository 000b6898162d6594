// The extension only carries things between the editor and the pepcheck program, which decides everything.
// This file wires up the parts, and brings checks and tests up to date when files change.

import * as path from "node:path";
import * as vscode from "vscode";
import { ask, complain, folderOf } from "./binary";
import { adapter, attach, configurations, pickProcess } from "./debugger";
import { debugFinding, showSteps } from "./findings";
import { Problems } from "./problems";
import { debugProgram, explore, mainLinks } from "./programs";
import { Tests } from "./tests";

const pepperFiles = { scheme: "file", language: "pep" };

/** How long to wait for the rest of a burst of changes, such as a checkout, in milliseconds. */
const settling = 100;

export function activate(context: vscode.ExtensionContext): void {
  const problems = new Problems();
  const tests = new Tests(problems, refresh);
  const refreshed = new vscode.EventEmitter<void>();
  let current = new vscode.CancellationTokenSource();
  let timer: NodeJS.Timeout | undefined;

  async function refresh(): Promise<void> {
    current.cancel();
    current = new vscode.CancellationTokenSource();
    const { token } = current;
    refreshed.fire();
    const folders = await pepperFolders();
    await Promise.all([tests.discover(folders, token), check(problems, folders, token)]).catch(complain);
  }

  function refreshSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void refresh(), settling);
  }

  function outdate(): void {
    tests.outdate();
    problems.drop((subject) => subject.startsWith("search "));
    refreshSoon();
  }

  // Saves are taken at once, since the watcher can tell of one after the search that it preceded.
  const justSaved = new Set<string>();
  function onSave({ uri, languageId }: vscode.TextDocument): void {
    if (languageId === pepperFiles.language) {
      justSaved.add(uri.fsPath);
      setTimeout(() => justSaved.delete(uri.fsPath), 2000);
      outdate();
    }
  }
  const onDisk = (uri: vscode.Uri): void => (justSaved.has(uri.fsPath) ? refreshSoon() : outdate());

  const watcher = vscode.workspace.createFileSystemWatcher("**/{*.pep,pep.toml,pep.lock}");
  context.subscriptions.push(
    problems,
    tests,
    refreshed,
    watcher,
    watcher.onDidChange(onDisk),
    watcher.onDidCreate(onDisk),
    watcher.onDidDelete(outdate),
    vscode.workspace.onDidSaveTextDocument(onSave),
    vscode.workspace.onDidRenameFiles(outdate), // the watcher does not tell of the files in a folder
    vscode.workspace.onDidDeleteFiles(outdate),
    vscode.workspace.onDidChangeWorkspaceFolders(refreshSoon),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("pepcheck") && outdate()),
    vscode.languages.registerCodeLensProvider(pepperFiles, problems),
    vscode.languages.registerCodeLensProvider(pepperFiles, mainLinks(refreshed.event)),
    vscode.debug.registerDebugAdapterDescriptorFactory("pepcheck", adapter),
    vscode.debug.registerDebugConfigurationProvider("pepcheck", configurations),
    vscode.commands.registerCommand("pepcheck.pickProcess", pickProcess),
    command("pepcheck.explore", (file?: vscode.Uri) => explore(problems, file)),
    command("pepcheck.debugProgram", debugProgram),
    command("pepcheck.debugFinding", debugFinding),
    command("pepcheck.showSteps", showSteps),
    command("pepcheck.attach", attach),
    new vscode.Disposable(() => {
      clearTimeout(timer);
      current.cancel();
    }),
  );
  void refresh();
}

function command<Argument>(name: string, act: (argument: Argument) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, (argument: Argument) => act(argument).catch(complain));
}

/** Returns the workspace folders that have a Pepper file outside hidden folders, which pepcheck passes over. */
async function pepperFolders(): Promise<vscode.Uri[]> {
  const found = await Promise.all(
    (vscode.workspace.workspaceFolders ?? []).map(async (folder) => {
      const files = await vscode.workspace.findFiles(new vscode.RelativePattern(folder, "**/*.pep"), "**/.*/**", 1);
      return files.length > 0 ? [folder.uri] : [];
    }),
  );
  return found.flat();
}

/**
 * Checks whole folders, since an edit in one file can break another or close a cycle of locks in it.
 * Open files that are in no folder are checked by themselves.
 */
async function check(problems: Problems, folders: vscode.Uri[], token: vscode.CancellationToken): Promise<void> {
  const strays = vscode.workspace.textDocuments
    .filter((d) => vscode.languages.match(pepperFiles, d) > 0 && !vscode.workspace.getWorkspaceFolder(d.uri))
    .map(({ uri }) => ({ folder: folderOf(uri), target: uri.fsPath }));
  const wanted = [...folders.map((folder) => ({ folder, target: "." })), ...strays].filter(({ folder }) =>
    vscode.workspace.getConfiguration("pepcheck", folder).get<boolean>("checkOnSave"),
  );
  const checked = await Promise.all(
    wanted.map(async (w) => ({ ...w, report: await ask(w.folder, "check", [w.target], token) })),
  );
  if (!token.isCancellationRequested) {
    problems.drop((subject) => subject.startsWith("check "));
    for (const { folder, target, report } of checked) {
      problems.set(`check ${path.resolve(folder.fsPath, target)}`, folder, report.diagnostics);
    }
  }
}
