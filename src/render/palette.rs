//! Colours for ages, ghosts and dying states, read from TOML.
//!
//! A live cell's *age* runs from 1 to 26, and is 26 less its *countdown*. A *ghost* is a cell that
//! has just died. *Dying* states are the states above 1 of a Generations rule.

use std::path::Path;

use emberlife_base::error::{Error, Result};
use emberlife_engine::{Colouring, FRESH, Sample};
use emberlife_life::Rule;
use serde::Deserialize;

const BUILT_IN: [&str; 4] = [
    include_str!("../../assets/palettes/ember.toml"),
    include_str!("../../assets/palettes/clear.toml"),
    include_str!("../../assets/palettes/paper.toml"),
    include_str!("../../assets/palettes/plain.toml"),
];

/// Red, green and blue in sRGB, written `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Colour(pub [u8; 3]);

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let hex_color::HexColor { r, g, b, .. } = hex_color::HexColor::parse_rgb(&text)
            .map_err(|_| format!("{text:?} is not a colour of the form #rrggbb"))?;
        Ok(Self([r, g, b]))
    }
}

impl Colour {
    /// A number is quicker to hash than three bytes.
    pub(super) fn to_number(self) -> u32 {
        let Self([red, green, blue]) = self;
        u32::from_le_bytes([red, green, blue, 0])
    }

    pub(super) fn of_number(number: u32) -> Self {
        let [red, green, blue, _] = number.to_le_bytes();
        Self([red, green, blue])
    }

    pub fn mix(self, other: Colour, share: f32) -> Colour {
        Colour(std::array::from_fn(|i| {
            (f32::from(self.0[i]) * (1.0 - share) + f32::from(other.0[i]) * share).round() as u8
        }))
    }

    /// The contrast ratio, from 1 to 21, as the Web Content Accessibility Guidelines define it.
    pub fn contrast(self, other: Colour) -> f32 {
        // Each colour becomes its relative luminance plus 0.05, with the standard's constants.
        let [a, b] = [self, other].map(|Colour(rgb)| {
            let linear = |value: f32| {
                if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
            };
            let [r, g, b] = rgb.map(|channel| linear(f32::from(channel) / 255.0));
            0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
        });
        a.max(b) / a.min(b)
    }

    pub fn is_light(self) -> bool {
        let [r, g, b] = self.0.map(u32::from);
        // The weights are those of luma in tenths, so 1280 is middle grey.
        3 * r + 6 * g + b > 1280
    }
}

/// The colour of live cells from one age on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Band {
    pub from: u8,
    pub colour: Colour,
}

/// assets/palettes/ember.toml explains each field.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Palette {
    #[serde(default)]
    pub name: String,
    pub background: Colour,
    lines: Option<Colour>,
    pub outside: Option<Colour>,
    pub ages: Vec<Band>,
    #[serde(default)]
    pub ghosts: Vec<Colour>,
    pub dying: Option<[Colour; 2]>,
    /// Colours that a script gives to single states, in place of the rule's own.
    #[serde(skip)]
    pub states: Vec<(u8, Colour)>,
    #[serde(skip)]
    pub ruling: Ruling,
}

/// How a script wants the grid lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ruling {
    pub minor: Option<Colour>,
    pub major: Option<Colour>,
    /// The cells from one major line to the next, or 0 for none.
    pub interval: Option<u32>,
}

impl Palette {
    pub fn built_in() -> Vec<Palette> {
        BUILT_IN.iter().map(|text| Self::parse(text).expect("a built-in palette parses")).collect()
    }

    /// A built-in palette by name, or one from a file, which is then named by its path.
    pub fn find(name: &str) -> Result<Palette> {
        let palettes = Self::built_in();
        if let Some(palette) =
            palettes.iter().find(|palette| palette.name.eq_ignore_ascii_case(name))
        {
            return Ok(palette.clone());
        }
        let text = std::fs::read_to_string(name).map_err(|error| {
            let names: Vec<_> = palettes.iter().map(|palette| palette.name.as_str()).collect();
            Error::invalid(format!(
                "palette {name:?} is not one of {}, and cannot be read as a file: {error}",
                names.join(", ")
            ))
        })?;
        let path = std::path::absolute(Path::new(name))
            .map_or(name.into(), |path| path.display().to_string());
        Ok(Palette { name: path, ..Self::parse(&text).map_err(|error| error.at(name))? })
    }

    /// Reads a palette's TOML, and checks its ages and ghosts against the 26 ages that a cell can
    /// have.
    fn parse(text: &str) -> Result<Palette> {
        let palette: Palette = emberlife_formats::parse_toml(text)?;
        let starts: Vec<_> = palette.ages.iter().map(|band| band.from).collect();
        // `FRESH` is a countdown's first value, 25, so the greatest age is `FRESH + 1`.
        if starts.first() != Some(&1)
            || !starts.is_sorted_by(|a, b| a < b)
            || starts.iter().any(|&from| from > FRESH + 1)
        {
            return Err(Error::invalid("ages must start from 1 and rise, to 26 at most"));
        }
        if palette.ghosts.len() > FRESH.into() {
            return Err(Error::invalid("there can be 25 ghosts at most"));
        }
        Ok(palette)
    }

    pub fn lines(&self) -> Colour {
        self.lines.unwrap_or(Colour([128; 3]))
    }

    pub fn outside(&self) -> Colour {
        self.outside.unwrap_or(self.background.mix(self.lines(), 0.1))
    }

    /// The colours of the minor and the major grid lines.
    pub fn grid_lines(&self, rule: &Rule) -> [Colour; 2] {
        let faint = |strength| self.ground(rule).mix(self.lines(), strength);
        [self.ruling.minor.unwrap_or(faint(0.11)), self.ruling.major.unwrap_or(faint(0.22))]
    }

    fn of_state(&self, state: u8) -> Option<Colour> {
        self.states.iter().rfind(|own| own.0 == state).map(|own| own.1)
    }

    pub fn of_age(&self, age: u8) -> Colour {
        self.ages.iter().rfind(|band| band.from <= age).map_or(self.background, |band| band.colour)
    }

    /// The colour of empty space. A rule's own colours are made for a dark one, unless it gives its
    /// own.
    pub fn ground(&self, rule: &Rule) -> Colour {
        if let Some(colour) = self.of_state(0) {
            return colour;
        }
        let is_unfit = rule.has_own_colours() && self.background.is_light();
        rule.colour(0)
            .map_or(if is_unfit { Colour([0x14, 0x14, 0x18]) } else { self.background }, Colour)
    }

    /// The colour of a cell under a rule. A colour that a script has given to the state comes
    /// first, then the rule's own colours, and then the palette's. `countdown` is `FRESH` for a
    /// cell that has just been born or has just died, and falls to 0.
    pub fn of_cell(&self, state: u8, countdown: u8, rule: &Rule) -> Colour {
        if rule.is_coloured_by_state()
            && let Some(colour) = self.of_state(state)
        {
            return colour;
        }
        if rule.has_own_colours() {
            return rule.colour(state).map_or(self.ground(rule), Colour);
        }
        let age = FRESH + 1 - countdown.min(FRESH);
        match state {
            // A rule with dying states shows neither ghosts nor ages.
            0 if rule.has_dying_states() => self.background,
            1 if rule.has_dying_states() => self.of_age(1),
            0 => self.ghosts.get(usize::from(age) - 1).copied().unwrap_or(self.background),
            1 => self.of_age(age),
            _ => {
                let [first, last] = self
                    .dying
                    .unwrap_or([0.3, 0.7].map(|share| self.of_age(1).mix(self.background, share)));
                // The dying states fade from `first` at state 2 to `last` at the highest. With 6
                // states, 2 to 5 are 0, 1/3, 2/3 and all of the way. `max` avoids 0 / 0 if there is
                // only one.
                let steps_in_fade = f32::from(rule.states().max(4) - 3);
                first.mix(last, (f32::from(state - 2) / steps_in_fade).min(1.0))
            }
        }
    }

    /// The labels and colours of a key. Each band of ages has a label such as `1`, `2-4` or `26+`
    /// and one colour, and `ghost` comes last with all of its colours. A rule that is coloured by
    /// state has an entry for each state instead.
    pub fn legend(&self, rule: &Rule) -> Vec<(String, Vec<Colour>)> {
        if rule.is_coloured_by_state() {
            let entry = |state| (rule.describe_state(state), vec![self.of_cell(state, 0, rule)]);
            return (0..=(rule.states() - 1) as u8).map(entry).collect();
        }
        let label =
            |index: usize, from: u8| match self.ages.get(index + 1).map(|next| next.from - 1) {
                Some(to) if to == from => from.to_string(),
                Some(to) => format!("{from}-{to}"),
                None => format!("{from}+"),
            };
        let bands = self
            .ages
            .iter()
            .enumerate()
            .map(|(index, band)| (label(index, band.from), vec![band.colour]));
        bands
            .chain((!self.ghosts.is_empty()).then(|| ("ghost".into(), self.ghosts.clone())))
            .collect()
    }

    /// The colour of a live cell whose age is from 1 to 26.
    pub(super) fn of_live(&self, age: u8, rule: &Rule) -> Colour {
        self.of_cell(1, FRESH + 1 - age, rule)
    }

    /// The one colour that stands for every state above 1 when a block of cells is drawn from afar.
    /// A rule with marks, such as LifeHistory, uses that of state 2. A Generations rule uses one
    /// early in its fade, and a rule file the mean of all those states.
    pub(super) fn of_faded(&self, rule: &Rule) -> Colour {
        let last = (rule.states() - 1) as u8;
        match rule.file() {
            None if rule.marks().is_some() => self.of_cell(2, 0, rule),
            None => self.of_cell(2, 0, rule).mix(self.of_cell(last, 0, rule), 0.3),
            Some(_) => {
                // This is a running mean, whose first step replaces the background entirely.
                let add = |mean: Colour, state| {
                    mean.mix(self.of_cell(state, 0, rule), 1.0 / f32::from(state - 1))
                };
                (2..=last).fold(self.background, add)
            }
        }
    }

    /// The colour of a sample of one cell, or of any sample of a heat map. In a heat map the
    /// sample's state is how active the place has been, and its countdown is above 0 if it is
    /// occupied.
    pub fn of_sample(&self, sample: Sample, rule: &Rule, colouring: Colouring) -> Colour {
        match (colouring, sample.state()) {
            (Colouring::Ages, state) => self.of_cell(state, sample.countdown(), rule),
            // Where ages are unknown, live cells are drawn as newborn and there are no ghosts.
            (Colouring::Ageless, state) => {
                self.of_cell(state, if state == 0 { 0 } else { FRESH }, rule)
            }
            // Cells that have never changed are drawn in the colour of the lines.
            (Colouring::Heat, 0) if sample.countdown() > 0 => self.lines(),
            (Colouring::Heat, 0) => self.ground(rule),
            (Colouring::Heat, heat) => self.of_heat(heat),
        }
    }

    /// The heat map's colour for a `heat`. The hottest is the one that stands out most from the
    /// background.
    fn of_heat(&self, heat: u8) -> Colour {
        let mut ramp = [
            [0x2a, 0x14, 0x6e],
            [0x8c, 0x1c, 0x8c],
            [0xe0, 0x45, 0x45],
            [0xff, 0x9b, 0x28],
            [0xff, 0xf4, 0xb4],
        ];
        if self.background.is_light() {
            ramp.reverse();
        }
        // The five colours have four gaps, each of which spans 64 of the 256 heats.
        let place = f32::from(heat) / 64.0;
        Colour(ramp[place as usize]).mix(Colour(ramp[place as usize + 1]), place.fract())
    }
}

impl Default for Palette {
    fn default() -> Self {
        Self::built_in().swap_remove(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_palette_changes_colour_at_the_documented_ages() {
        let palette = Palette::default();
        let colour = |age: u8| palette.of_cell(1, FRESH + 1 - age, &Rule::default());
        assert_eq!(colour(1), Colour([255; 3]));
        assert_eq!(
            (2..=26).filter(|&age| colour(age) != colour(age - 1)).collect::<Vec<_>>(),
            [3, 6, 13, 26]
        );
        let blues = [25, 24, 23, 22, 21]
            .map(|countdown| palette.of_cell(0, countdown, &Rule::default()).0[2]);
        assert!(blues.is_sorted_by(|a, b| a > b) && blues[4] == palette.background.0[2]);
    }

    #[test]
    fn in_the_default_palette_the_oldest_cell_outshines_the_newest_ghost() {
        let Palette { background, ages, ghosts, .. } = Palette::default();
        assert!(ages.iter().all(|band| band.colour.contrast(background) >= 3.5));
        assert!(ghosts.iter().all(|ghost| ghost.contrast(background) <= 1.6));
    }

    #[test]
    fn a_generations_rule_shows_just_the_colours_of_its_legend() {
        let rule = &"345/2/4".parse().unwrap();
        for palette in Palette::built_in() {
            let legend = palette.legend(rule);
            assert_eq!(legend.len(), 4);
            for (state, (_, colours)) in (0..).zip(legend) {
                assert!((0..=FRESH).all(|age| [palette.of_cell(state, age, rule)] == *colours));
            }
        }
    }

    #[test]
    fn a_rule_may_colour_its_own_states() {
        let text = "@RULE Own\n@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:none\n@COLORS\n1 1 2 3 # 7 8 9\n2 4 5 6";
        let palette = Palette::default();
        let paper = Palette::find("paper").unwrap();
        let own = &text.parse().unwrap();
        assert_eq!(
            [1, 2].map(|state| palette.of_cell(state, 9, own)),
            [Colour([1, 2, 3]), Colour([4, 5, 6])]
        );
        assert_eq!(palette.of_cell(0, FRESH, own), palette.background, "no ghosts");
        assert!(paper.of_cell(3, 0, own).contrast(paper.of_cell(0, 0, own)) > 3.0);
        assert_eq!(palette.ground(&format!("{text}\n0 9 9 9").parse().unwrap()), Colour([9; 3]));
    }

    #[test]
    fn the_colour_blind_palette_darkens_with_every_step() {
        let clear = Palette::find("clear").unwrap();
        let colours = clear.ages.iter().map(|band| band.colour).chain(clear.ghosts.clone());
        let lightness = |Colour([r, g, b])| 3 * u32::from(r) + 6 * u32::from(g) + u32::from(b);
        assert!(colours.map(lightness).is_sorted_by(|a, b| a > b));
    }

    #[test]
    fn a_wrong_palette_names_the_line_or_the_cause() {
        let with_ages =
            |ages: &str| Palette::parse(&format!("background = \"#000000\"\nages = [{ages}]"));
        assert!(
            with_ages("{ from = 1, colour = \"#102030\" }, { from = 9, colour = \"#ffffff\" }")
                .is_ok()
        );
        assert!(
            with_ages("{ from = 1, colour = \"red\" }")
                .unwrap_err()
                .to_string()
                .starts_with("line 2")
        );
        assert!(
            with_ages("{ from = 2, colour = \"#102030\" }")
                .unwrap_err()
                .to_string()
                .contains("start from 1")
        );
    }
}
