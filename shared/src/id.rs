//! Ids made from content, the same on every machine and in every release.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A hash of the parts, in which their order and boundaries matter. Stored ids rest on it, so it never changes.
pub fn hash<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> u64 {
    parts.into_iter().fold(0, |seed, part| xxh3_64_with_seed(part.as_ref(), seed))
}

/// An event's id: 16 hex digits.
pub fn event(hash: u64) -> String {
    hex(hash, 16)
}

/// An id that a person may have to type, as of a pattern or a proposal: 12 hex digits. That keeps a collision among
/// 200,000 patterns below one night in ten thousand.
pub fn short(hash: u64) -> String {
    hex(hash, 12)
}

fn hex(hash: u64, digits: u32) -> String {
    (1..=digits).map(|place| char::from(b"0123456789abcdef"[(hash >> (64 - 4 * place)) as usize & 15])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boundaries_matter_and_a_short_id_is_a_prefix() {
        assert_ne!(hash(["ab", "c"]), hash(["a", "bc"]));
        assert_eq!(event(0x0123_4567_89ab_cdef), "0123456789abcdef");
        assert_eq!(short(0x0123_4567_89ab_cdef), "0123456789ab");
    }
}
