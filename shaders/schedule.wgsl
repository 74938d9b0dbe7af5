// Lists the tiles that a pass must run, and sizes its dispatch. One invocation a slot.
//
// A tile sleeps if nothing within its halo changed in the last pass: the same input gives the same
// output, and both textures already hold it.

// The first three fields are the arguments of an indirect dispatch.
struct Work {
    x: atomic<u32>,
    y: atomic<u32>,
    z: u32,
    jobs: atomic<u32>,
}

@group(0) @binding(3) var<storage, read_write> work: array<Work>;
@group(0) @binding(4) var<storage, read_write> list: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= this_pass.slots {
        return;
    }
    atomicStore(&status[slot].changes[this_pass.side], 0u);
    if links[slot].scheduled == 0u {
        return;
    }

    var disturbed = this_pass.wake_all;
    for (var i = 0u; i < 9u; i++) { // unrolled
        // Our neighbour i has us as its neighbour 8 - i.
        disturbed |= (atomicLoad(&status[links[slot].around[i]].changes[1u - this_pass.side]) >> (8u - i)) & 1u;
    }
    if disturbed == 0u && (this_pass.aged == 0u || status[slot].undrained == 0u) {
        return;
    }
    enrol(slot, disturbed != 0u);

    let job = atomicAdd(&work[this_pass.entry].jobs, 1u);
    list[job] = slot;
    atomicMax(&work[this_pass.entry].x, min(job + 1u, this_pass.columns));
    atomicMax(&work[this_pass.entry].y, job / this_pass.columns + 1u);
}
