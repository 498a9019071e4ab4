//! A plain half cell list, as a molecular dynamics code has: points sorted into cells as wide as the cutoff, and each
//! tested against the rest of its cell and 13 more.

#[derive(Default)]
pub struct CellList {
    starts: Vec<usize>,
    sorted: Vec<([f64; 3], u32)>,
    /// In the sorted order, which spares it a copy.
    pub offsets: Vec<usize>,
    pub indices: Vec<u32>,
}

impl CellList {
    /// For points inside a periodic cube that is at least three cutoffs wide.
    pub fn rebuild(&mut self, positions: &[[f64; 3]], side: f64, cutoff: f64) {
        let n = (side / cutoff) as usize;
        let cell_of = |point: &[f64; 3]| {
            point.iter().rev().fold(0, |cell, x| cell * n + ((x / side * n as f64) as usize).min(n - 1))
        };
        self.starts.clear();
        self.starts.resize(n * n * n + 2, 0);
        positions.iter().for_each(|point| self.starts[cell_of(point) + 2] += 1);
        (1..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        self.sorted.resize(positions.len(), Default::default());
        for (index, point) in (0..).zip(positions) {
            let cursor = &mut self.starts[cell_of(point) + 1];
            self.sorted[*cursor] = (*point, index);
            *cursor += 1;
        }
        self.offsets.clear();
        self.indices.clear();
        for cell in 0..n * n * n {
            let around: [_; 14] = std::array::from_fn(|k| {
                let steps = [(k + 13) % 3, (k + 13) / 3 % 3, (k + 13) / 9];
                let at = [0, 1, 2].map(|a| cell / n.pow(a as u32) % n + steps[a] + n - 1);
                (at[0] % n + n * (at[1] % n + n * (at[2] % n)), at.map(|at| side * ((at / n) as f64 - 1.0)))
            });
            for own in self.starts[cell]..self.starts[cell + 1] {
                self.offsets.push(self.indices.len());
                for (other, shift) in around {
                    let [x, y, z] = [0, 1, 2].map(|a| self.sorted[own].0[a] - shift[a]);
                    let first = if other == cell { own + 1 } else { self.starts[other] };
                    for &(point, index) in &self.sorted[first..self.starts[other + 1]] {
                        if (point[0] - x).powi(2) + (point[1] - y).powi(2) + (point[2] - z).powi(2) <= cutoff * cutoff {
                            self.indices.push(index);
                        }
                    }
                }
            }
        }
        self.offsets.push(self.indices.len());
    }
}
