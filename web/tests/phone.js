// The site on a phone, driven by fingers alone wherever a user would have nothing else.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { SOFTWARE_WEBGL, launch, serve, until } = require("./rig.js");
const { checkLayout, openOnPhone } = require("./fingers.js");

const isLive = (red) => red > 200;

let browser, server, site;
before(
  async () => ([browser, { server, site }] = await Promise.all([launch(SOFTWARE_WEBGL), serve()])),
);
after(() => Promise.all([browser.close(), server.close()]));

const phone = (t, fragment, size) => openOnPhone(t, browser, site, fragment, size);

test("a link opens for looking, and the pen must be asked for", async (t) => {
  const tab = await phone(t, "pattern=block");
  const world = [0, 60, 320, 380];
  const near = await tab.shows("phone", world, isLive, (count) => count > 500);
  await tab.swipe([[60, 150]], [[80, 150]], [[60, 150]]);
  await tab.swipe(
    [
      [60, 250],
      [260, 250],
    ],
    [
      [85, 250],
      [235, 250],
    ],
    [
      [110, 250],
      [210, 250],
    ],
  );
  await tab.shows("pinched", world, isLive, (count) => count > near / 5 && count < near / 3);
  await tab.says(/population 4\./);

  // A pinch whose first finger sets out alone leaves no stroke.
  await tab.tap("Draw");
  await tab.touch("touchStart", [60, 120]);
  await tab.touch("touchMove", [100, 120]);
  await tab.titled(/^\*/);
  await tab.touch("touchStart", [100, 120], [300, 120]);
  await tab.touch("touchEnd");
  await tab.titled(/^Block/);

  // Nor does a touch on a panel that hides the world.
  await tab.press("g");
  await tab.control("Back to the world");
  await tab.swipe([[60, 430]], [[130, 430]], [[300, 430]]);
  await tab.tap("Back to the world");
  assert.equal(await tab.cells(), "2o$2o!");

  await tab.swipe([[60, 120]], [[130, 120]], [[300, 120]]);
  await tab.titled(/^\*/);
  assert.match(await tab.cells(), /^\d+o\d+\$\d+b2o\$\d+b2o!$/);
});

test("controls suit a finger, and nothing overlaps at 320 px or on its side", async (t) => {
  const onItsSide = await phone(t, "", [568, 320]);
  await checkLayout(onItsSide, "landscape");
  await onItsSide.page.close();
  const tab = await phone(t, "");
  await tab.tap("Pause");
  await checkLayout(tab, "tour");
  await tab.tap("Menu");
  await tab.tap("File");
  await tab.control("New world");
  await checkLayout(tab, "phone-menu", { mayOverlap: true });
  await tab.tap("New world");
  await tab.control("Create");
  await checkLayout(tab, "new-world", { mayOverlap: true });
  await tab.tap("Create");
  await tab.says(/population 0/);
  await tab.press("Control+5", "Control+a");
  await tab.control("Duplicate");
  await checkLayout(tab, "selection");
});

test("a tap in Explain gives the reason and edits nothing", async (t) => {
  const tab = await phone(t, "pattern=block");
  await tab.tap("Draw");
  await tab.tap("Explain");
  const isRinged = (red, green, blue) => blue > 220 && red < 120;
  await tab.page.touchscreen.tap(150, 230);
  await tab.shows("explain", [0, 60, 320, 340], isRinged, (count) => count > 100);
  await tab.titled(/^Block/);
  assert.equal(await tab.cells(), "2o$2o!");
});

test("any row of the library can be stamped, moved, and then placed or cancelled", async (t) => {
  const tab = await phone(t, "pattern=block");
  for (const ending of ["Cancel", "Place"]) {
    await tab.tap("Library");
    await tab.control("Stamp");
    await checkLayout(tab, "library", { mayOverlap: true });
    const stamps = (await tab.controls()).filter((control) => control.name.startsWith("Stamp"));
    await tab.tap(stamps[2].name);
    await tab.control("Place");
    await tab.page.touchscreen.tap(60, 110);
    await checkLayout(tab, "phone-paste");
    await tab.says(/population 4\./);
    await tab.tap(ending);
    const isGone = async () => !(await tab.controls()).some((control) => control.name === "Place");
    await until(isGone, () => "the paste to go");
  }
  await tab.titled(/^\*/);
});

test("the text of a tapped box can be corrected", async (t) => {
  const tab = await phone(t, `rle=${encodeURIComponent("#C one\n#C too\n2o$2o!")}`);
  await tab.press("Shift+I");
  await tab.tap("Edit");
  await tab.tap("Comments");
  const box = tab.page.locator("dialog textarea");
  assert.equal(await box.inputValue(), "one\ntoo");
  await box.fill("one\ntwo");
  await tab.shoot("text");
  await tab.page.locator("dialog").getByText("Done").tap();
  await tab.control("Comments: one\ntwo");
  await tab.titled(/^\*/);
});

test("a typed rule is tried without an Enter key", async (t) => {
  const tab = await phone(t, "pattern=block");
  await tab.press("u");
  await tab.tap("Rule");
  await tab.page.locator("dialog textarea").fill("B36/S23");
  await tab.page.locator("dialog").getByText("Done").tap();
  await tab.control("Try");
  await tab.shoot("rule");
  await tab.tap("Try");
  await tab.titled(/^\*Block - Run/);
});

test("on its side a phone shows a stamp's buttons in one row", async (t) => {
  const tab = await phone(t, "pattern=pulsar", [667, 375]);
  await tab.tap("Library");
  await tab.tap("Stamp Block");
  const [, row] = await tab.control("Place");
  await checkLayout(tab, "landscape-paste");
  assert.equal((await tab.control("Flip down"))[1], row);
  await tab.tap("Place");
  await tab.titled(/^\*/);
});

test("a menu's rows answer across their width, and the front tab stays in sight", async (t) => {
  const tab = await phone(t, "pattern=block");
  await tab.press("Alt+t", "Alt+t", "Alt+t", "Alt+t");
  const seen = async () => (await tab.controls()).map((control) => control.name);
  await until(async () => (await seen()).filter((name) => name === "Untitled").length === 4, seen);
  const isInSight = ([x]) => x > 22 && x < 298;
  const closer = () => tab.control("Close this tab");
  await until(async () => isInSight(await closer()), closer);

  await tab.tap("Menu");
  for (const name of ["File", "New world"]) {
    const [, y] = await tab.control(name);
    await tab.shoot("phone-rows");
    await tab.page.touchscreen.tap(260, y);
  }
  await tab.control("Rule: B3/S23");
});
