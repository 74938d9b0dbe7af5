// Stands between wgpu and what browsers' graphics do otherwise than it expects.

/**
 * wgpu knows only these two kinds of error, and panics on an internal one.
 * @param {GPUError | null} error
 */
function known(error) {
  const isKnown = error instanceof GPUValidationError || error instanceof GPUOutOfMemoryError;
  return !error || isKnown ? error : new GPUValidationError(error.message);
}

export function guardWebGpu() {
  if (!globalThis.GPUDevice) return;
  const { popErrorScope } = GPUDevice.prototype;
  GPUDevice.prototype.popErrorScope = function () {
    return popErrorScope.call(this).then(known);
  };
  // Safari never calls this handler, but it does call listeners.
  Object.defineProperty(GPUDevice.prototype, "onuncapturederror", {
    /** @param {(event: { error: GPUError | null }) => void} handler */
    set(handler) {
      /** @param {GPUUncapturedErrorEvent} event */
      const listener = (event) => handler({ error: known(event.error) });
      this.addEventListener("uncapturederror", listener);
    },
  });
}

export function hasWebGl2() {
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null;
}

/**
 * A phone takes a WebGL context away when memory is short, and wgpu does not notice.
 * @param {() => void} onLoss Called once there is a context to start again with.
 */
export function listenForLostContext(onLoss) {
  const canvas = document.querySelector("canvas");
  canvas?.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas?.addEventListener("webglcontextrestored", () => onLoss());
}
