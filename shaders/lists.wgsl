// A long list is kept in a texture, row after row. Software adapters read one several times as fast
// as a buffer, and a storage texture faster still, but a shader may have only four of those.
// What a shader has written is never read as a storage texture: Direct3D would put no barrier
// between the two dispatches.
//
// Supplied by the program: LIST_COLUMNS.

fn place_in_list(index: u32) -> vec2u {
    return vec2u(index % LIST_COLUMNS, index / LIST_COLUMNS);
}

fn item(list: texture_2d<u32>, index: u32) -> vec4u {
    return textureLoad(list, place_in_list(index), 0);
}
