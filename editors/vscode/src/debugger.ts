import { homedir } from "node:os";
import * as vscode from "vscode";
import { commandLine, execute } from "./binary";

export const adapter: vscode.DebugAdapterDescriptorFactory = {
  async createDebugAdapterDescriptor(session) {
    const folder = session.workspaceFolder?.uri ?? vscode.Uri.file(homedir());
    await execute(folder, "version", []); // the editor's own message would not say what to install
    const { program, args } = commandLine(folder, "debug");
    return new vscode.DebugAdapterExecutable(program, [...args, "--dap"], { cwd: folder.fsPath });
  },
};

/** Without a launch.json, F5 debugs the open file. */
export const configurations: vscode.DebugConfigurationProvider = {
  resolveDebugConfiguration(_folder, given) {
    return given.request
      ? given
      : { ...given, type: "pepcheck", request: "launch", name: "This file", program: "${file}" };
  },
};

export async function pickProcess(): Promise<string | undefined> {
  const id = await vscode.window.showInputBox({
    prompt: "The process id of a program that 'pepcheck build' made",
    validateInput: (text) => (/^\s*[1-9]\d*\s*$/.test(text) ? undefined : "A process id is a number, such as 4242"),
  });
  return id?.trim();
}

export async function attach(): Promise<void> {
  await vscode.debug.startDebugging(vscode.workspace.workspaceFolders?.[0], {
    type: "pepcheck",
    request: "attach",
    name: "A process",
    processId: "${command:pickProcess}",
  });
}
