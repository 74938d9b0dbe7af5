// The site in browsers that differ: without WebGPU, with late answers, with Safari's rules, and Firefox.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const {
  PNG,
  SOFTWARE_WEBGL,
  SOFTWARE_WEBGPU,
  Tab,
  WORK,
  launch,
  serve,
  until,
} = require("./rig.js");

const WORLD = [0, 80, 960, 440];
const isLive = (red) => red > 200;

let withWebGpu, withWebGl, server, site;
before(async () => {
  [withWebGpu, withWebGl] = await Promise.all([SOFTWARE_WEBGPU, SOFTWARE_WEBGL].map(launch));
  ({ server, site } = await serve());
});
after(() => Promise.all([withWebGpu.close(), withWebGl.close(), server.close()]));

/** Counts frames and the GPU's memory, and holds each readback until `gpu.gate` lets it through. */
function watchGpu() {
  if (!globalThis.GPUDevice) return;
  const gpu = (globalThis.gpu = { frames: 0, resources: 0, gate: async () => {} });
  const wrap = (type, name, act) => {
    const original = type.prototype[name];
    type.prototype[name] = function (...given) {
      return act(original.apply(this, given));
    };
  };
  wrap(GPUBuffer, "mapAsync", (mapped) => mapped.then(() => gpu.gate()));
  wrap(GPUCanvasContext, "getCurrentTexture", (texture) => (gpu.frames++, texture));
  for (const name of ["createBuffer", "createTexture"])
    wrap(GPUDevice, name, (made) => (gpu.resources++, made));
  for (const type of [GPUBuffer, GPUTexture]) wrap(type, "destroy", () => gpu.resources--);
}

/** A 512 x 512 torus with a pattern on it that lasts. */
const torus = (rule) =>
  `rle=${encodeURIComponent(`x = 7, y = 3, rule = ${rule}:T512\nbo$3bo$2o2b3o!`)}`;

async function framesPass(tab, count) {
  const frames = await tab.page.evaluate(() => globalThis.gpu.frames);
  await tab.page.waitForFunction((goal) => globalThis.gpu.frames >= goal, frames + count);
}

test("without WebGPU the page draws the same pictures, and outlives its context", async (t) => {
  const pictures = [];
  let tab;
  for (const browser of [withWebGpu, withWebGl]) {
    tab = await Tab.open(t, browser, site);
    await tab.go("pattern=r-pentomino", /generation 0 /);
    await tab.answer("Shift+N", "12");
    await tab.says(/generation 12, population 13\./);
    await tab.shows(
      "webgl",
      WORLD,
      (red, green, blue) => red > 200 && blue < 120,
      (count) => count > 100,
    );
    const [x, y, width, height] = WORLD;
    pictures.push(PNG.sync.read(await tab.page.screenshot({ clip: { x, y, width, height } })).data);
  }
  assert.ok(pictures[0].every((value, at) => Math.abs(value - pictures[1][at]) <= 1));

  await tab.page.evaluate(async () => {
    const canvas = document.querySelector("canvas");
    const drill = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
    canvas.addEventListener("webglcontextlost", () => setTimeout(() => drill.restoreContext()));
    drill.loseContext();
  });
  await tab.says(/restored/, "#notice");
  await tab.answer("Shift+N", "1103");
  await tab.says(/population 116\./);
  await tab.press("f", "f");
  await tab.shows(
    "webgl-far",
    WORLD,
    (red) => red > 90,
    (count) => count > 20 && count < 2000,
  );
  await tab.go("pattern=blinker");
  assert.equal((await tab.download("Control+g", "a.gif")).toString("latin1", 0, 6), "GIF89a");
});

test("every fragment shader compiles for WebGL2, and draws what WebGPU does", async (t) => {
  const views = [
    { shader: "large_cells", rule: "B3/S23", zoom: 16 },
    { shader: "hexagons", rule: "B2/S34H", zoom: 16 },
    { shader: "small_cells", rule: "B3/S23", zoom: 2 },
    { shader: "small_cells-crisp", rule: "B3/S23", zoom: -2 },
    { shader: "blocks", rule: "B3/S23", zoom: -16 },
  ];
  const tabs = [await Tab.open(t, withWebGpu, site), await Tab.open(t, withWebGl, site)];
  const [x, y, width, height] = WORLD;
  for (const { shader, rule, zoom } of views) {
    const rle = `#C [[ ZOOM ${zoom} ]]\nx = 64, y = 64, rule = ${rule}\n${"64o$".repeat(64)}!`;
    const pictures = [];
    for (const tab of tabs) {
      await tab.go(`rle=${encodeURIComponent(rle)}`);
      await tab.shows(shader, WORLD, isLive, (count) => count > 8);
      const shot = await tab.page.screenshot({ clip: { x, y, width, height } });
      pictures.push(PNG.sync.read(shot).data);
    }
    const isSame = pictures[0].every((value, at) => Math.abs(value - pictures[1][at]) <= 2);
    assert.ok(isSame, shader);
  }
});

test("frames do not wait for readbacks, and late ones give the same cells", async (t) => {
  const tab = await Tab.open(t, withWebGpu, site);
  await tab.page.addInitScript(watchGpu);
  for (const fragment of ["pattern=gosper-gun", torus("B3/S23")]) {
    await tab.go(fragment);
    await tab.press("Space");
    await tab.says(/generation 1,/);
    await tab.page.evaluate(() => {
      const held = new Promise((release) => (globalThis.gpu.release = release));
      globalThis.gpu.gate = () => held;
    });
    await tab.press("Enter");
    await framesPass(tab, 4);
    await tab.press("Enter");
    await tab.page.evaluate(() => {
      globalThis.gpu.gate = () => new Promise((resume) => setTimeout(resume, 100));
      globalThis.gpu.release();
    });
    await tab.says(/generation ([4-9]|\d\d),/);
    await tab.answer("Shift+N", "300");
    await tab.says(fragment.includes("gun") ? /300, population 86\./ : /300, population 178\./);
  }
});

test("a running viewer's GPU memory stays level", async (t) => {
  const tab = await Tab.open(t, withWebGpu, site, { viewport: { width: 640, height: 400 } });
  await tab.page.addInitScript(watchGpu);
  const blinker = encodeURIComponent("x = 3, y = 1, rule = R1,C0,S2-3,B3,N#\n3o!");
  for (const fragment of ["pattern=pulsar", `rle=${blinker}`]) {
    await tab.go(fragment);
    const counts = [];
    for (const frames of [5, 30]) {
      await tab.press("Enter");
      await framesPass(tab, frames);
      await tab.press("Enter");
      await tab.says(/generation/);
      await tab.press("Space");
      await framesPass(tab, 1);
      counts.push(await tab.page.evaluate(() => globalThis.gpu.resources));
    }
    assert.ok(counts[1] < counts[0] + 20, `${fragment}: ${counts}`);
  }
});

test("an internal error of the GPU is survived", async (t) => {
  const tab = await Tab.open(t, withWebGpu, site);
  await tab.page.addInitScript(() => {
    if (!globalThis.GPUDevice) return;
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (wanted) {
      return (globalThis.device = await requestDevice.call(this, wanted));
    };
  });
  await tab.go("pattern=glider");
  await tab.page.evaluate(() => {
    const error = new GPUInternalError("drill");
    globalThis.device.dispatchEvent(new GPUUncapturedErrorEvent("uncapturederror", { error }));
  });
  await tab.says(/restored/, "#notice");
  await tab.shows("internal", WORLD, isLive, (count) => count > 1000);
});

test("the clipboard and the file picker are reached within the user's click", async (t) => {
  const tab = await Tab.open(t, withWebGpu, site);
  await tab.page.addInitScript(() => {
    const guarded = [
      [HTMLInputElement.prototype, "click"],
      ...["write", "writeText", "readText"].map((name) => [
        globalThis.Clipboard?.prototype ?? {},
        name,
      ]),
    ];
    globalThis.calls = [];
    // The test's own looks at the clipboard must not count as the page's.
    globalThis.peek = navigator.clipboard?.readText.bind(navigator.clipboard);
    for (const [type, name] of guarded) {
      const original = type[name];
      type[name] = function (...given) {
        globalThis.calls.push(`${name} in ${globalThis.event?.type}`);
        return original.apply(this, given);
      };
    }
  });
  await tab.go("pattern=glider");
  await tab.press("Control+a");
  await tab.control("Deselect");

  await tab.click("Edit");
  await tab.click("Copy");
  const copied = () => tab.page.evaluate(() => globalThis.peek());
  await until(async () => (await copied()).includes("bo$2bo$3o!"), copied);

  await tab.click("Edit");
  await tab.click("Paste");
  await tab.control("Place");

  await tab.click("File");
  await tab.click("Open…");
  const calls = await tab.page.evaluate(() => globalThis.calls);
  assert.deepEqual(calls, ["write in pointerup", "readText in pointerup", "click in pointerup"]);
});

test("Firefox opens a link and runs it, with and without WebGPU", async (t) => {
  const puppeteer = require("puppeteer-core");
  for (const hasWebGpu of [false, true]) {
    const extraPrefsFirefox = {
      "dom.webgpu.enabled": hasWebGpu,
      "gfx.webgpu.ignore-blocklist": hasWebGpu,
    };
    const options = { browser: "firefox", executablePath: process.env.FIREFOX, headless: false };
    const firefox = await puppeteer.launch({ ...options, extraPrefsFirefox });
    t.after(() => firefox.close());
    const page = await firefox.newPage();
    const status = () => page.evaluate(() => document.querySelector("#status").textContent);
    const says = (wanted) =>
      until(
        async () => wanted.test(await status()),
        () => page.content(),
      );
    await page.goto(`${site}#pattern=r-pentomino`);
    await says(/generation 0, population 5\./);
    const engine = await page.evaluate(() => document.querySelector("canvas").getContext("webgpu"));
    assert.equal(engine !== null, hasWebGpu);
    await page.keyboard.press(" ");
    await says(/generation 1, population 6\./);
    await page.keyboard.down("Shift");
    await page.keyboard.press("N");
    await page.keyboard.up("Shift");
    await page.keyboard.type("12\n");
    await says(/generation 12, population 13\./);
    const isDrawn = async () => {
      const path = `${WORK}/shots/firefox-${hasWebGpu}.png`;
      const { data, width } = PNG.sync.read(Buffer.from(await page.screenshot({ path })));
      return data
        .subarray(4 * width * 120, 4 * width * 480)
        .some((red, at) => at % 4 === 0 && isLive(red));
    };
    await until(isDrawn, () => "cells in Firefox");
  }
});
