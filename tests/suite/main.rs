//! The integration tests, in one binary so that they compile once.

mod broadphase;
mod broadphase_costs;
mod broadphase_paces;
mod broadphase_properties;
mod cells;
mod cliffs;
mod debug_boxes;
mod deforming;
mod events;
mod far_queries;
mod files;
mod geometry;
mod golden;
mod impacts;
mod imports;
mod lists;
mod meshes;
mod pairs;
mod properties;
mod queries;
mod query_costs;
mod ray_batches;
mod real_data;
mod saved_world;
mod sensors;
mod shapes;
mod stepper;
mod stepper_costs;
mod stepper_driven;
mod stepper_properties;
mod stepper_rest;
mod stepper_rough;
mod stepper_state;
mod stepper_streams;
mod stepper_wedged;
mod stored;

#[path = "../../examples/compare/boxes.rs"]
mod boxes;
#[path = "../../examples/simulate/checkpoint.rs"]
mod checkpoint;
#[path = "../../examples/character/obj.rs"]
mod obj;
#[path = "../../examples/support/text.rs"]
mod text;
#[path = "../../examples/simulate/trajectory.rs"]
mod trajectory;
#[path = "../../examples/support/xyz.rs"]
mod xyz;
