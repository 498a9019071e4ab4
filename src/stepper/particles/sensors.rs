//! Which sensor pairs overlap.

use crate::geometry::{Image, opposite};
use crate::support::buffer;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// Each image of a sensor is entered and left apart. Wrapping a body renames the images that it
/// sees, so they are stored as they were called before any wrapping.
#[derive(Clone, Debug, Default)]
pub(crate) struct SensorOverlaps {
    /// Each pair both ways round, with the unwrapped image of the second.
    pairs: BTreeSet<(u32, u32, Image)>,
    /// By body, how many periods it has been wrapped back by. Only differences matter, so a count
    /// may overflow. `None` for a half-space, which is its own only image.
    windings: Vec<Option<Image>>,
}

impl SensorOverlaps {
    pub fn note_added(&mut self, body: u32, is_half_space: bool) {
        buffer::set_padded(&mut self.windings, body as usize, (!is_half_space).then_some([0; 3]), None);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    pub fn note_wrap(&mut self, body: u32, axis: usize, periods: i64) {
        if let Some(winding) = &mut self.windings[body as usize] {
            winding[axis] = winding[axis].wrapping_add(periods as i8);
        }
    }

    /// With the bodies swapped, it is its own inverse.
    fn unwrapped(&self, body: u32, partner: u32, image: Image) -> Image {
        let Some((own, other)) = self.windings[body as usize].zip(self.windings[partner as usize]) else {
            return image;
        };
        core::array::from_fn(|a| image[a].wrapping_sub(other[a]).wrapping_add(own[a]))
    }

    pub fn contains(&self, body: u32, partner: u32, image: Image) -> bool {
        self.pairs.contains(&(body, partner, self.unwrapped(body, partner, image)))
    }

    /// The partners and images that the body is held to overlap.
    pub fn of(&self, body: u32) -> impl Iterator<Item = (u32, Image)> {
        let pairs = self.pairs.range((body, 0, [i8::MIN; 3])..=(body, u32::MAX, [i8::MAX; 3]));
        pairs.map(move |&(_, partner, image)| (partner, self.unwrapped(partner, body, image)))
    }

    pub fn set(&mut self, body: u32, partner: u32, image: Image, inside: bool) {
        let image = self.unwrapped(body, partner, image);
        for key in [(body, partner, image), (partner, body, opposite(image))] {
            _ = if inside { self.pairs.insert(key) } else { self.pairs.remove(&key) };
        }
    }

    /// Each pair once, with the lower index first.
    #[cfg(feature = "serde")]
    pub fn all(&self) -> impl Iterator<Item = (u32, u32, Image)> {
        let once = self.pairs.iter().filter(|(body, partner, _)| body < partner);
        once.map(|&(body, partner, image)| (body, partner, self.unwrapped(partner, body, image)))
    }

    pub fn forget(&mut self, body: u32) {
        for (partner, image) in self.of(body).collect::<Vec<_>>() {
            self.set(body, partner, image, false);
        }
    }
}
