//! What a web worker does: one study or search, on the CPU.

use std::time::Duration;

use wasm_bindgen::prelude::wasm_bindgen;
use web_time::Instant;

use super::wire::{Answer, News, Order};
use crate::analysis::search::search;
use crate::engine::{Ages, EngineChoice, EngineConfig};
use crate::error::{Error, Result};
use crate::page;
use crate::system::work;

const NEWS_INTERVAL: Duration = Duration::from_millis(200);

fn post(news: &News) {
    page::post(&serde_json::to_string(news).expect("the news has no maps"));
}

fn answer(order: &str) -> Result<Answer> {
    let config = EngineConfig { choice: EngineChoice::Auto, ..EngineConfig::new(None, Ages::Off) };
    let mut last = Instant::now();
    let mut tell = |news: &dyn Fn() -> News| {
        if last.elapsed() >= NEWS_INTERVAL {
            post(&news());
            last = Instant::now();
        }
        Ok(())
    };
    match serde_json::from_str(order).map_err(Error::invalid)? {
        Order::Study { kind, subject, pattern } => {
            let between = |done| tell(&|| News::Reached(done));
            work::study(kind, subject, &config, &pattern.parse()?, between).map(Answer::from)
        }
        Order::Search(series) => {
            let (haul, ended) = search(
                &config,
                &series.soups()?,
                |_| Ok(()),
                |tally| tell(&|| News::SoFar(tally.haul().into())),
            );
            ended.map(|()| haul.into())
        }
    }
}

/// Called by `worker.js`.
#[wasm_bindgen]
pub fn work(order: &str) {
    post(&News::Ended(answer(order).map_err(|error| error.to_string())));
}
