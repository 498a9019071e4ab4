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

/// Branch-free: each element is swapped to the boundary, which then moves or not.
#[inline]
fn partition_chunk<E: Copy>(values: &mut [E], first: &impl Fn(&E) -> bool) -> usize {
    let mut boundary = 0;
    for at in 0..values.len() {
        let passes = first(&values[at]);
        values.swap(at, boundary);
        boundary += usize::from(passes);
    }
    boundary
}
