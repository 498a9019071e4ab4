//! Which sensor pairs overlap.

use super::Engine;
use super::meeting::Encounter;
use super::state::{Image, Role};
use alloc::vec::Vec;

fn opposite(image: Image) -> Image {
    image.map(i8::wrapping_neg)
}

impl Engine {
    /// The partners and lasting images that the body is held to overlap.
    pub(super) fn overlapping(&self, body: u32) -> impl Iterator<Item = (u32, Image)> {
        self.inside
            .range((body, 0, [i8::MIN; 3])..=(body, u32::MAX, [i8::MAX; 3]))
            .map(|&(_, partner, image)| (partner, image))
    }

    /// Says whether that is news.
    pub(super) fn set_inside(&mut self, body: u32, partner: u32, lasting: Image, inside: bool) -> bool {
        let keys = [(body, partner, lasting), (partner, body, opposite(lasting))];
        keys.map(|key| if inside { self.inside.insert(key) } else { self.inside.remove(&key) })[0]
    }

    /// Notes the sensor pairs that a new body starts inside of. They have no event.
    pub(super) fn start_inside(&mut self, body: u32) {
        for (other, image) in self.neighbours(body) {
            let swap = self.world.records[other as usize].role == Role::Sphere;
            let (body, partner, image) = if swap { (other, body, opposite(image)) } else { (body, other, image) };
            if self.may_meet(body, partner) == Some(true)
                && Encounter::new(&self.world, body, partner, image, self.now).gap(0.0).distance <= 0.0
            {
                self.set_inside(body, partner, self.world.lasting_image(body, partner, image), true);
            }
        }
    }

    pub(super) fn forget_overlaps(&mut self, body: u32) {
        for (partner, lasting) in self.overlapping(body).collect::<Vec<_>>() {
            self.set_inside(body, partner, lasting, false);
        }
    }
}
