//! An animated GIF of discs.

use super::output::Output;
use std::error::Error;
use std::path::Path;

/// The palette has this many shades of each of `HUES` hues, from blue to orange.
const SHADES: usize = 15;
const HUES: usize = 16;

pub struct Film {
    encoder: gif::Encoder<Output>,
    pixels: Vec<u8>,
    size: [usize; 2],
    /// The world position of the lower left corner, and pixels per unit.
    corner: [f64; 2],
    scale: f64,
}

impl Film {
    /// Shows the rectangle from `low` to `high`, with its longer side `pixels` long.
    pub fn new(path: &Path, low: [f64; 2], high: [f64; 2], pixels: usize) -> Result<Self, Box<dyn Error>> {
        let scale = pixels as f64 / (high[0] - low[0]).max(high[1] - low[1]);
        let size = [0, 1].map(|a| (((high[a] - low[a]) * scale) as usize).clamp(16, pixels));
        let mut palette = vec![16, 18, 28];
        for colour in 0..HUES * SHADES {
            let (warmth, light) = (
                (colour / SHADES) as f64 / (HUES - 1) as f64,
                0.25 + 0.75 * (colour % SHADES) as f64 / (SHADES - 1) as f64,
            );
            palette.extend(
                [60.0 + 195.0 * warmth, 150.0 + 160.0 * warmth * (1.0 - warmth), 255.0 - 215.0 * warmth]
                    .map(|channel| (channel * light) as u8),
            );
        }
        let mut encoder = gif::Encoder::new(Output::create(path)?, size[0] as u16, size[1] as u16, &palette)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, pixels: vec![0; size[0] * size[1]], size, corner: low, scale })
    }

    /// Draws a shaded ball over what is there. `warmth` and `light` go from 0 to 1.
    pub fn disc(&mut self, centre: [f64; 2], radius: f64, warmth: f64, light: f64) {
        let ([x, y], radius) =
            ([0, 1].map(|a| (centre[a] - self.corner[a]) * self.scale), (radius * self.scale).max(0.71));
        let span = |middle: f64, size: usize| (middle - radius) as usize..((middle + radius + 1.0) as usize).min(size);
        let hue = (warmth.clamp(0.0, 1.0) * (HUES - 1) as f64).round() as usize;
        for row in span(y, self.size[1]) {
            for column in span(x, self.size[0]) {
                let height =
                    1.0 - ((column as f64 + 0.5 - x).powi(2) + (row as f64 + 0.5 - y).powi(2)) / (radius * radius);
                if height >= 0.0 {
                    let shade = (height.sqrt() * light.clamp(0.0, 1.0) * (SHADES - 1) as f64).round() as usize;
                    self.pixels[(self.size[1] - 1 - row) * self.size[0] + column] = (1 + hue * SHADES + shade) as u8;
                }
            }
        }
    }

    /// Ends the frame, and starts a blank one.
    pub fn cut(&mut self) -> Result<(), Box<dyn Error>> {
        let (width, height) = (self.size[0] as u16, self.size[1] as u16);
        self.encoder.write_frame(&gif::Frame {
            width,
            height,
            delay: 5,
            buffer: (&self.pixels).into(),
            ..gif::Frame::default()
        })?;
        self.pixels.fill(0);
        Ok(())
    }

    /// Puts the picture at its path. A film that is dropped without this leaves nothing.
    pub fn finish(self) -> Result<(), Box<dyn Error>> {
        Ok(self.encoder.into_inner()?.finish()?)
    }
}
