// Viewers that are embedded in an article on their own host.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { PNG, SOFTWARE_WEBGL, Tab, launch, serve, until } = require("./rig.js");

let browser, server, site;
before(
  async () => ([browser, { server, site }] = await Promise.all([launch(SOFTWARE_WEBGL), serve()])),
);
after(() => Promise.all([browser.close(), server.close()]));

const PHONE = { viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true };
/** A place on the first viewer's world, while the article is at its top. */
const WORLD = [150, 200];

/** Runs in every frame, and counts what it draws. */
function countDrawing() {
  window.drawings = 0;
  const { drawArrays, drawArraysInstanced } = WebGL2RenderingContext.prototype;
  for (const draw of [drawArrays, drawArraysInstanced]) {
    WebGL2RenderingContext.prototype[draw.name] = function (...values) {
      window.drawings += 1;
      return draw.apply(this, values);
    };
  }
}

/** A long page with a viewer for each fragment. The first is at its top, and the rest far apart. */
async function article(t, fragments, options) {
  const tab = await Tab.open(t, browser, site, options);
  const sections = fragments.map(
    (fragment) => `<iframe src="./#${fragment}&embed" style="width:100%;height:300px;border:0">
      </iframe><div style="height:5000px"></div>`,
  );
  const body = `<meta name=viewport content="width=device-width"><link rel=icon href=glider.svg>
    <body style="margin:0 16px">${sections.join("")}`;
  await tab.page.route(`${site}article`, (route) =>
    route.fulfill({ contentType: "text/html", body }),
  );
  await tab.page.addInitScript(countDrawing);
  await tab.page.goto(`${site}article`);
  const frames = await tab.page.locator("iframe").elementHandles();
  const viewers = await Promise.all(frames.map((frame) => frame.contentFrame()));
  await button(viewers[0], "Fit the pattern").waitFor();
  return { tab, viewers };
}

const button = (viewer, name) => viewer.getByRole("button", { name, exact: true });
const scrolled = (tab) => tab.page.evaluate(() => scrollY);

async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

function titled(viewer, wanted) {
  const title = () => viewer.title();
  return until(async () => wanted.test(await title()), title);
}

/** The generation in a viewer's bar. */
async function generation(viewer) {
  const label = await viewer.getByText(/^Generation [\d,]+$/).textContent();
  return Number(label.replace(/\D/g, ""));
}

/** Waits until a running viewer has gone on for a second's worth of generations. */
async function runsOn(viewer) {
  const goal = (await generation(viewer)) + 30;
  const seen = () => generation(viewer);
  await until(async () => (await seen()) >= goal, seen);
}

/** Pauses a viewer without bringing it into sight, and returns its generation. */
async function pauseUnseen(viewer) {
  await viewer.locator("canvas").dispatchEvent("keydown", { key: "Enter", code: "Enter" });
  await titled(viewer, /generation/);
  return Number((await viewer.title()).match(/generation (\d+)/)[1]);
}

/** Drags a finger, and holds it still before lifting it, so that the article does not fly on. */
async function swipe(tab, [x, y], [right, down]) {
  const session = await tab.page.context().newCDPSession(tab.page);
  const touch = (type, touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", [{ x, y }]);
  for (const share of [0.25, 0.5, 0.75, 1, 1, 1]) {
    await touch("touchMove", [{ x: x + right * share, y: y + down * share }]);
    await tab.twoFrames();
  }
  await touch("touchEnd", []);
}

/** Checks that `act` scrolls the article, and then takes the article back to its top. */
async function checkScrolls(tab, act) {
  await act();
  const seen = () => scrolled(tab);
  await until(async () => (await seen()) > 20, seen);
  const staysAtTop = async () => {
    await tab.page.evaluate(() => scrollTo(0, 0));
    await tab.twoFrames();
    return (await seen()) === 0;
  };
  await until(staysAtTop, seen);
}

/** The top left corner of the live cells on the screen, or `null` if none show. */
async function cellsCorner(tab) {
  // This leaves out the edges, where buttons float and an arrow points to cells that are out of view.
  const clip = { x: 80, y: 56, width: 160, height: 150 };
  const image = PNG.sync.read(await tab.page.screenshot({ clip }));
  const first = image.data.findIndex((red, at) => at % 4 === 0 && red > 200) / 4;
  return first < 0 ? null : [first % image.width, Math.floor(first / image.width)];
}

test("a viewer neither runs nor draws until it is in sight, nor after that", async (t) => {
  const running = "pattern=pulsar&run";
  const { tab, viewers } = await article(t, [running, running, running]);
  const [first, second, neverSeen] = viewers;
  await titled(second, /Run/);
  await titled(neverSeen, /Run/);
  await runsOn(first);
  assert.equal(await second.evaluate("drawings"), 0);

  await second.locator("canvas").scrollIntoViewIfNeeded();
  await runsOn(second);
  const leftAt = await generation(first);
  const drawn = await first.evaluate("drawings");
  assert.ok(drawn > 0);
  await runsOn(second);
  assert.equal(await first.evaluate("drawings"), drawn);
  // A step may have been under way when its last picture was drawn.
  assert.ok((await pauseUnseen(first)) < leftAt + 15);
  assert.equal(await pauseUnseen(neverSeen), 0);
  assert.equal(await neverSeen.evaluate("drawings"), 0);
  await tab.shoot("article-second");
});

test("the wheel and the keys scroll the article until the world is clicked", async (t) => {
  const { tab, viewers } = await article(t, ["pattern=block&run"]);
  const [viewer] = viewers;
  const turnWheel = async () => {
    await tab.page.mouse.move(...WORLD);
    await tab.page.mouse.wheel(0, 50);
  };
  await checkScrolls(tab, turnWheel);
  await tab.page.mouse.click(...(await middleOf(button(viewer, "Pause"))));
  await button(viewer, "Run").waitFor();
  await checkScrolls(tab, turnWheel);
  await checkScrolls(tab, () => tab.press("ArrowDown"));

  await tab.page.mouse.click(...WORLD);
  await button(viewer, "Back to scrolling").waitFor();
  await turnWheel();
  await tab.shoot("article");
  assert.equal(await scrolled(tab), 0);
  await tab.press("Escape");
  await checkScrolls(tab, turnWheel);
});

test("a finger scrolls the article until it taps the world, and there is a way back", async (t) => {
  const { tab, viewers } = await article(t, ["pattern=block&run"], PHONE);
  const [viewer] = viewers;
  const swipeUp = () => swipe(tab, WORLD, [0, -80]);
  await tab.page.touchscreen.tap(...(await middleOf(button(viewer, "Pause"))));
  await button(viewer, "Run").waitFor();
  const corner = await cellsCorner(tab);
  assert.notEqual(corner, null);
  await checkScrolls(tab, swipeUp);
  await swipe(tab, WORLD, [60, 0]);
  await checkScrolls(tab, swipeUp);
  assert.deepEqual(await cellsCorner(tab), corner);

  await tab.page.touchscreen.tap(...WORLD);
  const wayBack = button(viewer, "Back to scrolling");
  await wayBack.waitFor();
  await swipe(tab, WORLD, [0, -30]);
  const seen = () => cellsCorner(tab);
  await until(async () => (await seen())?.[1] < corner[1] - 20, seen);
  assert.equal(await scrolled(tab), 0);
  await tab.shoot("embed-engaged");

  await tab.page.touchscreen.tap(...(await middleOf(wayBack)));
  await wayBack.waitFor({ state: "hidden" });
  await checkScrolls(tab, swipeUp);
});

test("at 320 px every button suits a finger, Fit fits, and the editor opens", async (t) => {
  const { tab, viewers } = await article(t, ["pattern=block&run"], PHONE);
  const [viewer] = viewers;
  await button(viewer, "Open in the editor").waitFor();
  await tab.shoot("embed-phone");
  for (const control of await viewer.locator("#controls button").all()) {
    const { x, width } = await control.boundingBox();
    assert.ok(width >= 43.5 && x >= 16 && x + width <= 304, await control.textContent());
  }

  const seen = () => cellsCorner(tab);
  await tab.page.touchscreen.tap(...WORLD);
  await button(viewer, "Back to scrolling").waitFor();
  await swipe(tab, [30, 150], [270, 0]);
  await until(async () => (await seen()) === null, seen);
  await tab.page.touchscreen.tap(...(await middleOf(button(viewer, "Fit the pattern"))));
  await until(async () => (await seen()) !== null, seen);

  const editor = await middleOf(button(viewer, "Open in the editor"));
  const opening = tab.page.context().waitForEvent("page");
  await tab.page.touchscreen.tap(...editor);
  await (await opening).waitForURL(/#pattern=block&run$/);
});
