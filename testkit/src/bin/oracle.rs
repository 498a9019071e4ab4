//! Judges many seeded pairs on all threads: `oracle COUNT [FIRST_SEED [FURTHER]]`.
//!
//! Even seeds are in `f32` and odd ones in `f64`. `FURTHER` is the share of the pairs that are put
//! to the costlier rules too: points and normals, slops, sensors and closest approaches.

use rayon::prelude::*;
use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::process::ExitCode;
use std::time::Instant;
use sweptgrid_testkit::checks::impacts::{self, Outcome, case::Motion, tally::Tally};
use sweptgrid_testkit::random::Random;

const SEEDS_SHOWN: usize = 6;

/// For each rule, how many seeds there were and the first few.
type Seeds = BTreeMap<&'static str, (u64, Vec<u64>)>;

#[derive(Default)]
struct Summary {
    tallies: BTreeMap<(bool, Motion), Tally>,
    faults: Seeds,
    open: Seeds,
}

fn note(seeds: &mut Seeds, rule: &'static str, count: u64, more: &[u64]) {
    let (total, first) = seeds.entry(rule).or_default();
    *total += count;
    first.extend(more.iter().take(SEEDS_SHOWN - first.len()));
}

impl Summary {
    fn with(mut self, seed: u64, outcome: Option<Outcome>) -> Self {
        let Some(Outcome { motion, spins, tally, open, fault }) = outcome else {
            note(&mut self.faults, "panic", 1, &[seed]);
            return self;
        };
        *self.tallies.entry((spins, motion)).or_default() += tally;
        fault.into_iter().for_each(|(rule, _)| note(&mut self.faults, rule, 1, &[seed]));
        open.into_iter().for_each(|rule| note(&mut self.open, rule, 1, &[seed]));
        self
    }

    fn merged(mut self, later: Self) -> Self {
        later.tallies.into_iter().for_each(|(key, tally)| *self.tallies.entry(key).or_default() += tally);
        later.faults.into_iter().for_each(|(rule, (count, seeds))| note(&mut self.faults, rule, count, &seeds));
        later.open.into_iter().for_each(|(rule, (count, seeds))| note(&mut self.open, rule, count, &seeds));
        self
    }
}

fn main() -> ExitCode {
    let argument = |at: usize| std::env::args().nth(at);
    let whole = |at| argument(at).map(|text| text.parse::<u64>().expect("a whole number"));
    let (count, first) = (whole(1).expect("usage: oracle COUNT [FIRST_SEED [FURTHER]]"), whole(2).unwrap_or(0));
    let further = argument(3).map_or(0.05, |text| text.parse().expect("a share from 0 to 1"));
    let run = |seed: u64| {
        let run = [impacts::run::<f32>, impacts::run::<f64>][(seed % 2) as usize];
        catch_unwind(|| run(&mut Random::new(seed), further)).ok()
    };

    let (start, hook) = (Instant::now(), std::panic::take_hook());
    std::panic::set_hook(Box::new(|_| {}));
    let parts = (first..first + count).into_par_iter().fold(Summary::default, |part, seed| part.with(seed, run(seed)));
    let summary = parts.reduce(Summary::default, Summary::merged);
    let seconds = start.elapsed().as_secs_f64();
    std::panic::set_hook(hook);

    for (rule, (_, seeds)) in &summary.faults {
        let story = run(seeds[0]).and_then(|outcome| outcome.fault).unwrap_or_default().1;
        println!("{rule}, at seed {}: {story}\n", seeds[0]);
    }
    println!("{:16}{}", "", Tally::HEADER);
    let mut total = Tally::default();
    for (&(spins, motion), &tally) in &summary.tallies {
        println!("{:16}{tally}", format!("{motion:?}{}", if spins { ", spin" } else { "" }));
        total += tally;
    }
    println!("{:16}{total}\nin {seconds:.1} s on {} threads", "all", rayon::current_num_threads());
    for (title, seeds) in [("no verdict", &summary.open), ("FAILED", &summary.faults)] {
        seeds.iter().for_each(|(rule, (count, seeds))| println!("{title}: {rule}: {count}, first at {seeds:?}"));
    }
    ExitCode::from(u8::from(!summary.faults.is_empty()))
}
