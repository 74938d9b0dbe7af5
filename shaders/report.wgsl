// Lists the tiles whose status has changed since the CPU was last told of it. One invocation a
// slot.

struct News {
    slot: u32,
    // `population | changes << 16 | undrained << 25`
    summary: u32,
}

// The last entry of the work buffer counts the news.
@group(0) @binding(3) var<storage, read_write> work: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> news: array<News>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= this_pass.slots {
        return;
    }
    let changes = atomicLoad(&status[slot].changes[this_pass.side]);
    let summary =
        atomicLoad(&status[slot].population) | (changes << 16u) | (status[slot].undrained << 25u);
    if summary != status[slot].reported {
        status[slot].reported = summary;
        news[atomicAdd(&work[arrayLength(&work) - 1u], 1u)] = News(slot, summary);
    }
}
