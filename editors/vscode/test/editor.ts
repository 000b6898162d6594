// A real editor for tests: code-server on loopback with the packaged extension, shown in headless Chromium.

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";

const root = path.resolve(__dirname, "../..");
const extension = path.join(root, "pepcheck.vsix");

function find(program: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders.map((folder) => path.join(folder, program)).find((file) => existsSync(file));
}

/** Says why there can be no editor on this machine, if so. */
export function obstacle(): string | undefined {
  const missing = ["code-server", "chromium", "pepcheck", "go"].filter((program) => !find(program));
  if (missing.length > 0) {
    return `not on the PATH: ${missing.join(", ")}`;
  }
  return existsSync(extension) ? undefined : `there is no ${extension}`;
}

const browserFlags = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
};

export class Editor {
  private readonly scratch = mkdtempSync(path.join(tmpdir(), "pepcheck-editor-"));
  readonly workspace = path.join(this.scratch, "my service");
  private server?: ChildProcess;
  private browser?: Browser;
  private opened?: Page;

  get page(): Page {
    if (!this.opened) {
      throw new Error("the editor has not started");
    }
    return this.opened;
  }

  async start(): Promise<void> {
    cpSync(path.join(root, "test/workspace"), this.workspace, { recursive: true });
    const password = randomUUID();
    const address = await this.serve(password);
    this.browser = await chromium.launch({ executablePath: find("chromium"), args: browserFlags });
    const page = (this.opened = await this.browser.newPage({ viewport: { width: 1280, height: 800 } }));
    page.setDefaultTimeout(Number(process.env.PATIENCE ?? 120) * 1000);
    await page.request.post(`${address}login`, { form: { password }, maxRedirects: 0 });
    await page.goto(`${address}?folder=${encodeURIComponent(this.workspace)}`);
    await this.row("bank.pep").waitFor();
  }

  private async serve(password: string): Promise<string> {
    const data = path.join(this.scratch, "data");
    mkdirSync(path.join(data, "User"), { recursive: true });
    writeFileSync(path.join(data, "User/settings.json"), JSON.stringify(quietSettings));
    const flags = [
      "--user-data-dir",
      data,
      "--extensions-dir",
      `${data}/extensions`,
      "--config",
      `${data}/config.yaml`,
    ];
    const env = {
      ...process.env,
      PASSWORD: password,
      EXTENSIONS_GALLERY: "{}", // no marketplace
      VSCODE_CLI: "1", // keep this PATH, instead of taking a login shell's
    };
    execFileSync("code-server", [...flags, "--install-extension", extension], { env });
    flags.push("--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy");
    const server = spawn("code-server", [...flags, "--disable-workspace-trust"], {
      env,
      detached: true, // a group of its own, to be ended with all that it starts
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.server = server;
    return new Promise((resolve, reject) => {
      server.on("exit", () => reject(new Error("code-server ended before it listened")));
      createInterface(server.stdout).on("line", (line) => {
        const address = /listening on (http:\S+)/.exec(line)?.[1];
        if (address) {
          resolve(address);
        }
      });
    });
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  write(file: string, text: string): void {
    mkdirSync(path.dirname(path.join(this.workspace, file)), { recursive: true });
    writeFileSync(path.join(this.workspace, file), text, { mode: 0o755 });
  }

  configure(settings: Record<string, string | string[]>): void {
    this.write(".vscode/settings.json", JSON.stringify(settings));
  }

  /** Returns the name of a program that is pepcheck on a machine without Go. */
  pepcheckWithoutGo(): string {
    symlinkSync(find("pepcheck") ?? "", path.join(this.workspace, "pepcheck"));
    this.write("without-go", '#!/bin/sh\nPATH=/nowhere exec ./pepcheck "$@"\n');
    return "./without-go";
  }

  /** Finds a row of any tree or list. */
  row(text: string | RegExp): Locator {
    return this.page.locator(".monaco-list-row:visible", { hasText: text }).first();
  }

  /** Finds a row of the Testing view, whose names other views repeat. */
  test(text: string | RegExp): Locator {
    return this.page.locator(".test-explorer .monaco-list-row", { hasText: text }).first();
  }

  /** Waits for a link above a line of code. The editor renews its links only while it has the focus. */
  async link(title: string): Promise<Locator> {
    const link = this.page.locator(".codelens-decoration a:visible", { hasText: new RegExp(`^${title}$`) }).first();
    await this.command("Focus Active Editor Group");
    await link.waitFor();
    return link;
  }

  async follow(title: string): Promise<void> {
    await (await this.link(title)).click();
  }

  async command(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  async open(file: string): Promise<void> {
    await this.pick(file, file);
    await this.page.locator(`.editor-instance .monaco-editor[data-uri$="${file}"]`).waitFor();
  }

  /** Loads a new window that has one file and no folder. */
  async openAlone(file: string): Promise<void> {
    const address = new URL(this.page.url());
    const payload = [["openFile", `vscode-remote://${address.host}${encodeURI(path.join(this.workspace, file))}`]];
    address.search = new URLSearchParams({ ew: "true", payload: JSON.stringify(payload) }).toString();
    await this.page.goto(address.href);
    await this.page.locator(`.editor-instance .monaco-editor[data-uri$="${file}"]`).waitFor();
  }

  private async pick(typed: string, choice: string): Promise<void> {
    await this.page.locator(".command-center-center").click();
    const picker = this.page.locator(".quick-input-widget");
    await picker.locator("input[type=text]").fill(typed);
    await picker.locator(".monaco-list-row", { hasText: choice }).first().click();
  }

  /** Saves a picture in the folder that SCREENSHOTS names, if it names one. */
  async photograph(name: string): Promise<void> {
    if (process.env.SCREENSHOTS) {
      await this.page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
    }
  }
}
