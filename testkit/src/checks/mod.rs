//! Properties, each checked on a case drawn from a [`Random`]. The tests seed them, and the fuzz
//! targets steer them. The checks are never inlined, so that the tests link to the copies here.

pub mod approach;
pub mod broadphase;
pub mod casts;
pub mod deforming;
pub mod dense;
pub mod effort;
pub mod events;
pub mod hulls;
pub mod impacts;
pub mod lists;
pub mod meshes;
pub mod nearest;
pub mod obstacles;
pub mod pairs;
pub mod points;
pub mod queries;
pub mod rays;
pub mod shapes;
pub mod stepper;
pub mod stored;
pub mod structures;

use crate::random::Random;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::LazyLock;

type Check = fn(&mut Random);

/// The fuzz targets, with two checks each: mostly in `f32` and in `f64`.
pub const TARGETS: [(&str, [Check; 2]); 10] = [
    ("pairs", [pairs::check::<f32>, pairs::check::<f64>]),
    ("events", [events::check::<f32>, events::check::<f64>]),
    ("impacts", [impacts::check::<f32>, impacts::check::<f64>]),
    ("meshes", [meshes::check::<f32>, meshes::check::<f64>]),
    ("stepper", [stepper::check, dense::check]),
    ("broadphase", [broadphase::single, broadphase::double]),
    ("queries", [queries::check::<f32>, queries::check::<f64>]),
    ("points", [points::check::<f32>, points::check::<f64>]),
    ("structures", [structures::check::<f32>, structures::check::<f64>]),
    ("deforming", [deforming::pair, deforming::mesh]),
];

pub fn fuzz(target: &str, bytes: &[u8]) {
    let (_, checks) = TARGETS.iter().find(|(name, _)| *name == target).expect("there is such a target");
    static POOLS: LazyLock<[ThreadPool; 2]> = LazyLock::new(|| {
        // The first is this very thread, which spares most cases a switch to another.
        [ThreadPoolBuilder::new().num_threads(1).use_current_thread(), ThreadPoolBuilder::new().num_threads(2)]
            .map(|pool| pool.build().unwrap())
    });
    let mut random = Random::from_bytes(bytes);
    let (check, threaded) = (random.pick(checks), random.chance(0.2));
    POOLS[usize::from(threaded)].install(|| check(&mut random));
}

/// Runs a check on so many seeds, times `SWEPTGRID_EFFORT` if that is set, and names a failing one.
pub fn for_seeds(count: u64, check: impl Fn(&mut Random)) {
    struct Seed(u64);
    impl Drop for Seed {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("failed at seed {}", self.0);
            }
        }
    }
    let effort = std::env::var("SWEPTGRID_EFFORT")
        .map_or(1, |effort| effort.parse().expect("SWEPTGRID_EFFORT is a whole number"));
    (0..count * effort).map(Seed).for_each(|seed| check(&mut Random::new(seed.0)));
}

/// The scalar's machine epsilon.
pub fn epsilon<T>() -> f64 {
    if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON }
}
