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
mod golden_hashes;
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
mod simulate;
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
mod xyz_files;

#[path = "../../examples/compare/boxes.rs"]
mod boxes;
#[path = "../../examples/simulate/cell.rs"]
mod cell;
#[path = "../../examples/simulate/checkpoint.rs"]
mod checkpoint;
#[path = "../../examples/support/film.rs"]
mod film;
#[path = "../../examples/character/obj.rs"]
mod obj;
#[path = "../../examples/simulate/options.rs"]
mod options;
#[path = "../../examples/support/output.rs"]
mod output;
#[path = "../../examples/simulate/recorder.rs"]
mod recorder;
#[path = "../../examples/simulate/run.rs"]
mod run;
#[path = "../../examples/simulate/scene.rs"]
mod scene;
#[path = "../../examples/support/text.rs"]
mod text;
#[path = "../../examples/simulate/trajectory.rs"]
mod trajectory;
#[path = "../../examples/support/xyz/mod.rs"]
mod xyz;
