//! In-place two-way partition, in parallel and with one result on any thread count.

use super::simd::SetBits;
use super::threads::Threads;
use super::threshold::threshold;

/// Up to these lengths, the masks of one pass fit in registers, and on the stack.
const SHORT: usize = threshold(256, 8);
const CHUNK: usize = threshold(1 << 13, 16);

/// Moves the elements that pass `first` to the front, and counts them.
pub(crate) fn partition<E: Copy + Send>(values: &mut [E], first: &(impl Fn(&E) -> bool + Sync)) -> usize {
    partition_on(Threads::for_work(values.len()), values, first)
}

/// Like `partition`, with no more threads than these.
pub(crate) fn partition_on<E: Copy + Send>(
    threads: Threads,
    values: &mut [E],
    first: &(impl Fn(&E) -> bool + Sync),
) -> usize {
    partition_by(threads, values, &|values| {
        if values.len() <= SHORT {
            partition_chunk::<_, { SHORT.div_ceil(64) }>(values, first)
        } else {
            partition_chunk::<_, { CHUNK.div_ceil(64) }>(values, first)
        }
    })
}

/// Like `partition_on`, given a way to partition a chunk.
pub(crate) fn partition_by<E: Send>(
    threads: Threads,
    values: &mut [E],
    chunk: &(impl Fn(&mut [E]) -> usize + Sync),
) -> usize {
    if values.len() <= CHUNK {
        return chunk(values);
    }
    let (threads, half) = (threads.for_part(values.len()), values.len() / 2);
    let (left, right) = values.split_at_mut(half);
    let (mut in_left, mut in_right) = (0, 0);
    threads.join(|| in_left = partition_by(threads, left, chunk), || in_right = partition_by(threads, right, chunk));
    // The left half's rejects trade places with as many of the right half's passes.
    let trades = (half - in_left).min(in_right);
    let (rejects, passes) = (&mut left[in_left..in_left + trades], &mut right[in_right - trades..in_right]);
    threads.for_each(rejects.chunks_mut(CHUNK).zip(passes.chunks_mut(CHUNK)), |(a, b)| a.swap_with_slice(b));
    in_left + in_right
}

/// Marks the passes in masks first, so that only the misplaced elements move, without a branch
/// for each.
#[inline]
fn partition_chunk<E: Copy, const WORDS: usize>(values: &mut [E], first: &impl Fn(&E) -> bool) -> usize {
    let (mut masks, mut cut) = ([0u64; WORDS], 0);
    for (mask, values) in masks.iter_mut().zip(values.chunks(64)) {
        *mask = values.iter().rev().fold(0, |mask, value| mask << 1 | u64::from(first(value)));
        cut += mask.count_ones() as usize;
    }
    let front = |word: usize| u64::MAX.checked_shl(cut.saturating_sub(64 * word) as u32).map_or(u64::MAX, |back| !back);
    let (mut back, mut strays) = (cut / 64, masks.get(cut / 64).map_or(0, |mask| mask & !front(cut / 64)));
    for word in 0..cut.div_ceil(64) {
        for reject in SetBits(!masks[word] & front(word)) {
            while strays == 0 {
                back += 1;
                strays = masks[back];
            }
            values.swap(64 * word + reject, 64 * back + strays.trailing_zeros() as usize);
            strays &= strays - 1;
        }
    }
    debug_assert!(values.iter().enumerate().all(|(at, value)| first(value) == (at < cut)));
    cut
}
