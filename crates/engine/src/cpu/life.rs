//! One generation of Life, whose circuit is compiled in.

use super::frame::{Frame, ROWS};
use crate::circuit::{Op, life, sum_of_three};

/// Life is the same when turned on its side. So the sums are of columns of three cells, and each
/// strand's sums serve the strands beside it too.
#[inline(always)]
pub fn step(cells: &Frame, next: &mut Frame) {
    let [above, own, below] = cells.with_rows_beside();
    let next = next.words_mut();
    for row in 0..ROWS {
        let [i0, i1, i2, i3, i4] =
            [row, ROWS + row, 2 * ROWS + row, 3 * ROWS + row, 4 * ROWS + row];
        let sum0 = sum_of_three([above[i0], own[i0], below[i0]]);
        let sum1 = sum_of_three([above[i1], own[i1], below[i1]]);
        let sum2 = sum_of_three([above[i2], own[i2], below[i2]]);
        let sum3 = sum_of_three([above[i3], own[i3], below[i3]]);
        let sum4 = sum_of_three([above[i4], own[i4], below[i4]]);
        let west_of_0 = [sum4[0] << 1, sum4[1] << 1];
        let east_of_4 = [sum0[0] >> 1, sum0[1] >> 1];
        // Every other strand is taken in mirror image, which lets a pair of them share four gates.
        let words = [
            life([west_of_0, sum0, sum1], own[i0], Op::of),
            life([sum2, sum1, sum0], own[i1], Op::of),
            life([sum1, sum2, sum3], own[i2], Op::of),
            life([sum4, sum3, sum2], own[i3], Op::of),
            life([sum3, sum4, east_of_4], own[i4], Op::of),
        ];
        [next[i0], next[i1], next[i2], next[i3], next[i4]] = words;
    }
}
