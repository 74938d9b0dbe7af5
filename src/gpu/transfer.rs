//! Copying tiles into and out of the atlas, by way of a buffer.
//!
//! A *plane* is one bit of each cell of a tile, and a *page* is the rectangle of a texture that
//! holds it. A cell's *countdown* gives its age.
//!
//! A *tile row* is 128 cells, or four words of a plane, and takes one texel. A page is 16 texels
//! wide and 8 high, so each *page row* holds 16 tile rows. A texel of the age textures has only one
//! word, so there the four words lie in four different layers.

use emberlife_base::error::Result;
use emberlife_engine::ages::{AGE_PLANES, AgedTile, Ages};
use emberlife_engine::interface::{Pending, ready};
use emberlife_engine::tiling::Slot;
use emberlife_life::{Plane, TILE, Tile};
use wgpu::{BufferUsages, Extent3d, TexelCopyBufferInfo, TexelCopyTextureInfo};

use super::strands::{FROM_TEXEL, TO_TEXEL};
use super::textures::{ATLAS_COLUMNS, AtlasTextures, PAGE, PageTexture};
use crate::device::{Gpu, Owned, take_mapped};

const PAGE_ROWS: usize = PAGE.height as usize;

/// The 32-bit words of a plane that lie in one row of its page: four for each texel.
const ROW_WORDS: usize = 4 * PAGE.width as usize;

/// The 32-bit words in a texel of the cell textures, and in one of the age textures.
const CELL_TEXEL_WORDS: usize = 4;
const AGE_TEXEL_WORDS: usize = 1;

const WORD_BYTES: usize = size_of::<u32>();

/// Where a page lies in the buffer, counted in words.
#[derive(Clone, Copy)]
struct PageOffset {
    start: usize,
    stride: usize,
}

impl PageOffset {
    fn row(self, layer: usize, row: usize) -> usize {
        self.start + (layer * PAGE_ROWS + row) * self.stride
    }
}

/// Pages that lie side by side, and so are copied as one rectangle.
struct Run {
    texture: wgpu::Texture,
    origin: wgpu::Origin3d,
    size: Extent3d,
    place: PageOffset,
}

/// The layout of a buffer that holds some tiles.
#[derive(Default)]
struct Transfer {
    runs: Vec<Run>,
    words: usize,
    /// Each tile's cell planes.
    cells: Vec<PageOffset>,
    /// Each tile's page in each age texture.
    ages: Vec<Vec<PageOffset>>,
}

impl Transfer {
    /// Lays out a buffer for the tiles in `slots`: their cells, and then their countdowns if `ages`
    /// are wanted and the atlas has them.
    fn new(atlas: &AtlasTextures, slots: &[Slot], ages: Ages) -> Self {
        let mut transfer = Self::default();
        let pages = |per_slot: u32| {
            Vec::from_iter(slots.iter().flat_map(|slot| slot.0 * per_slot..(slot.0 + 1) * per_slot))
        };
        transfer.cells = transfer.add(atlas.cells.front(), &pages(atlas.planes), CELL_TEXEL_WORDS);
        if ages.is_on() {
            // An age texture keeps its planes in layers, so a slot has only one page there.
            for texture in atlas.ages.iter().flatten() {
                let places = transfer.add(texture, &pages(1), AGE_TEXEL_WORDS);
                transfer.ages.push(places);
            }
        }
        transfer
    }

    /// Makes room in the buffer for some `pages` of a texture, whose texels have `texel_words`
    /// words each. Returns where each page lies.
    ///
    /// Pages that are side by side in the texture form a run, and stay side by side in the buffer.
    /// A run of pages 3, 4 and 5 is stored like this, once for each layer:
    ///
    /// ```text
    /// page row 0:  | page 3 | page 4 | page 5 | padding |
    /// ...
    /// page row 7:  | page 3 | page 4 | page 5 | padding |
    ///              <-------------- stride -------------->
    /// ```
    fn add(&mut self, texture: &PageTexture, pages: &[u32], texel_words: usize) -> Vec<PageOffset> {
        let width = PAGE.width as usize * texel_words;
        let layers = texture.texture.depth_or_array_layers();
        let mut places = Vec::with_capacity(pages.len());
        // A run of consecutive pages ends where the texture's row does.
        for run in pages.chunk_by(|left, right| left + 1 == *right && right % ATLAS_COLUMNS != 0) {
            let stride = (run.len() * width)
                .next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / WORD_BYTES);
            let (x, y) =
                (run[0] % ATLAS_COLUMNS * PAGE.width, run[0] / ATLAS_COLUMNS * PAGE.height);
            self.runs.push(Run {
                texture: wgpu::Texture::clone(&texture.texture),
                origin: wgpu::Origin3d { x, y, z: 0 },
                size: Extent3d {
                    width: run.len() as u32 * PAGE.width,
                    depth_or_array_layers: layers,
                    ..PAGE
                },
                place: PageOffset { start: self.words, stride },
            });
            places.extend(
                (0..run.len())
                    .map(|index| PageOffset { start: self.words + index * width, stride }),
            );
            self.words += stride * PAGE_ROWS * layers as usize;
        }
        places
    }

    /// Each run's place in `buffer`, its place in its texture, and its size, for a copy either way.
    fn copies<'b>(
        &'b self,
        buffer: &'b wgpu::Buffer,
    ) -> impl Iterator<Item = (TexelCopyBufferInfo<'b>, TexelCopyTextureInfo<'b>, Extent3d)> {
        self.runs.iter().map(move |run| {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: (WORD_BYTES * run.place.start) as u64,
                bytes_per_row: Some((WORD_BYTES * run.place.stride) as u32),
                rows_per_image: Some(PAGE.height),
            };
            let corner = TexelCopyTextureInfo { origin: run.origin, ..run.texture.as_image_copy() };
            (TexelCopyBufferInfo { buffer, layout }, corner, run.size)
        })
    }

    /// Where page row `row` of one countdown `plane` starts in the buffer, for tile number `tile`
    /// of the transfer. There are four starts, because each word of a tile row is in a layer of its
    /// own:
    ///
    /// ```text
    /// word of the tile row   0          1              2          3
    /// age texture            west       west           east       east
    /// layer                  2 * plane  2 * plane + 1  2 * plane  2 * plane + 1
    /// ```
    fn age_rows(&self, tile: usize, plane: usize, row: usize) -> [usize; 4] {
        std::array::from_fn(|word| self.ages[word / 2][tile].row(plane * 2 + word % 2, row))
    }

    /// Writes `tile`, which is number `index` of the transfer, to its places in the buffer's
    /// `words`. Every tile's cells have `planes` planes.
    ///
    /// In the loops, `row` is a page row, and `bits` has its 16 tile rows of four words each. The
    /// cells are copied as they are, and the countdowns are dealt out to four layers:
    ///
    /// ```text
    /// bits             a0 a1 a2 a3  b0 b1 b2 b3  ...   (tile rows a, b, ...)
    /// layer of word 0  a0 b0 ...
    /// layer of word 1  a1 b1 ...                       (and so on for words 2 and 3)
    /// ```
    fn pack(&self, words: &mut [u32], planes: usize, index: usize, tile: &AgedTile) {
        for (plane, place) in self.cells[index * planes..][..planes].iter().enumerate() {
            for (row, bits) in rows(&to_texels(tile.cells.plane(plane))) {
                words[place.row(0, row)..][..ROW_WORDS].copy_from_slice(bits);
            }
        }
        if self.ages.is_empty() {
            return;
        }
        for (plane, countdown) in tile.countdown.planes().iter().enumerate() {
            for (row, bits) in rows(&to_texels(countdown)) {
                for (word, start) in self.age_rows(index, plane, row).into_iter().enumerate() {
                    let texels = words[start..].iter_mut().zip(bits.chunks_exact(4));
                    texels.for_each(|(texel, four)| *texel = four[word]);
                }
            }
        }
    }

    /// Reads tile number `index` of the transfer from the buffer's `words`. Every tile's cells have
    /// `planes` planes. The tile has countdowns only if the transfer has ages.
    ///
    /// In the loops, `row` is a page row, and `bits` receives its 16 tile rows of four words each.
    /// The cells are copied as they are, and the countdowns are gathered from four layers:
    ///
    /// ```text
    /// layer of word 0  a0 b0 ...                       (tile rows a, b, ...)
    /// layer of word 1  a1 b1 ...                       (and so on for words 2 and 3)
    /// bits             a0 a1 a2 a3  b0 b1 b2 b3  ...
    /// ```
    fn unpack(&self, words: &[u32], planes: usize, index: usize) -> AgedTile {
        let mut cells = vec![[0; TILE as usize]; planes];
        for (plane, place) in cells.iter_mut().zip(&self.cells[index * planes..]) {
            for (row, bits) in rows_mut(plane) {
                bits.copy_from_slice(&words[place.row(0, row)..][..ROW_WORDS]);
            }
        }
        let mut countdown =
            vec![[0; TILE as usize]; if self.ages.is_empty() { 0 } else { AGE_PLANES }];
        for (plane, countdown) in countdown.iter_mut().enumerate() {
            for (row, bits) in rows_mut(countdown) {
                for (word, start) in self.age_rows(index, plane, row).into_iter().enumerate() {
                    let texels = words[start..].iter().zip(bits.chunks_exact_mut(4));
                    texels.for_each(|(texel, four)| four[word] = *texel);
                }
            }
        }
        AgedTile { cells: from_texels(cells), countdown: from_texels(countdown) }
    }
}

fn to_texels(plane: &Plane) -> Plane {
    let shuffle = &*TO_TEXEL;
    plane.map(|row| shuffle.of(row))
}

fn from_texels(mut planes: Vec<Plane>) -> Tile {
    let shuffle = &*FROM_TEXEL;
    planes.iter_mut().flatten().for_each(|row| *row = shuffle.of(*row));
    Tile::from_planes(planes)
}

/// A plane's words, by the row of the page that they lie in.
fn rows(plane: &Plane) -> impl Iterator<Item = (usize, &[u32])> {
    bytemuck::cast_slice(plane).chunks_exact(ROW_WORDS).enumerate()
}

fn rows_mut(plane: &mut Plane) -> impl Iterator<Item = (usize, &mut [u32])> {
    bytemuck::cast_slice_mut(plane).chunks_exact_mut(ROW_WORDS).enumerate()
}

impl AtlasTextures {
    pub async fn write(&self, gpu: &Gpu, tiles: &[(Slot, &AgedTile)]) -> Result<()> {
        let transfer =
            Transfer::new(self, &Vec::from_iter(tiles.iter().map(|&(slot, _)| slot)), Ages::On);
        let mut words = vec![0; transfer.words];
        for (index, (_, tile)) in tiles.iter().enumerate() {
            transfer.pack(&mut words, self.planes as usize, index, tile);
        }
        let buffer =
            gpu.allocate(|| gpu.buffer_of(bytemuck::cast_slice(&words), BufferUsages::empty()))?;
        let mut commands = gpu.commands();
        transfer.copies(&buffer).for_each(|(place, pages, size)| {
            commands.encoder.copy_buffer_to_texture(place, pages, size)
        });

        // Waiting releases the staging memory before the next batch takes more.
        gpu.run(commands).await
    }

    /// Reads the tiles in `slots`. The copy is submitted before this returns, so the future gives
    /// the tiles as they are now, even if the world advances before it is awaited.
    pub fn read(&self, gpu: &Gpu, slots: &[Slot], ages: Ages) -> Pending<'static, Vec<AgedTile>> {
        if slots.is_empty() {
            return ready(Ok(Vec::new()));
        }
        let transfer = Transfer::new(self, slots, ages);
        let bytes = WORD_BYTES as u64 * transfer.words as u64;
        let submit = |buffer: Owned<wgpu::Buffer>| {
            let mut commands = gpu.commands();
            transfer.copies(&buffer).for_each(|(place, pages, size)| {
                commands.encoder.copy_texture_to_buffer(pages, place, size)
            });
            Ok((gpu.send(commands, Some((&buffer, bytes)))?, buffer))
        };
        let buffer = gpu.allocate(|| gpu.buffer("download", bytes, BufferUsages::MAP_READ));
        let submitted = buffer.and_then(submit);
        let tiles = 0..slots.len();
        let planes = self.planes as usize;
        Box::pin(async move {
            let (receipt, buffer) = submitted?;
            receipt.wait().await?;
            take_mapped(&buffer, bytes, |bytes| {
                // wgpu aligns mapped memory to 8 bytes.
                let words = bytemuck::cast_slice(bytes);
                tiles.map(|index| transfer.unpack(words, planes, index)).collect()
            })
        })
    }
}
