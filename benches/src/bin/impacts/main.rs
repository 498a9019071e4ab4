//! Prints what times of impact and shape casts cost beside parry and rapier, and how often each is
//! wrong. Words on the command line choose rows, `--times` skips the judging, and `--touching=0.1` is
//! the share of pairs that start in contact.

mod judge;
mod pairs;
mod scenes;
mod shapes;

use sweptgrid_benches::timing::pool;

const DT: f32 = 1.0 / 60.0;

fn main() {
    pool(1).install(|| {
        pairs::print_table(false);
        pairs::print_table(true);
        scenes::print_casts();
    });
    scenes::print_sweep();
}
