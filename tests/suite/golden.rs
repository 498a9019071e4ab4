//! The golden hashes, on every instruction set that this machine has and on several thread counts.

use crate::golden_hashes::{GOLDEN, hashes};
use sweptgrid::internals::limit_register_width;

#[test]
fn every_instruction_set_and_thread_count_gives_the_same_bits() {
    let mut done = Vec::new();
    for bits in [128, 256, 512] {
        let level = limit_register_width(bits);
        if done.contains(&level) {
            continue;
        }
        for threads in [1, 2, 5] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert_eq!(pool.install(hashes), GOLDEN, "{level} on {threads} threads");
        }
        println!("{level} gives the golden hash");
        done.push(level);
    }
}
