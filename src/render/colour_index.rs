//! The numbered colours of a GIF or a PNG, whose pixels are then one small index each.

use rustc_hash::FxHashMap;

use super::palette::Colour;

/// Up to 256 different colours, numbered from 0.
#[derive(Default)]
pub struct ColourIndex {
    colours: Vec<Colour>,
    indices: FxHashMap<u32, u8>,
}

impl ColourIndex {
    pub const MOST: usize = 256;

    /// Numbers the colours as they first appear. It is `None` if there are too many.
    pub fn of(colours: impl IntoIterator<Item = Colour>) -> Option<Self> {
        let mut index = Self::default();
        for colour in colours {
            if index.find(colour).is_none() {
                index.indices.insert(colour.to_number(), u8::try_from(index.len()).ok()?);
                index.colours.push(colour);
            }
        }
        Some(index)
    }

    /// Gives one index to each group of colours, which is drawn in the colour that it is paired with.
    pub fn of_groups(groups: impl Iterator<Item = (Colour, Vec<Colour>)>) -> Self {
        let mut index = Self::default();
        for (number, (shown, members)) in (0..=u8::MAX).zip(groups) {
            index.colours.push(shown);
            index.indices.extend(members.into_iter().map(|member| (member.to_number(), number)));
        }
        index
    }

    pub fn len(&self) -> usize {
        self.colours.len()
    }

    #[inline]
    pub fn find(&self, colour: Colour) -> Option<u8> {
        self.indices.get(&colour.to_number()).copied()
    }

    /// The red, green and blue of each colour in turn, as both kinds of file hold them.
    pub fn bytes(&self) -> Vec<u8> {
        self.colours.iter().flat_map(|colour| colour.0).collect()
    }
}
