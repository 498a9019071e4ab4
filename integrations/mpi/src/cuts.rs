//! Splits space among the ranks by body count: recursive coordinate bisection.
//!
//! A run of ranks is cut in two, across the axis that its bodies spread most along, so that each rank gets an equal share.
//! No body moves to find a cut. All ranks count their bodies by a byte of a key at a time, and sum the counts.

use crate::ranks::Ranks;
use mpi::collective::SystemOperation;
use std::ops::Range;

/// How many of a rank's bodies their spread is taken from.
const SAMPLES: usize = 256;

/// A body's place and its id. The ids part bodies that are level with each other.
pub(crate) type Site = ([f64; 3], u64);

#[derive(Clone, Copy, Debug, Default)]
struct Cut {
    axis: usize,
    /// The least key on its upper side.
    key: u128,
}

/// By the first rank on each cut's upper side.
#[derive(Clone, Debug)]
pub(crate) struct Cuts(Vec<Cut>);

/// Orders as the coordinate does, and then as the id.
fn key(&(place, id): &Site, axis: usize) -> u128 {
    let bits = place[axis].to_bits();
    u128::from(if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }) << 64 | u128::from(id)
}

fn middle(run: &Range<usize>) -> usize {
    run.start + run.len() / 2
}

impl Cuts {
    /// Collective.
    pub fn new(ranks: &Ranks, sites: &[Site]) -> Self {
        let (mut cuts, mut groups) = (vec![Cut::default(); ranks.count], vec![(0..ranks.count, sites.to_vec())]);
        loop {
            groups.retain(|(run, _)| run.len() > 1);
            if groups.is_empty() {
                return Self(cuts);
            }
            let level = cut_all(ranks, &groups);
            let halves = groups.into_iter().zip(level).flat_map(|((run, sites), cut)| {
                cuts[middle(&run)] = cut;
                let (below, above) = sites.into_iter().partition(|site| key(site, cut.axis) < cut.key);
                [(run.start..middle(&run), below), (middle(&run)..run.end, above)]
            });
            groups = halves.collect();
        }
    }

    pub fn owner(&self, site: &Site) -> usize {
        let mut run = 0..self.0.len();
        while run.len() > 1 {
            let (middle, cut) = (middle(&run), self.0[middle(&run)]);
            run = if key(site, cut.axis) < cut.key { run.start..middle } else { middle..run.end };
        }
        run.start
    }
}

/// One cut for each run of ranks, given this rank's part of its sites.
fn cut_all(ranks: &Ranks, groups: &[(Range<usize>, Vec<Site>)]) -> Vec<Cut> {
    let totals = ranks.reduce(&groups.iter().map(|(_, sites)| sites.len()).collect::<Vec<_>>(), SystemOperation::sum());
    // How far the bulk of them reaches each way, so that a few strays don't choose the axis.
    let reach = |sites: &[Site], total: usize, k: usize| {
        let sample = sites.iter().step_by(sites.len() / SAMPLES + 1);
        let mut coordinates: Vec<_> =
            sample.map(|(place, _)| if k < 3 { place[k] } else { -place[k - 3] }).filter(|x| x.is_finite()).collect();
        coordinates.sort_unstable_by(f64::total_cmp);
        let has_share = 2 * sites.len() * ranks.count >= total;
        coordinates.get(coordinates.len() * 9 / 10).filter(|_| has_share).map_or(f64::MIN, |&x| x)
    };
    let bounds: Vec<_> = groups
        .iter()
        .zip(&totals)
        .flat_map(|((_, sites), &total)| (0..6).map(move |k| reach(sites, total, k)))
        .collect();
    let longest =
        |bounds: &[f64]| (0..3).max_by(|&a, &b| (bounds[a] + bounds[a + 3]).total_cmp(&(bounds[b] + bounds[b + 3])));
    let bounds = ranks.reduce(&bounds, SystemOperation::max());
    let mut cuts: Vec<_> = bounds.chunks(6).map(|bounds| Cut { axis: longest(bounds).unwrap_or(0), key: 0 }).collect();

    // For each cut: the keys that begin as it does so far, and how many of those over all ranks belong below it.
    let mut level: Vec<Vec<_>> = groups
        .iter()
        .zip(&cuts)
        .map(|((_, sites), cut)| sites.iter().map(|site| key(site, cut.axis)).collect())
        .collect();
    let mut wanted: Vec<_> =
        groups.iter().zip(totals).map(|((run, _), total)| total * (run.len() / 2) / run.len()).collect();
    for shift in (0..128).step_by(8).rev() {
        if wanted.iter().all(|&wanted| wanted == 0) {
            break;
        }
        let (mut counts, byte) = (vec![[0usize; 256]; groups.len()], |key: u128| usize::from((key >> shift) as u8));
        for (counts, keys) in counts.iter_mut().zip(&level) {
            keys.iter().for_each(|&key| counts[byte(key)] += 1);
        }
        let counts = ranks.reduce(counts.as_flattened(), SystemOperation::sum());
        for (((counts, wanted), cut), keys) in counts.chunks(256).zip(&mut wanted).zip(&mut cuts).zip(&mut level) {
            let mut next = 0;
            while *wanted > 0 && counts[next] <= *wanted {
                (*wanted, next) = (*wanted - counts[next], next + 1);
            }
            cut.key |= (next as u128) << shift;
            keys.retain(|&key| byte(key) == next);
        }
    }
    cuts
}
