// The site in an article, and for those who use a screen reader or want less motion.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { SOFTWARE_WEBGL, Tab, launch, serve, until } = require("./rig.js");

let browser, server, site;
before(
  async () => ([browser, { server, site }] = await Promise.all([launch(SOFTWARE_WEBGL), serve()])),
);
after(() => Promise.all([browser.close(), server.close()]));

/** A long page with a running viewer at its top. */
async function article(t, options) {
  const tab = await Tab.open(t, browser, site, options);
  const body = `<meta name=viewport content="width=device-width"><link rel=icon href=glider.svg>
    <iframe src="./#pattern=glider&embed&run" style="width:100%;height:300px;border:0"></iframe>
    <div style="height:5000px"></div>`;
  await tab.page.route(`${site}article`, (route) =>
    route.fulfill({ contentType: "text/html", body }),
  );
  await tab.page.goto(`${site}article`);
  const viewer = tab.page.frameLocator("iframe");
  await viewer.getByRole("button", { name: "Pause" }).waitFor();
  const scrolled = () => tab.page.evaluate(() => scrollY);
  return { tab, viewer, scrolled };
}

test("an embedded viewer lets the wheel scroll its article until it is clicked", async (t) => {
  const { tab, scrolled } = await article(t);
  await tab.page.mouse.move(300, 200);
  await tab.page.mouse.wheel(0, 50);
  await until(async () => (await scrolled()) === 50, scrolled);
  await tab.page.mouse.click(300, 100);
  await tab.page.mouse.wheel(0, 50);
  await tab.shoot("article");
  assert.equal(await scrolled(), 50);
});

test("an embedded viewer rests while it is out of sight", async (t) => {
  const { tab, viewer } = await article(t);
  const press = (name) => viewer.getByRole("button", { name, exact: true }).dispatchEvent("click");
  await press("Return to the start");
  await viewer.getByText("generation 0,").waitFor();
  await tab.page.evaluate(() => scrollTo(0, 3000));
  await tab.shoot("scrolled");
  await press("Run");
  // Showing that nothing happens takes time. Sixty generations would pass in this much.
  await tab.page.waitForTimeout(2000);
  await viewer.locator("canvas").dispatchEvent("keydown", { key: "Escape", code: "Escape" });
  await tab.page.evaluate(() => scrollTo(0, 0));
  await viewer.getByText("generation 0,").waitFor();
});

test("on a phone it fits its column, lets a finger scroll, and opens the editor", async (t) => {
  const viewport = { width: 320, height: 568 };
  const { tab, viewer, scrolled } = await article(t, { viewport, hasTouch: true, isMobile: true });
  await tab.shoot("embed-phone");
  let right = 0;
  for (const button of await viewer.locator("#controls button").all()) {
    const box = await button.boundingBox();
    assert.ok(box.width >= 43.5 && box.x + box.width <= 312, await button.textContent());
    right = Math.max(right, box.x + box.width);
  }
  const editor = await viewer.getByRole("button", { name: "Open in the editor" }).boundingBox();
  const tap = tab.page.touchscreen.tap(right - 22, editor.y + 22);
  const [opened] = await Promise.all([tab.page.context().waitForEvent("page"), tap]);
  await opened.waitForURL(/#pattern=glider&run$/);
  await opened.close();

  await tab.page.reload();
  await viewer.getByRole("button", { name: "Pause" }).waitFor();
  const session = await tab.page.context().newCDPSession(tab.page);
  for (const [type, y] of [
    ["touchStart", 220],
    ["touchMove", 170],
    ["touchMove", 100],
  ]) {
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 150, y }] });
  }
  await until(async () => (await scrolled()) > 50, scrolled);
});

test("a screen reader gets the controls, the status and each question", async (t) => {
  const tab = await Tab.open(t, browser, site);
  const press = (name) => tab.page.getByRole("button", { name }).first().dispatchEvent("click");
  await tab.go("pattern=r-pentomino");
  await press("One step");
  await tab.says(/R-pentomino, generation 1, population 6\./);
  await tab.press("e", "Space", "Alt+t", "e", "Space", "Alt+w");
  const question = tab.page.getByRole("alertdialog", { name: "Save your edits?" });
  assert.match(await question.textContent(), /Untitled has edits.*Save.*Discard.*Cancel/);
  await press("Cancel");
  await question.waitFor({ state: "detached" });

  const count = () =>
    new Promise((resolve) => {
      indexedDB.open("emberlife").onsuccess = ({ target }) => {
        const request = target.result.transaction("autosaves").objectStore("autosaves").count();
        request.onsuccess = () => resolve(request.result);
      };
    });
  await until(
    async () => (await tab.page.evaluate(count)) === 2,
    () => "two autosaves",
  );
  await tab.page.reload();
  await tab.says(/in 2 tabs.*R-pentomino.*Untitled/, "#question");
  await tab.shoot("restore");
  await press("Restore");
  await tab.says(/Untitled, generation 0, population 1\./);
  await tab.press(";");
  await tab.says(/R-pentomino, generation 1,/);
});

test("the tour waits for someone who wants less motion", async (t) => {
  const tab = await Tab.open(t, browser, site, { reducedMotion: "reduce" });
  await tab.go("");
  await tab.says(/R-pentomino, generation 0,/);
  await tab.control("Run");
});

test("a screen reader follows the keyboard through a menu, and out of the canvas", async (t) => {
  const tab = await Tab.open(t, browser, site);
  await tab.go("pattern=block");
  await tab.press("Shift+Tab");
  assert.equal(await tab.page.locator("canvas:focus").count(), 0);
  await tab.page.locator("canvas").focus();
  await tab.press("w");
  await tab.says(/Numbers count live neighbours/, "#notice");
  await tab.press("F10");
  await tab.says(/^File/, "#focus");
  await tab.control("New world");
  await tab.press("ArrowDown");
  await tab.says(/^New world/, "#focus");
  await tab.shoot("menu-focus");
});
