//! Prints the stepper's collision rates, on one thread.

use sweptgrid_benches::timing::{time, wanted};
use sweptgrid_testkit::fluid::{Fluid, measure};

fn main() {
    println!("| fluid | spheres | PV/NkT | million collisions a second |\n|---|--:|--:|--:|");
    for count in [4000, 32_000, 256_000] {
        for kind in ["0.30", "0.49", "0.01", "10:1"] {
            if !wanted(&format!("{kind} {count}.")) {
                continue;
            }
            let mut stepper = kind
                .parse()
                .map_or_else(|_| Fluid::mixture(count, 0.3, 1), |fraction| Fluid::new(count, fraction, 1))
                .stepper();
            // The lattice melts over the first collisions.
            while stepper.totals().collisions < (12 * count as u64).max(1_000_000) {
                stepper.advance(0.2).expect("the fluid steps");
            }
            let totals = stepper.totals();
            let (dt, mut best, mut compressibility) = (2e5 * totals.elapsed / totals.collisions as f64, 0.0f64, 0.0);
            for _ in 0..8 {
                let mut report = totals;
                let seconds = time(|| report = stepper.advance(dt).expect("the fluid steps"));
                best = best.max(report.collisions as f64 / seconds);
                compressibility += measure(&stepper, &report).0 / 8.0;
            }
            println!("| {kind} | {} | {compressibility:.3} | {:.2} |", stepper.len(), best / 1e6);
        }
    }
}
