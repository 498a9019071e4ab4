//! Sorts large values that a cheap function spreads about evenly, moving each one far only once.

use super::buffer;
use super::counting_sort::counts_to_starts;
use super::threads::{CHUNK, Threads};
use alloc::vec::Vec;

#[derive(Clone, Debug)]
pub(crate) struct BucketSort<E> {
    ends: Vec<u32>,
    order: Vec<u32>,
    sorted: Vec<E>,
}

impl<E> Default for BucketSort<E> {
    fn default() -> Self {
        Self { ends: Vec::new(), order: Vec::new(), sorted: Vec::new() }
    }
}

impl<E: Copy + Send + Sync> BucketSort<E> {
    /// No two keys may be equal. `share` is from 0 to 1, and never falls as the key rises. Where it
    /// spreads the values badly, this is a plain sort.
    pub fn sort<K: Ord>(&mut self, values: &mut Vec<E>, share: impl Fn(&E) -> f64, key: impl Fn(&E) -> K + Sync) {
        let (len, threads) = (values.len(), Threads::for_work(2 * values.len()));
        if len < 64 || u32::try_from(len).is_err() {
            buffer::reserve(&mut self.sorted, values.capacity().min(256));
            return threads.sort_by_key(values, key);
        }
        // The vectors trade places, so both need the same room.
        self.sorted.reserve_exact(values.capacity().saturating_sub(self.sorted.len()));
        [&mut self.ends, &mut self.order].into_iter().for_each(|list| buffer::reserve(list, values.capacity()));
        self.sorted.resize(len, values[0]);
        self.order.resize(len, 0);
        self.ends.clear();
        self.ends.resize(len, 0);
        let bucket = |value: &E| ((share(value) * len as f64) as usize).min(len - 1);
        values.iter().for_each(|value| self.ends[bucket(value)] += 1);
        counts_to_starts(&mut self.ends, 0);
        for (at, value) in values.iter().enumerate() {
            let end = &mut self.ends[bucket(value)];
            self.order[*end as usize] = at as u32;
            *end += 1;
        }
        let (mut rest, mut start) = (&mut self.sorted[..], 0);
        let jobs = self.ends.chunks(CHUNK).map(|ends| {
            let first = core::mem::replace(&mut start, ends[ends.len() - 1] as usize);
            (first, ends, rest.split_off_mut(..start - first).expect("the buckets tile the values"))
        });
        threads.for_each(jobs, |(first, ends, out)| {
            out.iter_mut().zip(&self.order[first..]).for_each(|(out, &at)| *out = values[at as usize]);
            ends.iter().fold(0, |start, &end| {
                let end = end as usize - first;
                if end - start > 1 {
                    threads.for_part(2 * (end - start)).sort_by_key(&mut out[start..end], &key);
                }
                end
            });
        });
        core::mem::swap(values, &mut self.sorted);
    }
}
