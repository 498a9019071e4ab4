//! In-place two-way partition, in parallel and with one result on any thread count.

use crate::support::threads::Threads;

const CHUNK: usize = 1 << 15;

/// Moves the elements that pass `first` to the front, and counts them.
pub(crate) fn partition<E: Copy + Send>(values: &mut [E], first: &(impl Fn(&E) -> bool + Sync)) -> usize {
    if values.len() <= CHUNK {
        return partition_chunk(values, first);
    }
    let (threads, half) = (Threads::for_work(values.len()), values.len() / 2);
    let (left, right) = values.split_at_mut(half);
    let (mut in_left, mut in_right) = (0, 0);
    threads.join(|| in_left = partition(left, first), || in_right = partition(right, first));
    // The left half's rejects trade places with as many of the right half's passes.
    let trades = (half - in_left).min(in_right);
    let (rejects, passes) = (&mut left[in_left..in_left + trades], &mut right[in_right - trades..in_right]);
    threads.for_each(rejects.chunks_mut(CHUNK).zip(passes.chunks_mut(CHUNK)), |(a, b)| a.swap_with_slice(b));
    in_left + in_right
}

/// Counts first, so that only the misplaced elements move. They are found 64 at a time, without
/// a branch for each.
#[inline]
fn partition_chunk<E: Copy>(values: &mut [E], first: &impl Fn(&E) -> bool) -> usize {
    let passes = |values: &[E]| values.iter().rev().fold(0u64, |mask, value| mask << 1 | u64::from(first(value)));
    if values.len() <= 64 {
        let mask = passes(values);
        let cut = mask.count_ones();
        let front = u64::MAX.checked_shl(cut).map_or(u64::MAX, |back| !back);
        let (mut rejects, mut strays) = (!mask & front, mask & !front);
        while rejects != 0 {
            values.swap(rejects.trailing_zeros() as usize, strays.trailing_zeros() as usize);
            (rejects, strays) = (rejects & (rejects - 1), strays & (strays - 1));
        }
        return cut as usize;
    }
    let cut = values.iter().filter(|value| first(value)).count();
    let (front, back) = values.split_at_mut(cut);
    let (mut later, mut current, mut strays): (_, &mut [E], u64) = (back.chunks_mut(64), &mut [], 0);
    for chunk in front.chunks_mut(64) {
        let mut rejects = !passes(chunk) & u64::MAX >> (64 - chunk.len());
        while rejects != 0 {
            while strays == 0 {
                let Some(next) = later.next() else { return cut };
                (strays, current) = (passes(next), next);
            }
            core::mem::swap(
                &mut chunk[rejects.trailing_zeros() as usize],
                &mut current[strays.trailing_zeros() as usize],
            );
            (rejects, strays) = (rejects & (rejects - 1), strays & (strays - 1));
        }
    }
    cut
}
