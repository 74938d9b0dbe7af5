// The step's entry point where there are no subgroups.

// The row above this lane's band and the row below it.
fn rows_beside(lane: u32, top: Row, bottom: Row) -> array<Row, 2> {
    return rows_through_memory(lane, top, bottom);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    step_tile(group, lane);
}
