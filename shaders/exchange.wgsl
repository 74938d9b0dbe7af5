// Bands swap their outer rows through workgroup memory, which every adapter has.

var<workgroup> top_rows: array<Row, LANES>;
var<workgroup> bottom_rows: array<Row, LANES>;

fn rows_through_memory(lane: u32, top: Row, bottom: Row) -> array<Row, 2> {
    top_rows[lane] = top;
    bottom_rows[lane] = bottom;
    workgroupBarrier();
    let beside = array(bottom_rows[(lane + LANES - 1u) % LANES], top_rows[(lane + 1u) % LANES]);
    workgroupBarrier();
    return beside;
}
