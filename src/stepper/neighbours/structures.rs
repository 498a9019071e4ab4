//! The structures that bounded bodies are kept in.

use super::obstacles::Obstacles;
use super::spheres::Spheres;
use crate::spatial::dynamic_grid::candidates::Candidates;

#[derive(Clone, Debug)]
pub(crate) struct Neighbours {
    pub spheres: Spheres,
    pub obstacles: Obstacles,
    /// What the last search found.
    pub scratch: Candidates,
}
