// Ends every compute pass by counting it, so that one which the system killed shows as a wrong
// count.

@group(0) @binding(0) var<storage, read_write> passes: u32;

@compute @workgroup_size(1)
fn main() {
    passes += 1u;
}
