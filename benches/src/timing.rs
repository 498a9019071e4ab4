//! Clocks and command lines.

use std::time::Instant;

/// The seconds that `work` takes.
pub fn time<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

/// Runs the contenders in turn, three times each a round, and gives each one's least time.
pub fn race<const N: usize>(rounds: usize, mut contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut least = [f64::MAX; N];
    for _ in 0..rounds {
        for (least, contender) in least.iter_mut().zip(&mut contenders) {
            *least = (0..3).map(|_| time(&mut *contender)).fold(*least, f64::min);
        }
    }
    least
}

pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("the threads start")
}

/// Whether the command line names no row, or a part of this one's name.
pub fn wanted(name: &str) -> bool {
    let filters: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

/// What follows `--name=` on the command line, which is empty for a bare `--name`.
pub fn flag(name: &str) -> Option<String> {
    std::env::args().find_map(|argument| {
        let (given, value) = argument.split_once('=').unwrap_or((&argument, ""));
        (given.strip_prefix("--") == Some(name)).then(|| value.to_owned())
    })
}
