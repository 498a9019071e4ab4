//! The integration tests, in one binary so that they compile once.

mod broadphase;
mod events;
mod pairs;
mod properties;
mod queries;
mod real_data;
mod stepper;
mod xyz;

#[path = "../../examples/simulate/xyz.rs"]
mod reader;
