// The step's entry point where a tile's lanes can be one subgroup and swap rows by shuffling.
//
// Some drivers pick the subgroup size as they compile, and none promises that a workgroup takes the
// first lanes in order. So unless the program sets ALWAYS_FITS the shader checks, and falls back on
// workgroup memory.

var<private> fits: bool;

// The row above this lane's band and the row below it.
fn rows_beside(lane: u32, top: Row, bottom: Row) -> array<Row, 2> {
    if ALWAYS_FITS == 0u && !fits {
        return rows_through_memory(lane, top, bottom);
    }
    var beside: array<Row, 2>;
    for (var word = 0u; word < 5u; word++) { // unrolled
        beside[0][word] = subgroupShuffle(bottom[word], (lane + LANES - 1u) % LANES);
        beside[1][word] = subgroupShuffle(top[word], (lane + 1u) % LANES);
    }
    return beside;
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_invocation_id) in_subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
) {
    fits = true;
    if ALWAYS_FITS == 0u { // constant
        let is_in_order = subgroupAll(in_subgroup == index);
        fits = subgroups == 1u && is_in_order;
    }
    step_tile(group, index);
}
