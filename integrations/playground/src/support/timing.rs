//! Timing with a coarse clock.

use super::host::now;

/// Gives the work's result, and the milliseconds that it took.
pub fn timed<R>(work: impl FnOnce() -> R) -> (R, f64) {
    let start = now();
    (work(), now() - start)
}

/// The mean milliseconds of work that is repeated until the clock can tell.
pub fn mean_time(mut work: impl FnMut()) -> f64 {
    const ENOUGH_MS: f64 = 1.0;
    let (start, mut runs) = (now(), 0);
    loop {
        // Doubling keeps the readings of the clock, which are slow, out of the mean.
        let more = runs.max(1);
        (0..more).for_each(|_| work());
        runs += more;
        let elapsed = now() - start;
        if elapsed >= ENOUGH_MS {
            return elapsed / f64::from(runs);
        }
    }
}
