// Starts the viewer, or says why it cannot.

import { guardWebGpu, hasWebGl2 } from "./graphics.js";
import { announce, canvas, listen } from "./page.js";
import { openStorage } from "./storage.js";

/** Where Chromium emulates a phone it misreports the canvas's pixels. Without that report, winit works them out. */
async function checkPixels() {
  const [{ contentRect, devicePixelContentBoxSize: sizes }] = await new Promise((resolve) =>
    new ResizeObserver((entries, observer) => (observer.disconnect(), resolve(entries))).observe(canvas()),
  );
  if (sizes && Math.abs(sizes[0].inlineSize - contentRect.width * devicePixelRatio) > 2) {
    delete ResizeObserverEntry.prototype.devicePixelContentBoxSize;
  }
}

async function main() {
  if (!(await navigator.gpu?.requestAdapter()) && !hasWebGl2()) {
    return announce("emberlife cannot draw here", "It needs WebGPU or WebGL2. Turn on the browser's graphics acceleration.");
  }
  guardWebGpu();
  const fragment = location.hash.slice(1);
  const isEmbedded = fragment.split("&").includes("embed");
  const program = await import("./emberlife.js");
  await Promise.all([program.default(), checkPixels(), isEmbedded || openStorage()]);
  listen(isEmbedded);
  program.start(fragment);
}

addEventListener("hashchange", () => location.reload());
main().catch((error) => announce("emberlife could not start", String(error)));
