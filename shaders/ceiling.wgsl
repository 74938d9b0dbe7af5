// The adapter's limit for bitwise work: 12 gates of three inputs for each word in a round, and no
// memory traffic.
//
// Twelve words feed each other so that nothing can be folded away, and so that several operations
// are always ready to run.

@group(0) @binding(0) var<storage, read_write> results: array<u32>;

const ROUNDS = 256u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var words: array<u32, 12>;
    for (var i = 0u; i < 12u; i++) { // unrolled
        words[i] = (id.x + i) * 0x9e3779b9u;
    }
    for (var round = 0u; round < ROUNDS; round++) {
        // Each line is one gate, and each word meets twelve of them.
        for (var pair = 0u; pair < 6u; pair++) { // unrolled
            for (var i = 0u; i < 12u; i++) { // unrolled
                words[i] ^= words[(i + 5u) % 12u] & words[(i + 7u) % 12u];
            }
            for (var i = 0u; i < 12u; i++) { // unrolled
                words[i] ^= words[(i + 4u) % 12u] | words[(i + 6u) % 12u];
            }
        }
    }
    var result = 0u;
    for (var i = 0u; i < 12u; i++) { // unrolled
        result += words[i];
    }
    results[id.x % 64u] = result;
}
