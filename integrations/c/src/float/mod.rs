//! The calls for one scalar. Values come first, then bodies, then the objects that hold them, then queries.

mod body;
mod broad_phase;
mod broad_phase_results;
mod collider;
mod columns;
mod event;
mod geometry;
mod grid;
mod hit;
mod pair;
mod point_grid;
mod point_pairs;
mod point_queries;
mod queries;
mod query;
mod stepper;
mod stepper_bodies;
mod stepper_runs;
mod store;
mod sweep;
mod values;
mod world;

/// The scalar.
pub type Real = f32;
