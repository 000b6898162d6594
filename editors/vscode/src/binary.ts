// Runs the pepcheck program, and tells the user when that fails.

import { spawn } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import * as vscode from "vscode";
import type { Listing, Report, Suite } from "./report";

interface Answers {
  check: Report;
  explore: Report;
  replay: Report;
  test: Suite;
  list: Listing;
}

type Command = keyof Answers | "debug" | "version";

/** The program is missing, or is not one that the extension can use. */
class InstallError extends Error {}

/** Returns where pepcheck runs for a file: in its workspace folder, or else beside it. */
export function folderOf(file: vscode.Uri): vscode.Uri {
  return vscode.workspace.getWorkspaceFolder(file)?.uri ?? vscode.Uri.joinPath(file, "..");
}

/** Returns the program and arguments that run a command with the user's settings. */
export function commandLine(folder: vscode.Uri, command: Command): { program: string; args: string[] } {
  const settings = vscode.workspace.getConfiguration("pepcheck", folder);
  const name = settings.get<string>("path") || "pepcheck";
  const args: string[] = [command];
  if (command !== "list" && command !== "version") {
    args.push(...settings.get<string[]>("compileFlags", []));
  }
  if (command === "explore" || command === "test") {
    args.push(...settings.get<string[]>("searchFlags", []));
  }
  return { program: path.basename(name) === name ? name : path.resolve(folder.fsPath, name), args };
}

/** Runs a command to its end. Cancelling interrupts it, upon which a search still reports. */
export async function execute(
  folder: vscode.Uri,
  command: Command,
  more: string[],
  token?: vscode.CancellationToken,
): Promise<{ stdout: string; stderr: string; status: number | null }> {
  const { program, args } = commandLine(folder, command);
  const child = spawn(program, [...args, ...more], { cwd: folder.fsPath, stdio: ["ignore", "pipe", "pipe"] });
  const listener = token?.onCancellationRequested(() => child.kill());
  const ended = new Promise<number | null>((resolve, reject) => {
    child.on("close", resolve).on("error", (error: NodeJS.ErrnoException) => {
      const problem = error.code === "ENOENT" ? "was not found" : `cannot be run (${error.code})`;
      const remedy =
        "Install pepcheck from its release archive or .deb, and put it on your PATH or in the setting pepcheck.path.";
      reject(new InstallError(`The program '${program}' ${problem}. ${remedy}`));
    });
  });
  try {
    const [status, stdout, stderr] = await Promise.all([ended, text(child.stdout), text(child.stderr)]);
    return { status, stdout, stderr: stderr.trim() };
  } finally {
    listener?.dispose();
  }
}

const statusRejected = 2;
const statusFailure = 4;

/** Runs a command for its JSON. A bug or a rejected program is an answer, not an error. */
export async function ask<C extends keyof Answers>(
  folder: vscode.Uri,
  command: C,
  args: string[],
  token?: vscode.CancellationToken,
): Promise<Answers[C]> {
  const { status, stdout, stderr } = await execute(folder, command, ["--format=json", ...args], token);
  if (status === null && token?.isCancellationRequested) {
    throw new vscode.CancellationError();
  } else if (stdout === "" && status === statusRejected && command === "list") {
    throw new InstallError(
      "This pepcheck is older than the extension. Install the release that the extension is from.",
    );
  } else if (stdout === "" || status === null) {
    throw new Error(stderr || `pepcheck ${command} ended without a report`);
  } else if (status === statusFailure) {
    complain(stderr); // the report holds, but a file of it may be missing
  }
  return JSON.parse(stdout) as Answers[C];
}

/** Lends work the name of a file for pepcheck to write, and returns what that then holds, if it exists. */
export async function capture<T>(work: (file: string) => Promise<T>): Promise<[T, string | undefined]> {
  const scratch = await mkdtemp(path.join(tmpdir(), "pepcheck-"));
  try {
    const file = path.join(scratch, "output");
    return [await work(file), await readFile(file, "utf8").catch(() => undefined)];
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Keeps text from becoming a link in a notification, where a link can run a command. */
export function unlinked(message: string): string {
  return message.replaceAll("](", "]\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows an error, unless it only says that the user cancelled. */
export function complain(error: unknown): void {
  if (error instanceof vscode.CancellationError) {
    return;
  }
  const buttons = error instanceof InstallError ? ["Open Settings"] : [];
  void vscode.window
    .showErrorMessage(unlinked(messageOf(error)), ...buttons)
    .then((chosen) => chosen && vscode.commands.executeCommand("workbench.action.openSettings", "pepcheck.path"));
}
