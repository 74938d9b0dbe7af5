//! A script's themes, colours and grid lines, as a palette.
//!
//! *Shades* are the colours that a theme gives. *Ghosts* are the colours of cells that have lately
//! died, the *ruling* is the grid lines, and the *ground* is the colour of empty cells.

use emberlife_base::error::{Error, Result};
use emberlife_engine::FRESH;
use emberlife_life::Rule;

use super::words::Arguments;
use crate::render::{Band, Colour, Palette, Ruling};

/// LifeViewer's themes, in the order of their numbers. Each gives the background, a newborn cell,
/// an old one, one that has just died and one long dead. Then come, for Generations rules, a live
/// cell and the last dying state.
#[rustfmt::skip]
const THEMES: [(&str, [u32; 7]); 20] = [
    ("Mono", [0x000000, 0xffffff, 0xffffff, 0x000000, 0x000000, 0xffffff, 0x404040]),
    ("Blues", [0x000000, 0x00ffff, 0xffffff, 0x0000ff, 0x00002f, 0x00ffff, 0x0000ff]),
    ("Fire", [0x000000, 0xff9000, 0xffff00, 0xa00000, 0x200000, 0xff9000, 0xf00000]),
    ("Poison", [0x000000, 0x00ffff, 0xffffff, 0x008000, 0x001800, 0x00ffff, 0x00c000]),
    ("Yellow", [0x002080, 0xffff00, 0xffffff, 0x800080, 0x002f00, 0xffff00, 0xc04040]),
    ("Gray", [0x000000, 0xb0b0b0, 0xf0f0f0, 0x686868, 0x101010, 0xf0f0f0, 0xa0a0a0]),
    ("Inverse", [0xffffff, 0x000000, 0x000000, 0xffffff, 0xffffff, 0x000000, 0xc0c0c0]),
    ("Day", [0xffffff, 0x0000ff, 0x000000, 0x00ffff, 0xf0f0f0, 0x0000ff, 0x00ffff]),
    ("Occupied", [0x000000, 0xf0f0f0, 0xf0f0f0, 0xf0f0f0, 0xf0f0f0, 0xf0f0f0, 0xf0f0f0]),
    ("Red", [0x000000, 0xf0f0f0, 0xf0f0f0, 0xa00000, 0xa00000, 0xffffff, 0xa0a0a0]),
    ("LifeHistory", [0x000000, 0x00f000, 0x10ff10, 0x0000a0, 0x000060, 0x10ff10, 0x0080a0]),
    ("Generations", [0x000000, 0xffff00, 0xffffff, 0xff0000, 0x400000, 0xffff00, 0xff0000]),
    ("Golly", [0x303030, 0xffffff, 0xffffff, 0x303030, 0x303030, 0xff0000, 0xffff00]),
    ("MCell", [0x000000, 0xffff00, 0xffff00, 0x000000, 0x000000, 0xffff00, 0x00ff00]),
    ("Catagolue", [0xc0ffee, 0x000000, 0x000000, 0xa0ddcc, 0xa0ddcc, 0x000000, 0x60c08b]),
    ("Caterer", [0x36393e, 0xffffff, 0xffffff, 0x36393e, 0x36393e, 0xffaa00, 0xff5500]),
    ("Life32", [0xffffff, 0x000080, 0x000080, 0xffffff, 0xffffff, 0x000080, 0x000040]),
    ("Margolus", [0x000000, 0xffff00, 0xffffff, 0x000080, 0x00002f, 0xffff00, 0x404080]),
    ("PCA", [0x000000, 0xb0b0b0, 0xf0f0f0, 0x404040, 0x181818, 0xf0f0f0, 0xa0a0a0]),
    ("Book", [0xffffff, 0x000000, 0x000000, 0xc0dcff, 0xffdcc0, 0x000000, 0x808080]),
];

/// The names that a script has for the states of LifeHistory.
const HISTORY_STATES: [&str; 7] = ["OFF", "ON", "HISTORY", "MARK1", "MARKOFF", "MARK2", "KILL"];

/// How the names start of those parts of LifeViewer's own interface that a script may colour.
const INTERFACE: [&str; 11] = [
    "UI",
    "GRAPH",
    "TITLE",
    "FULLSCREEN",
    "CLOSE",
    "SELECT",
    "PASTE",
    "HELP",
    "ERROR",
    "STARS",
    "SNOW",
];

const BLACK: Colour = Colour([0; 3]);
const WHITE: Colour = Colour([255; 3]);

/// How far grid lines that have no colour are from the background, towards black or white.
const MINOR_LINE_STRENGTH: f32 = 0.16;
const MAJOR_LINE_STRENGTH: f32 = 0.3;
/// How far a last dying state that has no colour is from a live cell, towards the background.
const LAST_DYING_FADE: f32 = 0.7;

/// Where the two ends are in a pair of colours that a cell passes between as it ages.
const YOUNGEST: usize = 0;
const OLDEST: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    Numbered(usize),
    /// The one that the script's `COLOR` commands make up.
    Custom,
}

impl Theme {
    /// Its name in a script.
    pub fn name(self) -> &'static str {
        match self {
            Self::Numbered(number) => THEMES[number].0,
            Self::Custom => "Custom",
        }
    }
}

pub fn read_theme(arguments: &mut Arguments) -> Result<Theme> {
    arguments.required("a theme's name, or a number from 0 to 19", |word| {
        let by_name = THEMES.iter().position(|theme| theme.0.eq_ignore_ascii_case(word));
        match by_name.or(word.parse().ok()) {
            Some(number) if number < THEMES.len() => Some(Theme::Numbered(number)),
            _ if word.eq_ignore_ascii_case("custom") => Some(Theme::Custom),
            _ => None,
        }
    })
}

/// Reads three numbers, a CSS colour's name or `#rrggbb`.
pub fn read_colour(arguments: &mut Arguments) -> Result<Colour> {
    if let Some(red) = arguments.optional(|word| word.parse().ok()) {
        let green = arguments.within(0.0..=255.0)? as u8;
        return Ok(Colour([red, green, arguments.within(0.0..=255.0)? as u8]));
    }
    arguments.required("a colour's name or three numbers up to 255", |word| {
        let named = color::parse_color(word).ok()?.to_alpha_color::<color::Srgb>().to_rgba8();
        Some(Colour([named.r, named.g, named.b]))
    })
}

/// The colours of a theme.
#[derive(Clone, Copy, Default, PartialEq)]
struct Shades {
    background: Option<Colour>,
    /// Each of these runs from the youngest to the oldest.
    alive: [Option<Colour>; 2],
    dead: [Option<Colour>; 2],
    dying: [Option<Colour>; 2],
}

impl Shades {
    fn of_theme(number: usize, rule: &Rule) -> Self {
        let [background, born, old, dead, long_dead, live, last_dying] =
            THEMES[number].1.map(|rgb| {
                let [_, red, green, blue] = rgb.to_be_bytes();
                Some(Colour([red, green, blue]))
            });
        let alive = if rule.has_dying_states() { [live; 2] } else { [born, old] };
        Self { background, alive, dead: [dead, long_dead], dying: [None, last_dying] }
    }
}

/// The colour at `index` of `count` that run from the first of `ends` to the second.
fn ramp(ends: [Colour; 2], index: u8, count: u8) -> Colour {
    ends[0].mix(ends[1], f32::from(index) / f32::from(count.max(2) - 1))
}

#[derive(Default)]
pub struct Colours {
    custom: Shades,
    states: Vec<(u8, Colour)>,
    outside: Option<Colour>,
    ruling: Ruling,
    pub message: Option<Colour>,
    pub has_grid: Option<bool>,
    /// The generations over which a live cell's colour changes, and a dead one's.
    age_states: Option<u8>,
    history_states: Option<u8>,
}

impl Colours {
    /// Takes in `COLOR target`. The target is a part of the picture, or a state by its number or
    /// its name in LifeHistory. Parts of LifeViewer's own interface are accepted and passed over.
    pub fn set(&mut self, target: &str, colour: Colour) -> Result<()> {
        let history_state = HISTORY_STATES.iter().position(|&name| name == target);
        let slot = match target {
            "BACKGROUND" => &mut self.custom.background,
            "ALIVE" => &mut self.custom.alive[YOUNGEST],
            "ALIVERAMP" => &mut self.custom.alive[OLDEST],
            "DEAD" => &mut self.custom.dead[YOUNGEST],
            "DEADRAMP" => &mut self.custom.dead[OLDEST],
            "DYING" => &mut self.custom.dying[OLDEST],
            "DYINGRAMP" => &mut self.custom.dying[YOUNGEST],
            "GRID" => &mut self.ruling.minor,
            "GRIDMAJOR" => &mut self.ruling.major,
            "BOUNDARY" | "BOUNDED" => &mut self.outside,
            "TEXT" => &mut self.message,
            _ if let Some(state) = target.parse().ok().or(history_state.map(|it| it as u8)) => {
                self.states.push((state, colour));
                return Ok(());
            }
            _ if INTERFACE.iter().any(|part| target.starts_with(part)) => return Ok(()),
            _ => return Err(Error::invalid(format!("has nothing called \"{target:.40}\""))),
        };
        *slot = Some(colour);
        Ok(())
    }

    /// Returns whether the command is about colours.
    pub fn obey(&mut self, name: &str, arguments: &mut Arguments) -> Result<bool> {
        match name {
            "GRID" => self.has_grid = Some(arguments.switch()),
            "GRIDMAJOR" => self.ruling.interval = Some(arguments.within(0.0..=100.0)? as u32),
            "AGESTATES" => self.age_states = Some(arguments.within(0.0..=63.0)? as u8),
            "HISTORYSTATES" => self.history_states = Some(arguments.within(0.0..=63.0)? as u8),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The colours that the script's `COLOR` commands give. Under a rule that is coloured by age,
    /// `COLOR 0` sets the background and `COLOR 1` the live cells.
    fn custom(&self, rule: &Rule) -> Shades {
        let mut shades = self.custom;
        if rule.is_coloured_by_state() {
            return shades;
        }
        for &(state, colour) in &self.states {
            match state {
                0 => shades.background = Some(colour),
                1 => shades.alive[YOUNGEST] = Some(colour),
                _ => {}
            }
        }
        shades
    }

    /// `base` with whatever the script changes.
    pub fn palette(&self, theme: Option<Theme>, base: &Palette, rule: &Rule) -> Palette {
        let mut palette = base.clone();
        let shades = match theme {
            Some(Theme::Numbered(number)) => Shades::of_theme(number, rule),
            Some(Theme::Custom) | None => self.custom(rule),
        };
        if shades != Shades::default() {
            self.shade(&mut palette, shades, rule);
        }
        if rule.is_coloured_by_state() {
            palette.states.extend(&self.states);
        }
        if self.history_states == Some(0) {
            palette.ghosts.clear();
        }
        palette.outside = self.outside.or(palette.outside);
        palette.ruling = self.ruling;
        if self.has_grid == Some(true) {
            let ground = palette.ground(rule);
            let opposite = if ground.is_light() { BLACK } else { WHITE };
            palette.ruling.minor.get_or_insert(ground.mix(opposite, MINOR_LINE_STRENGTH));
            palette.ruling.major.get_or_insert(ground.mix(opposite, MAJOR_LINE_STRENGTH));
        }
        palette
    }

    /// Puts a theme's colours into a palette. Any that the theme lacks are made from the others.
    fn shade(&self, palette: &mut Palette, shades: Shades, rule: &Rule) {
        let background =
            shades.background.or(shades.dead[OLDEST]).or(shades.dead[YOUNGEST]).unwrap_or(BLACK);
        let born =
            shades.alive[YOUNGEST].unwrap_or(if background.is_light() { BLACK } else { WHITE });
        let alive = [born, shades.alive[OLDEST].unwrap_or(born)];
        let just_dead = shades.dead[YOUNGEST].unwrap_or(background);
        let dead = [just_dead, shades.dead[OLDEST].unwrap_or(just_dead)];
        // Unless the script asks for fewer, the colours change over all the ages that cells have.
        let age_count = self.age_states.unwrap_or(u8::MAX).clamp(1, FRESH + 1);
        // A band gives live cells a colour from some age on. Ghosts are the colours that a cell
        // passes through after it dies. `FRESH` limits the number of both.
        let band = |age: u8| Band { from: age + 1, colour: ramp(alive, age, age_count) };
        let ghost_count = self.history_states.unwrap_or(u8::MAX).min(FRESH);
        // A rule file's states keep their colours, unless the script names them one by one.
        if rule.file().is_some() && rule.has_own_colours() {
            palette.states.extend(self.custom.background.map(|colour| (0, colour)));
            return;
        }
        palette.background = background;
        palette.outside = None;
        palette.ages = (0..age_count).map(band).collect();
        palette.ages.dedup_by_key(|band| band.colour);
        // A palette without ghosts has had them turned off.
        if !palette.ghosts.is_empty() {
            palette.ghosts = (0..ghost_count).map(|age| ramp(dead, age, ghost_count)).collect();
            palette.ghosts.retain(|&ghost| ghost != background);
        }
        let last_dying = shades.dying[OLDEST].unwrap_or(born.mix(background, LAST_DYING_FADE));
        // All states but dead and live are dying, and the first is one even step from live.
        let dying_states = rule.states().saturating_sub(2).max(1);
        let first_share = 1.0 / f32::from(dying_states);
        let first_dying = shades.dying[YOUNGEST].unwrap_or(born.mix(last_dying, first_share));
        palette.dying = Some([first_dying, last_dying]);
        if rule.marks().is_some() {
            // Under History, state 2 is a cell that was once live.
            palette.states.extend([(0, background), (1, born), (2, just_dead)]);
        }
    }
}
