// A tile's row as a *line*: 128 bits with the cells in their plain order, which is how long ranges
// are counted.
//
// The short loops of these stages test at their ends. A software adapter would otherwise run their
// bodies once more.

// Four bits of a strand lie five apart in a line. Multiplying by FOUR_COPIES takes them there and
// back:
//
//     dcba  ->  dcba dcba dcba dcba  ->  d... .c.. ..b. ...a
const FOUR_COPIES = 0x1111u;
const FIVE_APART = 0x8421u;

fn line_of(texel: vec4u) -> vec4u {
    let row = strands(texel);
    var cells: array<u32, 5>;
    for (var group = 0u; group < 7u; group++) { // unrolled
        var twenty = 0u;
        for (var k = 0u; k < 5u; k++) { // unrolled
            twenty |= ((((row[k] >> (4u * group)) & 15u) * FOUR_COPIES) & FIVE_APART) << k;
        }
        const first = 20u * group;
        cells[first / 32u] |= twenty << (first % 32u);
        cells[first / 32u + 1u] |= (twenty >> 1u) >> (31u - first % 32u);
    }
    return vec4u(cells[0], cells[1], cells[2], cells[3]);
}

fn texel_of_line(line: vec4u) -> vec4u {
    let cells = array(line.x, line.y, line.z, line.w, 0u);
    var row: Row;
    for (var group = 0u; group < 7u; group++) { // unrolled
        const first = 20u * group;
        let twenty = funnel(cells[first / 32u], cells[first / 32u + 1u], first % 32u);
        for (var k = 0u; k < 5u; k++) { // unrolled
            row[k] |= (((((twenty >> k) & FIVE_APART) * FOUR_COPIES) >> 12u) & 15u) << (4u * group);
        }
    }
    return packed(row);
}

// The 32 bits that start `by` bits into `low`.
fn funnel(low: u32, high: u32, by: u32) -> u32 {
    return (low >> by) | ((high << 1u) << (31u - by));
}

// Workgroups are dispatched in rows as long as a list's.
fn group_number(group: vec3u) -> u32 {
    return group.y * LIST_COLUMNS + group.x;
}

// A tile that is to be advanced. The empty slot fills up the list.
struct Job {
    slot: u32,
    // The grid's left, top, right + 1 and bottom + 1 within it, a byte each.
    inside: u32,
    // The word of its top-left cell in the sheets, and the words from one line there to the next.
    corner: u32,
    stride: u32,
}

fn job_of(words: vec4u) -> Job {
    return Job(words.x, words.y, words.z, words.w);
}
