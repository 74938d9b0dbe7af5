// The site as people use it: real keys, pointers, fingers and files, judged by what comes back and what is on screen.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { PNG, SOFTWARE_WEBGPU, Tab, launch, serve, until } = require("./rig.js");

/** Boxes of a 960 x 600 page. */
const WORLD = [0, 80, 960, 440];
const MESSAGE = [0, 500, 960, 60];

const isLive = (red) => red > 200;
const isError = (red, green, blue) => red > 150 && green < 0.6 * red && Math.abs(green - blue) < 12;
const saved = (name) => path.join(__dirname, "../../tests/saves", name);

let browser, server, site;
before(async () => ([browser, { server, site }] = await Promise.all([launch(SOFTWARE_WEBGPU), serve()])));
after(() => Promise.all([browser.close(), server.close()]));
const open = (t, options) => Tab.open(t, browser, site, options);

test("a link opens its pattern, and keys run it to the known result", async (t) => {
  const tab = await open(t);
  await tab.go("pattern=r-pentomino", /generation 0 /);
  await tab.shows("r-pentomino", WORLD, isLive, (count) => count > 1000);
  await tab.press("Space", "Space", "Space", "b");
  await tab.titled(/generation 2 /);
  await tab.answer("Shift+N", "1103");
  await tab.titled(/generation 1,103 /);
  const cells = (await tab.download("Control+Shift+S", "ash.lif")).toString();
  assert.equal(cells.match(/^-?\d+ -?\d+$/gm).length, 116);

  await tab.press("Shift+C");
  await tab.shows("census", [660, 100, 80, 400], (red, green) => Math.min(red, green) > 200, (count) => count > 200);
  await tab.copies(() => tab.click("Copy"), /generation 1,103.*\n +8 +block +xs4_33/);

  await tab.press("Alt+t");
  await tab.titled(/^Untitled/);
  await tab.answer("p", "gosper");
  await tab.titled(/^Gosper/);
  await tab.answer("Shift+N", "1000000000000");
  await tab.titled(/generation 1,000,000,000,000 /);
  await tab.press("Alt+w");
  await tab.titled(/generation 1,103 /);
});

test("files come by picker, drop and paste, and go as downloads", async (t) => {
  const tab = await open(t);
  await tab.go("pattern=blinker");
  const picture = PNG.sync.read(await tab.download("Control+e", "blinker.png"));
  // The picture is the whole view, 960 pixels wide, rounded up to whole cells of 32.
  assert.equal(picture.width, 992);
  assert.ok(picture.data.some((value, at) => at % 4 === 0 && value > 200));
  assert.equal((await tab.download("Control+g", "blinker.gif")).toString("latin1", 0, 6), "GIF89a");

  for (const [version, generation] of [[1, 150], [3, 30]]) {
    const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.press("Control+o")]);
    await chooser.setFiles(saved(`version-${version}.ember`));
    await tab.titled(new RegExp(`generation ${generation} `));
    assert.deepEqual(await tab.download("Control+Shift+S", "now.rle"), fs.readFileSync(saved(`version-${version}.rle`)));
  }

  const session = await tab.page.context().newCDPSession(tab.page);
  const data = { items: [], files: [saved("version-2.ember")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) await session.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
  await tab.titled(/generation 1,000,000,000,150 /);

  await tab.go("rle=" + encodeURIComponent("x = 0, y = 0\n!"));
  await tab.page.evaluate(() => navigator.clipboard.writeText("x = 3, y = 3\nbo$2bo$3o!"));
  await tab.page.context().clearPermissions();
  await tab.press("Control+v");
  await tab.shows("paste", WORLD, (red, green, blue) => blue > 180 && red < 120, (count) => count > 100);
  await tab.press("Enter");
  await tab.titled(/^\*/);
  await tab.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  assert.equal(await tab.cells(), "bo$2bo$3o!");
});

test("edits and settings survive a reload and a lost device", async (t) => {
  const tab = await open(t);
  await tab.page.addInitScript(() => {
    const request = globalThis.GPUAdapter?.prototype.requestDevice;
    if (!request) return;
    GPUAdapter.prototype.requestDevice = async function (wanted) {
      return (globalThis.device = await request.call(this, wanted));
    };
  });
  await tab.go("pattern=glider");
  await tab.press("Space");
  await tab.titled(/generation 1 /);
  await tab.page.mouse.move(100, 150);
  await tab.page.mouse.down();
  await tab.page.mouse.move(300, 150, { steps: 3 });
  await tab.page.mouse.up();
  await tab.titled(/^\*.*generation 1 /);
  const cells = await tab.cells();

  const lost = await tab.page.evaluateHandle(() => (device.destroy(), device));
  await tab.page.waitForFunction((lost) => device !== lost, lost);
  await tab.shows("recovered", WORLD, isLive, (count) => count > 1000);
  assert.equal(await tab.cells(), cells);

  await tab.press("c", "c");
  const isPaper = (red, green, blue) => Math.min(red, green, blue) > 220;
  await tab.shows("paper", WORLD, isPaper, (count) => count > 300_000);
  await tab.page.reload();
  await tab.titled(/^Glider.*generation 0 /);
  await tab.control("Restore");
  await tab.press("Enter");
  await tab.titled(/^\*.*generation 1 /);
  assert.equal(await tab.cells(), cells);

  // The download may have been cancelled.
  await tab.download("Control+Shift+S", "kept.ember");
  await tab.titled(/^[^*]/);
  // The restored world is not the library's glider, so the address no longer names that.
  assert.doesNotMatch(tab.page.url(), /glider/);
  await tab.go("pattern=glider", /^Glider.*generation 0 /);
  await tab.control("Restore");
  await tab.press("Enter");
  await tab.titled(/^\*.*generation 1 /);
});

test("a copied link opens the same cells, and a link's text stays text", async (t) => {
  const tab = await open(t);
  const name = "<img src=x onerror=alert(1)>";
  await tab.go("rle=" + encodeURIComponent(`#N ${name}\nx = 3, y = 3, rule = B36/S23\nb2o$2o$bo!`));
  await tab.press("Space");
  await tab.titled(/generation 1 /);
  const cells = await tab.cells();
  await tab.click("File");
  const link = await tab.copies(() => tab.click("Copy link"), /#rle=.*B36/);
  assert.equal(link, tab.page.url());
  await tab.go(link.split("#")[1], /generation 1 /);
  assert.ok((await tab.page.title()).startsWith(name));
  assert.equal(await tab.page.locator("img").count(), 1);
  assert.equal(await tab.cells(), cells);

  await tab.go(`rle=${"ob".repeat(130_000)}!&run`, /^Untitled.*generation 0 /);
  await tab.shows("oversized", MESSAGE, isError, (count) => count > 200);
});

test("the address follows the pattern that is open, and comments in Chinese are legible", async (t) => {
  const tab = await open(t);
  const inks = [];
  for (const comment of ["一一一", "鬱鬱鬱"]) {
    await tab.go("rle=" + encodeURIComponent(`#C ${comment}\n2o$2o!`));
    await tab.press("Shift+I");
    await tab.shows("info", [940, 300, 8, 100], (red) => red > 18, (count) => count === 800);
    inks.push(await tab.shows("chinese", [530, 70, 200, 120], (red) => red > 90, (count) => count > 0));
  }
  assert.ok(inks[1] > inks[0] + 100, `${inks}`);

  await tab.answer("p", "pulsar");
  await tab.titled(/^Pulsar/);
  await tab.page.reload();
  await tab.titled(/^Pulsar/);
});

test("an embedded viewer runs, and cannot be edited", async (t) => {
  const tab = await open(t, { viewport: { width: 600, height: 360 } });
  await tab.go("pattern=pulsar&embed&run", /Run/);
  await tab.page.mouse.click(300, 20);
  await tab.press("Control+5", "Enter", "r");
  await tab.titled(/^Pulsar.*generation 0 /);
  await tab.shows("embed", [0, 0, 600, 320], isLive, (count) => count > 1000);
  await tab.shows("embed", [0, 0, 100, 30], (...colour) => Math.max(...colour) > 120, (count) => count === 0);
});

test("an embedded viewer leaves the keyboard with its page", async (t) => {
  const tab = await open(t);
  await tab.page.route(`${site}blog`, (route) =>
    route.fulfill({ contentType: "text/html", body: `<link rel=icon href=glider.svg><input autofocus><iframe src="./#pattern=pulsar&embed&run"></iframe>` }),
  );
  await tab.page.goto(`${site}blog`);
  await tab.page.frameLocator("iframe").locator("main").waitFor({ state: "hidden" });
  await tab.shows("blog", [160, 0, 320, 160], (red, green, blue) => red + green + blue < 100, (count) => count > 10_000);
  await tab.page.keyboard.type("life");
  assert.equal(await tab.page.locator("body > input").inputValue(), "life");
});

test("Explore lists rules, and a click opens one with its ship", async (t) => {
  const tab = await open(t);
  await tab.go("pattern=r-pentomino");
  await tab.press("u");
  await tab.click("Explore");
  const names = async () => (await tab.controls()).map((control) => control.name);
  const found = async () => (await names()).find((name) => /^B.*\/S/.test(name) && !name.includes("B3/S23"));
  await until(async () => (await found()) && (await names()).includes("Explore"), names, 300_000);
  await tab.click(await found());
  await tab.titled(/ ship - /);
});

test("#verify agrees with the reference", async (t) => {
  const tab = await open(t);
  await tab.go("verify", /Checking/);
  await tab.titled(/^Verified/, 900_000);
  assert.match(await tab.words(), /agrees in all \d+ worlds/);
});
