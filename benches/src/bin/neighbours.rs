//! Prints the time to build neighbour lists from positions, the grid's rebuild included.
//!
//! Arguments choose rows by a part of their name: `liquid`, `carbon`, `options`. `--threads=2` sets the threads.

use sweptgrid::{Boundary, Ghosts, NeighbourLists, PairRules, PointGrid};
use sweptgrid_benches::contenders::cell_list::CellList;
use sweptgrid_benches::timing::{flag, pool, race, wanted};
use sweptgrid_testkit::crystals::{carbon, liquid};
use sweptgrid_testkit::random::Random;

const CUTOFF: f64 = 2.5;
const SKIN: f64 = 0.3;

struct Ours<'a>(PointGrid<f64>, NeighbourLists<f64>, PairRules<'a, f64>);

impl Ours<'_> {
    fn new(cell_size: f64, boundary: impl Into<Boundary<f64>>, lists: NeighbourLists<f64>) -> Self {
        Self(PointGrid::periodic(cell_size, boundary).unwrap(), lists, PairRules::new())
    }

    fn rebuild(&mut self, positions: &[[f64; 3]]) {
        self.0.rebuild(positions).unwrap();
        self.1.rebuild_with(&self.0, self.2).unwrap();
    }
}

fn lists() -> NeighbourLists<f64> {
    NeighbourLists::new(CUTOFF, SKIN).unwrap()
}

fn beside_a_cell_list() {
    println!("| liquid | pairs | half, ms | cell list | lead | full, ms |");
    for (n, is_shuffled) in [(10, false), (20, false), (20, true), (43, false), (43, true), (63, true)] {
        let name = format!("liquid {}{}", 4 * n * n * n, if is_shuffled { ", shuffled" } else { "." });
        if !wanted(&name) {
            continue;
        }
        let (mut positions, side) = liquid(n, 1);
        if is_shuffled {
            Random::new(2).shuffle(&mut positions);
        }
        let [mut half, mut full] = [lists().half(), lists()].map(|lists| Ours::new(CUTOFF + SKIN, [side; 3], lists));
        let mut plain = CellList::default();
        let [ours, theirs, both] = race(
            if n > 20 { 2 } else { 15 },
            [&mut || half.rebuild(&positions), &mut || plain.rebuild(&positions, side, CUTOFF + SKIN), &mut || {
                full.rebuild(&positions)
            }],
        )
        .map(|seconds| 1e3 * seconds);
        let pairs = plain.indices.len();
        assert_eq!([half.1.indices().len(), full.1.indices().len()], [pairs, 2 * pairs]);
        println!("| {name} | {pairs} | {ours:.2} | {theirs:.2} | {:.1}x | {both:.2} |", theirs / ours);
    }
}

/// vesin's own benchmark: full lists with indices, shifts and distances.
fn on_carbon() {
    println!("| carbon | entries | ms |");
    let (positions, boundary) = carbon(19);
    for (cutoff, is_kept) in [(3.0, true), (6.0, true), (3.0, false), (6.0, false)] {
        let name = format!("carbon {cutoff}, {}", if is_kept { "again" } else { "first build" });
        if wanted(&name) {
            let lists = NeighbourLists::new(cutoff, 0.0).unwrap().every_image().with_distances();
            let mut ours = Ours::new(cutoff, boundary, lists.clone());
            let mut build = || {
                if !is_kept {
                    ours = Ours::new(cutoff, boundary, lists.clone());
                }
                ours.rebuild(&positions);
            };
            let [seconds] = race(30, [&mut build]);
            println!("| {name} | {} | {:.2} |", ours.1.indices().len(), 1e3 * seconds);
        }
    }
}

fn with_options() {
    println!("| options, half lists of 32,000 | entries | ms |");
    let ((positions, side), random) = (liquid(20, 1), &mut Random::new(3));
    let alike: Vec<_> = positions.iter().map(|_| random.range(1.15, 1.35)).collect();
    let giants: Vec<_> = (0..positions.len()).map(|at| if at % 1000 == 0 { 6.0 } else { 1.25 }).collect();
    let ids: Vec<_> = (0..positions.len() as u64).collect();
    let (upright, bonded) = (Boundary::from([side; 3]), |i: usize, j: usize| i / 4 == j / 4);
    let slanted =
        Boundary::triclinic([0.0; 3], [[side, 0.0, 0.0], [0.3 * side, side, 0.0], [0.0, 0.4 * side, side]].map(Some));
    let touching = || NeighbourLists::new(0.0, SKIN).unwrap();
    for (name, boundary, lists, rules) in [
        ("slanted", slanted, lists(), PairRules::new()),
        ("shifts", upright, lists().every_image(), PairRules::new()),
        ("exclusions", upright, lists(), PairRules::new().excluding(&bonded)),
        ("ghosts", upright, lists(), PairRules::new()),
        ("radii", upright, touching(), PairRules::new().with_radii(&alike)),
        ("radii with giants", upright, touching(), PairRules::new().with_radii(&giants)),
    ] {
        if wanted(&format!("options {name}")) {
            let mut ours = Ours { 2: rules, ..Ours::new(CUTOFF + SKIN, boundary, lists.half()) };
            ours.0.set_ghosts((name == "ghosts").then(|| Ghosts::new(ids.len(), &ids).unwrap()));
            let [seconds] = race(5, [&mut || ours.rebuild(&positions)]);
            println!("| {name} | {} | {:.2} |", ours.1.indices().len(), 1e3 * seconds);
        }
    }
}

fn main() {
    pool(flag("threads").map_or(1, |threads| threads.parse().expect("a number of threads"))).install(|| {
        beside_a_cell_list();
        on_carbon();
        with_options();
    });
}
