//! A stable sort by small whole numbers.

/// Writes `values` to `order` by bucket, with those of buckets past `ends` last. Leaves each bucket's end
/// in `ends`, counted from `base`. Gives how many pairs share a bucket.
#[inline(never)]
pub(crate) fn permute<T>(
    buckets: &[u32],
    values: impl Iterator<Item = T>,
    ends: &mut [u32],
    order: &mut [T],
    base: usize,
) -> u64 {
    ends.fill(0);
    let mut meetings = 0;
    for &bucket in buckets {
        if let Some(count) = ends.get_mut(bucket as usize) {
            meetings += u64::from(*count);
            *count += 1;
        }
    }
    let mut misfits = counts_to_starts(ends, base as u32);
    for (&bucket, value) in buckets.iter().zip(values) {
        let cursor = ends.get_mut(bucket as usize).unwrap_or(&mut misfits);
        order[*cursor as usize - base] = value;
        *cursor += 1;
    }
    meetings
}

/// Gives the end.
#[inline]
pub(crate) fn counts_to_starts(counts: &mut [u32], mut next: u32) -> u32 {
    counts.iter_mut().for_each(|slot| next += core::mem::replace(slot, next));
    next
}
