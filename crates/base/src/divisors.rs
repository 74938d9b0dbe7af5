//! Common divisors and multiples, for periods and speeds.

pub fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

pub fn least_common_multiple(a: u64, b: u64) -> Option<u64> {
    a.checked_mul(b / greatest_common_divisor(a, b))
}
