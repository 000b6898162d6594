// Uses the extension as a person would. The tests share one editor, and run in order.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { after, before, describe, it } from "node:test";
import type { Locator } from "playwright-core";
import { Editor, obstacle } from "./editor";

const reason = obstacle();
assert(!reason || process.env.CI !== "true", reason);

void describe("in an editor", { skip: reason }, () => {
  let editor: Editor;
  before(() => (editor = new Editor()).start());
  after(() => editor.stop());

  let broken = false;
  function step(name: string, act: () => Promise<void>): void {
    void it(name, async (t) => {
      if (broken) {
        return t.skip("an earlier step failed");
      }
      try {
        broken = true;
        await act();
        broken = false;
      } finally {
        await editor.photograph(`${name} - end`);
      }
    });
  }
  const button = (name: string | RegExp, within?: Locator): Locator =>
    (within ?? editor.page).getByRole("button", { name }).first();
  const notification = (text: RegExp): Locator => editor.page.locator(".notification-toast", { hasText: text }).first();
  const shownPage = (): Locator =>
    editor.page.frameLocator("iframe.webview").frameLocator("#active-frame").locator("body");
  const debugBar = (): Locator => editor.page.locator(".debug-toolbar");

  async function act(row: string, action: string): Promise<void> {
    await editor.test(row).hover();
    await button(new RegExp(`^${action}( \\(|$)`), editor.test(row)).click();
  }

  async function stopDebugging(): Promise<void> {
    await button(/^(Stop|Disconnect)/, debugBar()).click();
    await debugBar().waitFor({ state: "hidden" });
  }

  step("a lock-order warning has its cycle as related locations", async () => {
    await editor.open("bank.pep");
    await editor.command("Focus on Problems View");
    await editor.row(/locks are taken in a cycle.*lock-order/).waitFor();
    await editor.row(/Ln 22, Col 28.*is locked here/).waitFor();
  });

  step("saving shows an error at its column, and takes it back", async () => {
    editor.write("names.pep", "\ufeff");
    await editor.row("names.pep").dblclick();
    await editor.page.locator('.monaco-editor.focused[data-uri$="names.pep"]').waitFor();
    await editor.page.keyboard.insertText('greet() { print("héllo 世界 😀" + nobody); }');
    await editor.page.keyboard.press("Control+S");
    await editor.row(/nobody.*\[Ln 1, Col 33\]/).waitFor();
    await editor.photograph("error");
    await editor.page.keyboard.press("Control+A");
    await editor.page.keyboard.press("Delete");
    await editor.page.keyboard.press("Control+S");
    await editor.row(/nobody/).waitFor({ state: "hidden" });
  });

  step("proved, bounded and failed tests are told apart", async () => {
    await editor.command("Focus on Test Explorer View");
    await editor.test("counter_test.pep").locator(".monaco-tl-twistie").click();
    await act("counter_test.pep", "Run Test");
    await editor
      .test(/counts_some.*bounded \(1\)/)
      .locator(".codicon-testing-passed-icon")
      .waitFor();
    await editor
      .test(/counts_both.*proved/)
      .locator(".codicon-testing-passed-icon")
      .waitFor();
    await editor
      .test(/loses_an_update.*assertion/)
      .locator(".codicon-testing-failed-icon")
      .waitFor();
  });

  step("a failing test leads to its page", async () => {
    await editor.test("loses_an_update").dblclick();
    await editor.link("Show the steps");
    await editor.photograph("failure");
    await editor.follow("Show the steps");
    await shownPage()
      .getByRole("heading", { name: /a hit was lost/ })
      .waitFor();
    await editor.photograph("page");
    await editor.command("View: Close Editor");
  });

  step("a failing test leads to the debugger's variables, and back in time", async () => {
    await editor.test("loses_an_update").dblclick();
    await editor.follow("Debug the failure");
    await editor.row(/^total\s*=\s*1$/).waitFor();
    await editor.row(/^expected\s*=\s*2$/).waitFor();
    await editor.page.locator(".exception-widget", { hasText: "a hit was lost" }).waitFor();
    await editor.photograph("debugger");
    await button(/^Step Back/, debugBar()).click(); // to the start of the line that failed
    await editor.page.getByText("Paused on step").first().waitFor();
    await editor.row(/counter_test.pep.*17:1/).waitFor();
    await button(/^Step Back/, debugBar()).click();
    await editor.row(/counter_test.pep.*16:1/).waitFor();
    await editor.row(/^expected\s*=/).waitFor({ state: "hidden" });
    await editor.row(/^total\s*=\s*1$/).waitFor();
    await stopDebugging();
  });

  step("a test that passes stops at a breakpoint", async () => {
    await editor.command("Focus on Test Explorer View");
    await editor.test("counts_both").dblclick();
    await editor.page.locator(".view-line", { hasText: /if\s\(sum/ }).click();
    await editor.page.keyboard.press("F9");
    await act("counts_both", "Debug Test");
    await editor.row(/^sum\s*=\s*2$/).waitFor();
    await editor.photograph("breakpoint");
    await stopDebugging();
  });

  step("coverage marks the lines that no run reached", async () => {
    await editor.command("Focus on Test Explorer View");
    await act("counts_both", "Run Test with Coverage");
    await editor.row(/counter_test.pep.*%/).click();
    const gutter = (kind: string, line: number): Locator =>
      editor.page.locator(`.line-numbers.coverage-deco-${kind}`, { hasText: new RegExp(`^${line}$`) });
    await editor.page.locator(".view-line", { hasText: /too\smany/ }).waitFor();
    await gutter("miss", 27).waitFor();
    await gutter("hit", 26).waitFor();
    await editor.photograph("coverage");
    await editor.command("Test: Clear Coverage");
  });

  step("main is explored", async () => {
    await editor.open("bank.pep");
    await editor.page.keyboard.press("Control+End");
    await editor.follow("Explore");
    const verdict = notification(/bank.pep: deadlock: saver and spender wait for each other/);
    await verdict.waitFor();
    await editor.photograph("explore");
    await button("Show the Page", verdict).click();
    await shownPage()
      .getByRole("heading", { name: /wait for each other/ })
      .waitFor();
    await editor.photograph("deadlock page");
    await editor.command("View: Close Editor");
    await editor.command("Focus on Problems View");
    await editor.row(/spender holds savings/).waitFor();
    await editor.row("deadlock: saver").click();
    await editor.follow("Debug the failure");
    await editor.row(/^amount\s*=\s*10$/).waitFor();
    await editor.photograph("deadlock in the debugger");
    await stopDebugging();
  });

  step("a process is attached to", async () => {
    const binary = path.join(editor.workspace, "idle");
    execFileSync("pepcheck", ["build", `${binary}.pep`, "-o", binary]);
    const program = spawn(binary);
    try {
      await once(program.stdout, "data");
      await editor.command("pepcheck: Attach to a Process");
      await editor.page.getByText("The process id of").first().waitFor();
      await editor.page.keyboard.type(`${program.pid}\n`);
      await editor.page.locator('.monaco-editor[data-uri$="idle.pep"] .debug-top-stack-frame-line').waitFor();
      await editor.photograph("attached");
      await stopDebugging();
      assert.equal(program.exitCode ?? program.signalCode, null);
    } finally {
      program.kill("SIGKILL");
    }
  });

  step("a change withdraws verdicts, and an error fails the file's tests", async () => {
    await editor.command("Focus on Test Explorer View");
    await editor.test(/counts_both.*proved/).waitFor();
    editor.write("broken_test.pep", "[Test] calls_nobody() { nobody(); }");
    await editor.test("broken_test.pep").waitFor();
    await editor.test(/counts_both.*proved/).waitFor({ state: "hidden" });
    await act("broken_test.pep", "Run Test");
    await editor.test("broken_test.pep").locator(".codicon-testing-error-icon").waitFor();
  });

  step("what is missing is named", async () => {
    editor.configure({ "pepcheck.path": "absent" });
    await notification(/'absent' was not found. Install pepcheck/).waitFor();
    await editor.photograph("no pepcheck");
    await editor.command("Notifications: Clear All Notifications");
    editor.configure({ "pepcheck.path": editor.pepcheckWithoutGo() });
    await editor.open("bank.pep");
    await editor.page.keyboard.press("Control+End");
    await editor.follow("Debug");
    await editor.page
      .getByText(/needs Go .* install it from/)
      .first()
      .waitFor();
  });

  step("a file without a folder is checked", async () => {
    await editor.openAlone("bank.pep");
    await editor.command("Focus on Problems View");
    await editor.row(/locks are taken in a cycle.*lock-order/).waitFor();
  });
});
