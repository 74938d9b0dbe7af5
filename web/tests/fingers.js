// A tab that is a phone, and what must hold of every screen on it.

const assert = require("node:assert/strict");
const { Tab } = require("./rig.js");

/** Opens a link on a phone. The tab gains `touch` and `swipe`. */
async function openOnPhone(t, browser, site, fragment, [width, height] = [320, 568]) {
  const options = {
    viewport: { width, height },
    deviceScaleFactor: 2,
    hasTouch: true,
    isMobile: true,
  };
  const tab = await Tab.open(t, browser, site, options);
  await tab.go(fragment, /emberlife$/);
  await tab.control("Menu");
  const session = await tab.page.context().newCDPSession(tab.page);
  tab.touch = (type, ...fingers) => {
    const touchPoints = fingers.map(([x, y], id) => ({ x, y, id }));
    return session.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  tab.swipe = async (first, ...rest) => {
    await tab.touch("touchStart", ...first);
    for (const fingers of rest) await tab.touch("touchMove", ...fingers);
    await tab.touch("touchEnd");
  };
  return tab;
}

/** Every control is large enough for a finger and within the page's width. */
async function checkLayout(tab, name, { mayOverlap = false } = {}) {
  await tab.shoot(name);
  const controls = await tab.controls();
  for (const [index, one] of controls.entries()) {
    const where = `${name}: ${JSON.stringify(one)}`;
    assert.ok(Math.min(one.width, one.height) >= 43.5, where);
    assert.ok(one.left >= 0 && one.right <= tab.page.viewportSize().width, where);
    for (const other of controls.slice(mayOverlap ? Infinity : index + 1)) {
      const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
      const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
      assert.ok(across < 1 || down < 1, `${where} overlaps ${other.name}`);
    }
  }
}

module.exports = { checkLayout, openOnPhone };
