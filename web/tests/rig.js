// A plain file server for the built site, a browser, and ways to look at its pages.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");
const { PNG } = require("pngjs");

const WORK = path.join(__dirname, "../../target/web");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".wasm": "application/wasm" };
const SOFTWARE_WEBGPU = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--enable-unsafe-webgpu",
  "--ignore-gpu-blocklist",
  "--enable-gpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
];
const SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
/** Milliseconds. A software adapter compiles slowly. */
const PATIENCE = Number(process.env.PATIENCE ?? 90_000);

/** The site is served from a folder, as it is on most hosts. */
async function serve() {
  const server = http.createServer((request, response) => {
    const name = request.url.match(/^\/life\/([\w.]*)$/)?.[1];
    const file = path.join(WORK, "site", name || "index.html");
    if (name === undefined || !fs.existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": TYPES[path.extname(file)] }).end(fs.readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { server, site: `http://127.0.0.1:${server.address().port}/life/` };
}

const launch = (args) => chromium.launch({ executablePath: process.env.CHROMIUM, args });

/** Asks until the answer is true. `seen` describes the last look, for the failure. */
async function until(ask, seen, patience = PATIENCE) {
  const deadline = Date.now() + patience;
  while (!(await ask())) {
    if (Date.now() > deadline) assert.fail(`gave up waiting: ${await seen()}`);
    await new Promise((resume) => setTimeout(resume, 100));
  }
}

class Tab {
  /** It fails the test if the page throws, logs an error or loads anything from elsewhere. */
  static async open(test, browser, site, options = {}) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 960, height: 600 }, permissions, ...options });
    const tab = Object.assign(new Tab(), { page: await context.newPage(), site });
    const troubles = [];
    context.on("request", (request) => request.url().startsWith(site) || troubles.push(request.url()));
    context.on("weberror", (error) => troubles.push(error.error().stack));
    context.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
    // Playwright is slow to start catching pickers, so it catches them from the outset.
    tab.page.on("filechooser", () => {});
    context.setDefaultTimeout(PATIENCE);
    test.after(async () => {
      await context.close();
      assert.deepEqual(troubles, []);
    });
    return tab;
  }

  async go(fragment, title = /generation/) {
    await this.page.goto("about:blank");
    await this.page.goto(`${this.site}#${fragment}`);
    await this.titled(title);
  }

  async titled(wanted, patience) {
    const seen = async () => `${wanted} in "${await this.page.title()}": ${await this.words()}`;
    const matches = async () => {
      const title = await this.page.title();
      assert.doesNotMatch(title, /has stopped|could not start|check failed/, await seen());
      return wanted.test(title);
    };
    await until(matches, seen, patience);
  }

  words() {
    return this.page.locator("main").textContent();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Waits until the browser has drawn twice, however long a software adapter takes over that. */
  twoFrames() {
    return this.page.evaluate(async () => {
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
    });
  }

  /** Waits for the enabled control whose name starts so, and returns its middle once it has stopped moving. */
  async control(name) {
    let box;
    const hasSettled = async () => {
      const earlier = JSON.stringify(box);
      await this.twoFrames();
      box = (await this.controls()).find((control) => control.name.startsWith(name));
      return box !== undefined && !box.disabled && JSON.stringify(box) === earlier;
    };
    await until(hasSettled, async () => `"${name}" among ${(await this.controls()).map((control) => control.name)}`);
    return [box.x + box.width / 2, box.y + box.height / 2];
  }

  /** The names and boxes of the controls, as a screen reader gets them. A value follows its name, after a colon. */
  controls() {
    return this.page.locator("#controls :is(button, input, textarea)").evaluateAll((controls) =>
      controls.map((control) => {
        const name = control.ariaLabel ?? control.textContent;
        const value = control.ariaValueText ?? control.value;
        return { name: value ? `${name}: ${value}` : name, disabled: control.disabled, ...control.getBoundingClientRect().toJSON() };
      }),
    );
  }

  async tap(name) {
    await this.page.touchscreen.tap(...(await this.control(name)));
  }

  /** Waits until what a screen reader is told of the world matches. */
  async says(wanted, where = "#status") {
    const words = () => this.page.locator(where).textContent();
    await until(async () => wanted.test(await words()), async () => `${wanted} in "${await words()}"`);
  }

  shoot(name) {
    return this.page.screenshot({ path: path.join(WORK, "shots", `${name}.png`) });
  }

  async click(name) {
    await this.page.mouse.click(...(await this.control(name)));
  }

  /** Waits for a screenshot in which `judge` accepts the number of pixels in the box that `counts`. */
  async shows(name, [x, y, width, height], counts, judge) {
    let count = 0;
    const look = async () => {
      const image = PNG.sync.read(await this.page.screenshot({ path: path.join(WORK, "shots", `${name}.png`), scale: "css" }));
      count = 0;
      for (let row = y; row < y + height; row++) {
        for (let column = x; column < x + width; column++) {
          const at = 4 * (row * image.width + column);
          count += counts(...image.data.subarray(at, at + 3));
        }
      }
      return judge(count);
    };
    await until(look, () => `${name}.png has ${count} such pixels`);
    return count;
  }

  /** The first and last rows of the box that have a pixel that `counts`. It waits for there to be one. */
  async extent(counts, [x, y, width, height]) {
    const rows = [];
    const look = async () => {
      await this.twoFrames();
      const image = PNG.sync.read(await this.page.screenshot({ scale: "css" }));
      for (let row = y; row < y + height; row++) {
        for (let column = x; column < x + width; column++) {
          const at = 4 * (row * image.width + column);
          if (counts(...image.data.subarray(at, at + 3))) rows.push(row);
        }
      }
      return rows.length > 0;
    };
    await until(look, () => "such a pixel");
    return { top: rows[0], bottom: rows.at(-1) };
  }

  /** Opens a dialog with `key`, and replaces the text of its first box. */
  async answer(key, text) {
    await this.press(key);
    await this.page.keyboard.type(text);
    await this.press("Enter");
  }

  async download(key, name) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.answer(key, name)]);
    assert.equal(download.suggestedFilename(), name);
    return fs.readFileSync(await download.path());
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Does `act`, waits until the clipboard matches, and returns its text. */
  async copies(act, wanted) {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await act();
    const ask = async () => wanted.test(await this.clipboard());
    await until(ask, async () => `${wanted} in "${await this.clipboard()}"`);
    return this.clipboard();
  }

  /** The whole world as RLE without its header. */
  async cells() {
    const text = await this.copies(() => this.press("Control+a", "Control+c"), /^x = /);
    await this.press("Escape");
    return text.split("\n").slice(1).join("");
  }
}

module.exports = { PNG, SOFTWARE_WEBGL, SOFTWARE_WEBGPU, Tab, WORK, launch, serve, until };
