//! Merges colours until a GIF can hold them, as those of a zoomed-out picture need.
//!
//! All start as one *group*. The group whose colours are most spread out is cut in two, at the mean
//! of its widest channel, until there are enough groups or each has one colour. The work depends on
//! the number of colours and not of pixels, and a frame that has few enough keeps them exactly.

use crate::render::Colour;
use crate::render::colour_index::ColourIndex;

struct Group {
    /// Each colour with its weight.
    members: Vec<(Colour, f32)>,
    mean: [f32; 3],
    /// The channel that strays most from the mean, and the weighted sum of the squares by which it
    /// does.
    widest: usize,
    spread: f32,
}

impl Group {
    fn new(members: Vec<(Colour, f32)>) -> Self {
        let weighted_sum = |value: &dyn Fn(Colour) -> f32| -> f32 {
            members.iter().map(|&(colour, weight)| weight * value(colour)).sum()
        };
        let weight = weighted_sum(&|_| 1.0);
        let mut mean = [0.0; 3];
        let mut widest = 0;
        let mut spread = 0.0;
        for (channel, mean) in mean.iter_mut().enumerate() {
            let level = |colour: Colour| f32::from(colour.0[channel]);
            *mean = weighted_sum(&level) / weight;
            // A rounding error in the mean must not pass for a spread.
            let varies = members.iter().any(|member| level(member.0) != level(members[0].0));
            let own_spread = weighted_sum(&|colour| (level(colour) - *mean).powi(2));
            if varies && own_spread > spread {
                widest = channel;
                spread = own_spread;
            }
        }
        Self { members, mean, widest, spread }
    }

    /// Both halves have members, provided that the group has a spread.
    fn halves(self) -> [Self; 2] {
        let level = |(colour, _): &(Colour, f32)| colour.0[self.widest];
        let lowest = self.members.iter().map(level).fold(u8::MAX, u8::min);
        let highest = self.members.iter().map(level).fold(0, u8::max);
        let cut = (self.mean[self.widest] as u8).clamp(lowest, highest - 1);
        let (low, high) = self.members.iter().partition(|member| level(member) <= cut);
        [low, high].map(Self::new)
    }

    /// The colour that is drawn for the whole group. One that outweighs the rest is kept exactly,
    /// since it is likely to be that of the background or of whole cells.
    fn colour(&self) -> Colour {
        let total: f32 = self.members.iter().map(|(_, weight)| weight).sum();
        match self.members.iter().find(|(_, weight)| 2.0 * weight > total) {
            Some(&(colour, _)) => colour,
            None => Colour(self.mean.map(|level| level.round() as u8)),
        }
    }
}

/// At most `most` colours that stand for those of `counts`, which gives the pixels of each.
pub fn reduce(counts: Vec<(Colour, u32)>, most: usize) -> ColourIndex {
    // The square root keeps the faint shades of a large area from crowding out a lone glider's.
    let weighted = counts.into_iter().map(|(colour, count)| (colour, (count as f32).sqrt()));
    let mut groups = vec![Group::new(weighted.collect())];
    while groups.len() < most {
        let by_spread =
            |&one: &usize, &other: &usize| groups[one].spread.total_cmp(&groups[other].spread);
        let widest = (0..groups.len()).max_by(by_spread).unwrap_or(0);
        if groups[widest].spread == 0.0 {
            break;
        }
        let halves = groups.swap_remove(widest).halves();
        groups.extend(halves);
    }
    let members = |group: &Group| group.members.iter().map(|&(colour, _)| colour).collect();
    ColourIndex::of_groups(groups.iter().map(|group| (group.colour(), members(group))))
}
