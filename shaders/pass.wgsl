// What the schedule and the step know about the pass that they belong to.

struct Pass {
    generations: u32,
    // The parity of the first generation, for rules that alternate.
    phase: u32,
    // Which of a tile's two change masks this pass writes. The other is the last pass's.
    side: u32,
    wake_all: u32,
    aged: u32,
    slots: u32,
    // This pass's entry in the work buffer.
    entry: u32,
    // Where in the list this dispatch starts, when a long pass is split.
    first_job: u32,
    // Workgroups in a row of the dispatch.
    columns: u32,
}

// What the GPU says about a slot.
struct Status {
    // Bit i is set if the tile changed close enough to affect tile i of `Links.around`.
    changes: array<atomic<u32>, 2>,
    population: atomic<u32>,
    // Generations that the tile must still run with ages before they repeat as its cells do.
    undrained: u32,
    // What report.wgsl last told the CPU.
    reported: u32,
}

// Added to a seam tile's entry in the list while it has nothing to do.
const ASLEEP = 0x80000000u;

@group(0) @binding(0) var<uniform> this_pass: Pass;
@group(0) @binding(1) var<storage, read> links: array<Links>;
@group(0) @binding(2) var<storage, read_write> status: array<Status>;

// Readies a slot's status for a pass that will run it.
fn enrol(slot: u32, disturbed: bool) {
    let undrained = select(status[slot].undrained, FRESH, disturbed);
    status[slot].undrained = undrained - min(undrained, this_pass.aged * this_pass.generations);
    atomicStore(&status[slot].population, 0u);
}
