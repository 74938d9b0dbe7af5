//! What a web worker does: one study or search, on the CPU.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use emberlife_analysis::search::Haul;
use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::{Ages, EngineChoice, Runtime};
use wasm_bindgen::prelude::wasm_bindgen;
use web_time::Instant;

use super::wire::{Answer, Order, WorkerMessage};
use crate::files::patterns;
use crate::system::page;
use crate::system::work;

const NEWS_INTERVAL: Duration = Duration::from_millis(200);

fn post(news: &WorkerMessage) {
    page::post(&serde_json::to_string(news).expect("the news has no maps"));
}

/// Posts news, unless some went out a moment ago.
fn post_now_and_then(news: impl FnOnce() -> WorkerMessage) {
    static LAST: Mutex<Option<Instant>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if last.get_or_insert_with(Instant::now).elapsed() >= NEWS_INTERVAL {
        post(&news());
        *last = Some(Instant::now());
    }
}

/// Carries out an [`Order`], given as JSON, and posts its progress to the page meanwhile.
fn answer(order: &str) -> Result<Answer> {
    let runtime = Runtime::without_gpu(EngineChoice::Auto, Ages::Off);
    match serde_json::from_str(order).map_err(Error::invalid)? {
        Order::Study { kind, subject, pattern } => {
            let progress = Progress::idle()
                .with_listener(|done| post_now_and_then(|| WorkerMessage::Reached(done)));
            work::study(kind, subject, &runtime, &patterns::parse(&pattern)?, &progress)
                .map(Answer::from)
        }
        Order::Explore(request) => {
            let tell = |rules| post(&WorkerMessage::SoFar(Answer::Rules(rules)));
            work::explore_rules(&runtime, &request, &Progress::idle(), tell).map(Answer::Rules)
        }
        Order::Search(series) => {
            let tell = |haul: Haul| post(&WorkerMessage::SoFar(haul.into()));
            work::search_soups(&runtime, &series.soups()?, &Progress::idle(), tell)
                .map(Answer::from)
        }
    }
}

/// Called by `worker.js`.
#[wasm_bindgen]
pub fn work(order: &str) {
    post(&WorkerMessage::Ended(answer(order).map_err(|error| error.to_string())));
}
