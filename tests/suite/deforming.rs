//! Deforming meshes.
