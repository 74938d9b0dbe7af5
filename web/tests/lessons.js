// Giving a lesson and editing on a phone, by fingers alone.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { SOFTWARE_WEBGL, launch, serve, until } = require("./rig.js");
const { checkLayout, openOnPhone } = require("./fingers.js");

let browser, server, site;
before(
  async () => ([browser, { server, site }] = await Promise.all([launch(SOFTWARE_WEBGL), serve()])),
);
after(() => Promise.all([browser.close(), server.close()]));

const phone = (t, fragment) => openOnPhone(t, browser, site, fragment);
const isWhite = (red, green, blue) => Math.min(red, green, blue) > 220;

test("a link opens the lesson, which goes both ways to its end", async (t) => {
  const tab = await phone(t, "tour=lesson");
  await tab.titled(/^The Game of Life/);
  const next = await tab.control("Next");
  for (let stop = 1; stop < 15; stop++) {
    await checkLayout(tab, `lesson-${stop}`);
    assert.deepEqual(await tab.control("Next"), next);
    await tab.tap("Next");
    await tab.says(new RegExp(`${stop + 1}/15`), "#outline");
  }
  await tab.shoot("lesson-15");
  await tab.tap("Back a stop");
  await tab.titled(/^AND: only B/);
});

test("Explain keeps to the cell that was tapped", async (t) => {
  const tab = await phone(t, "pattern=blinker");
  // The blinker's cells are 16 points wide, in the middle of the view.
  const { top, bottom } = await tab.extent(isWhite, [0, 60, 320, 340]);
  const row = (top + bottom) / 2;
  await tab.tap("Explain");
  for (const [x, words] of [
    [144, /1 live neighbour\. That is too few/],
    [160, /2 live neighbours\. That suits it/],
  ]) {
    await tab.page.touchscreen.tap(x, row);
    await tab.says(words, "#outline");
    const now = await tab.extent(isWhite, [0, 60, 320, 340]);
    assert.ok(Math.abs((now.top + now.bottom) / 2 - row) < 2, JSON.stringify(now));
  }
  await tab.page.touchscreen.tap(144, row);
  await tab.tap("One step");
  await tab.says(/empty cell has 3 live neighbours/, "#outline");
});

test("on its side, a phone's explanation leaves the tapped cell clear", async (t) => {
  const tab = await openOnPhone(t, browser, site, "tour=lesson", [640, 300]);
  await tab.tap("Next");
  await tab.says(/2\/15/, "#outline");
  const { top, bottom } = await tab.extent(isWhite, [200, 50, 90, 100]);
  await tab.page.touchscreen.tap(230, 110);
  await tab.says(/This empty cell/, "#outline");
  await tab.shoot("explain-on-its-side");
  const now = await tab.extent(isWhite, [200, 50, 90, 100]);
  assert.ok(Math.abs(now.top - top) < 3 && Math.abs(now.bottom - bottom) < 3, JSON.stringify(now));
});

test("a new world can be drawn in, sped up and undone by finger", async (t) => {
  const tab = await phone(t, "");
  await tab.tap("Explain");
  await tab.tap("Start your own");
  await tab.says(/population 0/);
  await tab.page.touchscreen.tap(160, 250);
  await tab.says(/population 1\./);
  const { top, bottom } = await tab.extent(isWhite, [0, 60, 320, 340]);
  assert.ok(bottom - top >= 19, `a cell is ${bottom - top} points high`);

  await tab.tap("Speed");
  await tab.control("Faster");
  await checkLayout(tab, "speeds", { mayOverlap: true });
  // This tap only closes the menu, though it lands on Undo.
  await tab.tap("Undo");
  const isClosed = async () => !(await tab.controls()).some(({ name }) => name === "Faster");
  await until(isClosed, () => "the menu to close");
  await tab.says(/population 1\./);
  await tab.tap("Undo");
  await tab.says(/population 0/);
});

test("a pinch leaves a floating paste on its cells", async (t) => {
  const tab = await phone(t, "pattern=block");
  await tab.press("Control+a", "Control+d");
  await tab.control("Place");
  await tab.swipe(
    [
      [40, 120],
      [280, 120],
    ],
    [
      [80, 160],
      [240, 160],
    ],
  );
  await tab.tap("Place");
  await tab.titled(/^\*/);
  assert.equal(await tab.cells(), "2o2b2o$2o2b2o!");
});
