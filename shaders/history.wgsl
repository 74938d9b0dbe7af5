// The seven states of a History rule, 32 cells at a time. Plane n holds bit n of a cell's state.
// The odd states are live, and state 6 is a wall, which never changes.

alias State = array<u32, PLANES>;

// The cells of the band that have a wall among their neighbours.
var<private> beside_wall: array<Row, ROWS>;

// Walls never change, so this is called only before a pass's first generation.
fn find_walls(lane: u32) {
    var walls: array<Row, ROWS + 2u>;
    for (var row = 0u; row < ROWS; row++) { // unrolled
        for (var word = 0u; word < 5u; word++) { // unrolled
            walls[row + 1u][word] = band[1][row][word] & band[2][row][word];
        }
    }
    let beside = rows_beside(lane, walls[1], walls[ROWS]);
    walls[0] = beside[0];
    walls[ROWS + 1u] = beside[1];
    for (var row = 0u; row < ROWS; row++) { // unrolled
        var columns: Row;
        for (var word = 0u; word < 5u; word++) { // unrolled
            columns[word] = walls[row][word] | walls[row + 1u][word] | walls[row + 2u][word];
        }
        let ring = ringed(columns);
        for (var word = 0u; word < 5u; word++) { // unrolled
            beside_wall[row][word] = ring[word] | ring[word + 1u] | ring[word + 2u];
        }
    }
}

// A birth turns states 0 and 2 into 1, and 4 into 3. A death turns 1 into 2, and 3 and 5 into 4.
fn next_state(state: State, was_live: u32, by_rule: u32) -> State {
    let is_wall = state[1] & state[2];
    let lives = by_rule & ~is_wall;
    let born = lives & ~was_live;
    let dies = was_live & ~lives;
    let stays = ~(born | dies);
    let is_marked = state[1] | state[2];
    var next: State;
    next[0] = lives;
    next[1] = (stays & state[1]) | (born & state[2]) | (dies & ~is_marked);
    next[2] = (stays & state[2]) | (dies & is_marked);
    return next;
}
