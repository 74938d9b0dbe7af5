// Work can be had back after a download that was cancelled, and from a site on plain http.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { SOFTWARE_WEBGL, Tab, launch, serve, until } = require("./rig.js");

/** Browsers trust 127.0.0.1 as they do https. Under this name the same server is plain http. */
const PLAIN_HOST = "life.test";

let browser, server, site;
before(async () => {
  const alias = `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`;
  browser = await launch([...SOFTWARE_WEBGL, alias, "--no-proxy-server"]);
  ({ server, site } = await serve());
});
after(() => Promise.all([browser.close(), server.close()]));

/** Opens a glider, and draws a sixth cell. */
async function edit(tab) {
  await tab.go("pattern=glider");
  await tab.page.mouse.click(100, 150);
  await tab.says(/population 6\./);
}

async function restore(tab) {
  await tab.go("pattern=block", /^Block/);
  await tab.click("Restore");
  await tab.titled(/^\*Glider/);
  await tab.says(/population 6\./);
}

/** Waits until the browser's storage holds so many autosaves. */
async function holds(tab, wanted) {
  const count = () =>
    tab.page.evaluate(async () => {
      const answer = (request) =>
        new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      if ((await indexedDB.databases()).length === 0) return 0;
      const database = await answer(indexedDB.open("emberlife"));
      return answer(database.transaction("autosaves").objectStore("autosaves").count());
    });
  await until(
    async () => (await count()) === wanted,
    async () => `${wanted} autosaves, not ${await count()}`,
  );
}

const WAYS_TO_LEAVE = {
  closed: { leave: (tab) => tab.press("Alt+w"), title: /^Untitled/ },
  replaced: { leave: (tab) => tab.answer("p", "pulsar"), title: /^Pulsar/ },
};

for (const [way, { leave, title }] of Object.entries(WAYS_TO_LEAVE)) {
  test(`a world that is ${way} by Save comes back after a cancelled download`, async (t) => {
    const tab = await Tab.open(t, browser, site, { acceptDownloads: false });
    await edit(tab);
    await leave(tab);
    await tab.control("Discard");
    await tab.press("Enter");
    await tab.control("Name");
    const [download] = await Promise.all([tab.page.waitForEvent("download"), tab.press("Enter")]);
    assert.ok(await download.failure());
    await tab.titled(title);
    await holds(tab, 1);
    await restore(tab);

    // Work that the user gives up does not stay behind.
    await tab.press("Alt+w");
    await tab.click("Discard");
    await holds(tab, 0);
  });
}

test("on plain http edits are offered back, but not while their page is open", async (t) => {
  const plainSite = site.replace("127.0.0.1", PLAIN_HOST);
  const tab = await Tab.open(t, browser, plainSite, { permissions: [] });
  await edit(tab);
  assert.equal(await tab.page.evaluate(() => "locks" in navigator), false);
  await holds(tab, 1);

  const page = await tab.page.context().newPage();
  const other = Object.assign(new Tab(), { page, site: plainSite });
  await other.go("pattern=blinker", /^Blinker/);
  await other.says(/population 3\./);
  // The offer is a dialog, which would keep this key from the world.
  await other.press("Space");
  await other.titled(/generation 1 /);
  await page.close();

  await restore(tab);
});
