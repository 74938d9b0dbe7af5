// Stands in for ages_on.wgsl in passes that do not track ages.

fn note_change(row: u32, word: u32, changed: u32, generation: u32) {}

fn store_ages(slot: u32, row: u32, y: u32, inside: vec4u) {}
