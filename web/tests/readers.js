// The site for those who use a screen reader or want less motion.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { SOFTWARE_WEBGL, Tab, launch, serve, until } = require("./rig.js");

let browser, server, site;
before(
  async () => ([browser, { server, site }] = await Promise.all([launch(SOFTWARE_WEBGL), serve()])),
);
after(() => Promise.all([browser.close(), server.close()]));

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

/** Opens a pattern. The tab gains `find`, which gives the element with a role and a name. */
async function reader(t, fragment, title) {
  const tab = await Tab.open(t, browser, site);
  await tab.go(fragment, title);
  await tab.control("One step");
  tab.find = (role, name) => tab.page.getByRole(role, { name, exact: true });
  return tab;
}

test("the viewer's keys work while the focus is on the outline", async (t) => {
  const tab = await reader(t, "pattern=r-pentomino");
  await tab.find("button", "One step at this speed").focus();
  // Enter and Space are the button's own, and must not run or step the world as well.
  await tab.press("Enter", "Space");
  await tab.says(/generation 2,/);
  await tab.press("r");
  await tab.says(/generation 0,/);

  await tab.press("Shift+N");
  await tab.page.locator("#controls input:focus").waitFor();
  await tab.page.keyboard.type("1103");
  await tab.press("Enter");
  await tab.says(/generation 1,103, population 116\./);
  await tab.page.locator("canvas:focus").waitFor();
});

test("a screen reader sets the speed and the timeline", async (t) => {
  const tab = await reader(t, "pattern=r-pentomino");
  await tab.press("Space", "Space", "Space");
  await tab.says(/generation 3,/);
  await tab.find("slider", "Timeline").press("ArrowLeft");
  await tab.says(/generation 2,/);
  await tab.press("Home");
  await tab.says(/generation 0,/);

  await tab.control("Speed: 30/s");
  await tab.find("slider", "Speed").press("ArrowRight");
  await tab.control("Speed: 60/s");
  await tab.press("End");
  await tab.control("Speed: Max");
});

test("a screen reader makes a world by typing and choosing", async (t) => {
  const tab = await reader(t, "pattern=block");
  await tab.press("Alt+n");
  await tab.find("button", "Size: Presets").press("Enter");
  await tab.find("button", "30 x 30").press("Enter");
  await tab.control("Size: 30x30");
  await tab.find("button", "30 x 30").waitFor({ state: "detached" });
  assert.equal(await tab.page.locator(":focus").textContent(), "Size: Presets");
  await tab.find("textbox", "Size").fill("10x7");
  await tab.find("spinbutton", "Density").selectText();
  await tab.page.keyboard.type("100");
  await tab.shoot("reader-number");
  await tab.find("button", "Create").press("Enter");
  await tab.says(/generation 0, population 70\./);
});

test("each field of the search is named after its row", async (t) => {
  const tab = await reader(t, "pattern=block");
  await tab.find("button", "World").press("Enter");
  await tab.page.getByRole("button", { name: "Search soups" }).press("Enter");
  await tab.find("button", "Symmetry: C1").press("Enter");
  await tab.find("button", "Any size and density").press("Enter");
  for (const name of ["Give up after", "Side", "Density", "First seed"]) {
    await tab.find("spinbutton", name).fill("12");
    await tab.control(`${name}: 12`);
  }
  // The viewer's limit shows once the typing is over.
  await tab.find("spinbutton", "Side").fill("5000");
  await tab.control("Side: 1024");
  await tab.press("Tab");
  assert.equal(await tab.find("spinbutton", "Side").inputValue(), "1024");
});

test("Info and Identify are read out, and can be read again", async (t) => {
  const tab = await reader(t, `rle=${encodeURIComponent("#C It goes south-east.\nbo$2bo$3o!")}`);
  await tab.press("Shift+I");
  await tab.says(/It goes south-east\./, "#news");
  await tab.says(/It goes south-east\./, "#controls");

  await tab.find("button", "Edit").last().press("Enter");
  await tab.find("textbox", "Name").pressSequentially("Wanderer");
  await tab.says(/^Wanderer,/);
  // Leaving a text box gives the keys back to the world.
  await tab.find("button", "Done").focus();
  await tab.press("i");
  await tab.says(/spaceship, period 4[^]*xq4_153/, "#news");
  await tab.says(/speedc\/4 diagonal/, "#controls");
});

test("each caption of a lesson is read out", async (t) => {
  const tab = await reader(t, "tour=lesson", /^The Game of Life/);
  await tab.says(/\w/, "#news");
  const news = () => tab.page.locator("#news").textContent();
  const first = await news();
  await tab.find("button", "Next").press("Enter");
  await until(async () => (await news()) !== first, news);
  const labels = await tab.page.locator("#controls div").allTextContents();
  assert.ok(labels.includes((await news()).split("\n")[0]), await news());
});
