//! What is remembered from one run to the next.

use std::path::PathBuf;

use emberlife_life::Rule;
use serde::{Deserialize, Serialize};

use crate::render::Palette;

const MOST_RECENT: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// A built-in name or a path.
    pub palette: String,
    pub ghosts: bool,
    pub reduce_motion: bool,
    /// The size of the interface, on top of the display's own scale.
    pub scale: f32,
    /// In logical pixels.
    pub window: [u32; 2],
    /// Latest first.
    pub recent: Vec<PathBuf>,
    pub recent_rules: Vec<String>,
    /// Keys from a newer emberlife, which are written back as they are.
    #[serde(flatten)]
    unknown: toml::Table,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            palette: "ember".into(),
            ghosts: true,
            reduce_motion: false,
            scale: 1.0,
            window: [1280, 720],
            recent: Vec::new(),
            recent_rules: Vec::new(),
            unknown: toml::Table::new(),
        }
    }
}

impl Settings {
    pub const SCALES: std::ops::RangeInclusive<f32> = 0.5..=3.0;

    pub(super) fn rescale(&mut self, steps: i8) {
        self.scale = (self.scale + 0.25 * f32::from(steps))
            .clamp(*Self::SCALES.start(), *Self::SCALES.end());
    }

    /// These settings, with the changes that have turned `before` into `after`. Another viewer may
    /// have made changes of its own meanwhile, and those are kept.
    ///
    /// `self` is what is stored now. `before` and `after` are this viewer's settings, without and
    /// with its changes.
    pub fn with_changes(&self, before: &Self, after: &Self) -> Self {
        fn latest<T: Clone + PartialEq>(own: &T, before: &T, after: &T) -> T {
            if before == after { own.clone() } else { after.clone() }
        }
        Self {
            palette: latest(&self.palette, &before.palette, &after.palette),
            ghosts: latest(&self.ghosts, &before.ghosts, &after.ghosts),
            reduce_motion: latest(&self.reduce_motion, &before.reduce_motion, &after.reduce_motion),
            scale: latest(&self.scale, &before.scale, &after.scale),
            window: latest(&self.window, &before.window, &after.window),
            recent: merged_recents(&self.recent, &before.recent, &after.recent),
            recent_rules: merged_recents(
                &self.recent_rules,
                &before.recent_rules,
                &after.recent_rules,
            ),
            unknown: self.unknown.clone(),
        }
    }

    pub(super) fn remember(&mut self, path: PathBuf) {
        // TOML cannot hold a path that is not Unicode.
        if path.to_str().is_some() {
            put_first(&mut self.recent, path);
        }
    }

    pub(super) fn remember_rule(&mut self, rule: &Rule) {
        put_first(&mut self.recent_rules, rule.to_string());
    }
}

fn put_first<T: PartialEq>(recent: &mut Vec<T>, latest: T) {
    recent.retain(|known| *known != latest);
    recent.insert(0, latest);
    recent.truncate(MOST_RECENT);
}

/// Merges lists of recent things, which have the latest first. The entries that were used between
/// `before` and `after` are put at the front of a copy of `own`.
///
/// With `before` = `[a, b, c]` and `after` = `[c, a, b]`, only `c` was used. So an `own` of `[x, a,
/// b, c]` gives `[c, x, a, b]`.
fn merged_recents<T: Clone + PartialEq>(own: &[T], before: &[T], after: &[T]) -> Vec<T> {
    // Using an entry moves it to the front. So the unused ones are the longest tail of `after`
    // whose entries come in the same order in `before`. Each `any` goes on from where the last one
    // stopped, which is what checks the order.
    let mut older = before.iter().rev();
    let unused = after.iter().rev().take_while(|&entry| older.any(|old| old == entry)).count();
    let used = &after[..after.len() - unused];
    let mut list = own.to_vec();
    // They are moved oldest first, so that the latest ends up at the front.
    for entry in used.iter().rev() {
        put_first(&mut list, entry.clone());
    }
    list
}

/// The settings, and the palettes among which they choose.
pub struct Preferences {
    pub settings: Settings,
    pub palettes: Vec<Palette>,
    chosen: usize,
    /// The chosen palette, without its ghosts if they are switched off.
    shown: Palette,
}

impl Preferences {
    /// Starts with `palette` chosen, or else the first built-in one. A palette from a file joins
    /// the list and is remembered, so that it need not be named each time.
    pub fn new(settings: Settings, palette: Option<Palette>) -> Self {
        let mut preferences =
            Self { settings, palettes: Palette::built_in(), chosen: 0, shown: Palette::default() };
        if let Some(palette) = palette {
            let index = match preferences.palettes.iter().position(|known| *known == palette) {
                Some(index) => index,
                None => {
                    preferences.palettes.push(palette);
                    preferences.palettes.len() - 1
                }
            };
            preferences.choose_palette(index);
        }
        preferences.refresh();
        preferences
    }

    pub fn palette(&self) -> &Palette {
        &self.shown
    }

    fn refresh(&mut self) {
        self.shown = self.palettes[self.chosen].clone();
        if !self.settings.ghosts {
            self.shown.ghosts.clear();
        }
    }

    pub(super) fn toggle_ghosts(&mut self) {
        self.settings.ghosts ^= true;
        self.refresh();
    }

    pub(super) fn choose_palette(&mut self, index: usize) {
        self.chosen = index % self.palettes.len();
        self.refresh();
        self.settings.palette = self.palette().name.clone();
    }

    pub(super) fn next_palette(&mut self) {
        self.choose_palette(self.chosen + 1);
    }
}
