//! Times of impact for meshes that deform, such as cloth.
