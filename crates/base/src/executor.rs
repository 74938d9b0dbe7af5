//! The two ways to drive a future that waits on the GPU: a viewer polls it, and all else blocks on
//! it.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::{Pin, pin};
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// How often a waiting future is polled. It trades wake-ups for time that the GPU stands idle.
pub const POLL: Duration = Duration::from_micros(500);

/// Lets a viewer get on with other things while something that announces nothing is under way.
pub use futures_lite::future::yield_now;
/// For the command line, the library's calls and background threads. Never for a viewer's own
/// thread.
pub use pollster::block_on;

/// [`block_on`] at the end of a chain of calls.
pub trait Blocking: Future + Sized {
    fn block(self) -> Self::Output {
        block_on(self)
    }
}

impl<F: Future> Blocking for F {}

/// Waits for a future by polling it, with a short sleep between polls. A viewer uses this before
/// its window opens and after it closes, when there are no frames to do the polling.
pub fn sit_out<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Some(answer) = ready(future.as_mut()) {
            return answer;
        }
        std::thread::sleep(POLL);
    }
}

/// Sets work going beside the viewer, on a thread of its own.
#[cfg(not(target_family = "wasm"))]
pub fn detach(work: impl AsyncFnOnce() + Send + 'static) {
    std::thread::spawn(move || block_on(work()));
}

#[cfg(target_family = "wasm")]
#[wasm_bindgen::prelude::wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    /// Lets the browser draw and take input.
    pub async fn pause();
}

/// Sets work going beside the viewer, in turns with it.
#[cfg(target_family = "wasm")]
pub fn detach(work: impl AsyncFnOnce() + 'static) {
    wasm_bindgen_futures::spawn_local(async {
        let mut work = pin!(work());
        while ready(work.as_mut()).is_none() {
            pause().await;
        }
    });
}

/// Does long work that needs no GPU on a thread of its own, so that a viewer stays live. A browser
/// has no threads, so there the work is done at once.
pub async fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    if crate::IN_BROWSER {
        return work();
    }
    let waker = poll_fn(|context| Poll::Ready(context.waker().clone())).await;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        // Sending fails only if the future was dropped, and then nobody wants the outcome.
        let _ = sender.send(catch_unwind(AssertUnwindSafe(work)));
        waker.wake();
    });
    let outcome = poll_fn(|_| receiver.try_recv().map_or(Poll::Pending, Poll::Ready)).await;
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// The answer of a future that has it already, as wgpu's own do outside a browser.
pub fn ready<F: Future>(future: F) -> Option<F::Output> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

/// Work that a viewer looks in on between its other duties. Nothing announces its end.
pub struct Task<T>(Pin<Box<dyn Future<Output = T>>>);

impl<T> Task<T> {
    pub fn new(future: impl Future<Output = T> + 'static) -> Self {
        Self(Box::pin(future))
    }

    /// Does all that can be done without waiting. Once this has given the answer, the task is
    /// spent.
    pub fn poll(&mut self) -> Option<T> {
        ready(self.0.as_mut())
    }
}
