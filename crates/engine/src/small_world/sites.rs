//! The places at which a sparse world keeps leaves.
//!
//! A *site* holds one leaf of each of the world's two layers, and links to the sites whose leaves
//! overlap its own. So only a site that is new needs to be found by hash.

use emberlife_life::tree::{LEAF, Rows};
use rustc_hash::FxHashMap;

/// A leaf's column and row in its layer.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct LeafPos(pub i64, pub i64);

/// The index of the site that stands for all that are missing. Its leaves stay blank.
const MISSING: u32 = 0;

/// For a leaf of layer 0 and of layer 1, where the four leaves of the other layer lie that overlap it.
/// They are in reading order.
///
/// ```text
/// layer 0   |   0   |   1   |   2   |
/// layer 1       |   0   |   1   |
/// ```
const OVERLAPS: [[(i64, i64); 4]; 2] =
    [[(-1, -1), (0, -1), (-1, 0), (0, 0)], [(0, 0), (1, 0), (0, 1), (1, 1)]];

#[derive(Clone, Default)]
pub struct Site {
    pub pos: LeafPos,
    /// The indices of the sites at [`OVERLAPS`].
    pub overlaps: [[u32; 4]; 2],
    /// The population of each of its leaves.
    pub populations: [u16; 2],
    /// Whether it is listed for the step under way.
    pub is_awake: bool,
}

#[derive(Clone)]
pub struct Sites {
    pub planes: usize,
    pub list: Vec<Site>,
    /// The planes of each site's two leaves in turn.
    rows: Vec<Rows>,
    indices: FxHashMap<LeafPos, u32>,
}

impl Sites {
    pub fn new(planes: usize) -> Self {
        Self {
            planes,
            list: vec![Site::default()],
            rows: vec![[0; LEAF]; 2 * planes],
            indices: FxHashMap::default(),
        }
    }

    #[inline(always)]
    pub fn leaf(&self, site: u32, layer: usize) -> &[Rows] {
        &self.rows[(2 * site as usize + layer) * self.planes..][..self.planes]
    }

    #[inline(always)]
    pub fn leaf_mut(&mut self, site: u32, layer: usize) -> &mut [Rows] {
        &mut self.rows[(2 * site as usize + layer) * self.planes..][..self.planes]
    }

    /// The sites whose leaves in `layer` have cells.
    pub fn occupied(&self, layer: usize) -> impl Iterator<Item = u32> {
        (0..self.list.len() as u32)
            .filter(move |&site| self.list[site as usize].populations[layer] > 0)
    }

    /// The site at `pos`, which is added with blank leaves if there is none.
    pub fn at(&mut self, pos: LeafPos) -> u32 {
        let unused = self.list.len() as u32;
        let site = *self.indices.entry(pos).or_insert(unused);
        if site != unused {
            return site;
        }
        self.list.push(Site { pos, ..Site::default() });
        self.rows.resize(self.rows.len() + 2 * self.planes, [0; LEAF]);
        for (layer, offsets) in OVERLAPS.into_iter().enumerate() {
            for (corner, (dx, dy)) in offsets.into_iter().enumerate() {
                if let Some(&other) = self.indices.get(&LeafPos(pos.0 + dx, pos.1 + dy)) {
                    self.list[site as usize].overlaps[layer][corner] = other;
                    // The other site sees this one in the opposite corner.
                    self.list[other as usize].overlaps[1 - layer][3 - corner] = site;
                }
            }
        }
        site
    }

    /// The site whose leaf overlaps one `corner` of this site's leaf in `layer`. It is added if need be.
    #[inline(always)]
    pub fn overlapping(&mut self, site: u32, layer: usize, corner: usize) -> u32 {
        let Site { pos, overlaps, .. } = &self.list[site as usize];
        if overlaps[layer][corner] != MISSING {
            return overlaps[layer][corner];
        }
        let (dx, dy) = OVERLAPS[layer][corner];
        self.at(LeafPos(pos.0 + dx, pos.1 + dy))
    }

    /// Drops the sites whose leaves are both blank, unless they are `wanted`. That list gets their
    /// new indices.
    pub fn sweep(&mut self, wanted: &mut [u32]) {
        let mut kept = Self::new(self.planes);
        for (old, &Site { pos, populations, .. }) in (0..).zip(&self.list) {
            if populations != [0; 2] {
                let new = kept.at(pos);
                kept.list[new as usize].populations = populations;
                for layer in 0..2 {
                    kept.leaf_mut(new, layer).copy_from_slice(self.leaf(old, layer));
                }
            }
        }
        for site in wanted {
            *site = kept.at(self.list[*site as usize].pos);
        }
        *self = kept;
    }
}
