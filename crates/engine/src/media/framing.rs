//! Which part of a picture a copy shows, and at what size.

use fluentcms_core::media::Focus;
use image::metadata::Orientation;

use super::inspect::lies_on_its_side;
use super::treatment::LARGEST_SIDE;

/// The most that WebP can hold.
const LONGEST_SIDE: u32 = 16_383;
const MOST_PIXELS: u32 = LARGEST_SIDE * LARGEST_SIDE;

/// What is asked for, of the upright picture.
#[derive(Clone, Copy)]
pub struct Framing {
    pub bounds: [u32; 2],
    /// If it is to fill them.
    pub focus: Option<Focus>,
}

#[derive(Debug, PartialEq)]
pub struct Frame {
    /// Where the part that is shown starts, in fractions of the picture's sides.
    pub start: [f64; 2],
    /// How much of each side is shown.
    pub share: [f64; 2],
    pub size: [u32; 2],
}

impl Framing {
    /// A side that is not given follows from the other.
    pub fn new(width: Option<u32>, height: Option<u32>, focus: Option<Focus>) -> Self {
        let width = width.or(height.is_none().then_some(LARGEST_SIDE));
        Self {
            bounds: [width, height].map(|side| side.unwrap_or(u32::MAX).clamp(1, LONGEST_SIDE)),
            focus,
        }
    }

    /// Nothing is enlarged, so a crop of a small picture has the shape of the box but not its size.
    pub fn frame(self, size: [u32; 2]) -> Frame {
        let size = size.map(f64::from);
        let ratios = [0, 1].map(|side| f64::from(self.bounds[side]) / size[side]);
        let share = match self.focus {
            Some(_) => ratios.map(|ratio| ratio / ratios[0].max(ratios[1])),
            None => [1.0; 2],
        };
        let middle = self.focus.unwrap_or(Focus::MIDDLE).fractions();
        let shown = [0, 1].map(|side| size[side] * share[side]);
        let scale = (ratios[0] / share[0])
            .min(ratios[1] / share[1])
            .min((f64::from(MOST_PIXELS) / (shown[0] * shown[1])).sqrt())
            .min(1.0);
        Frame {
            start: [0, 1].map(|side| {
                let centred = middle[side] - share[side] / 2.0;
                centred.min(1.0 - share[side]).max(0.0)
            }),
            share,
            size: shown.map(|side| ((side * scale).round() as u32).max(1)),
        }
    }
}

impl Frame {
    /// The same part of the picture as its file has it, before it is turned upright.
    pub fn before_turning(mut self, orientation: Orientation) -> Self {
        if lies_on_its_side(orientation) {
            self.start.reverse();
            self.share.reverse();
            self.size.reverse();
        }
        let is_mirrored = match orientation {
            Orientation::NoTransforms | Orientation::Rotate90FlipH => [false, false],
            Orientation::FlipHorizontal | Orientation::Rotate270 => [true, false],
            Orientation::FlipVertical | Orientation::Rotate90 => [false, true],
            Orientation::Rotate180 | Orientation::Rotate270FlipH => [true, true],
        };
        for side in [0, 1] {
            if is_mirrored[side] {
                self.start[side] = (1.0 - self.start[side] - self.share[side]).max(0.0);
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fitted_side_is_as_asked_but_never_enlarged_and_never_nothing() {
        for (size, width, height, expected) in [
            ([40, 20], None, None, [40, 20]),
            ([8_000, 6_000], None, None, [4_000, 3_000]),
            ([4_032, 3_024], Some(4_000), Some(300), [400, 300]),
            ([9_000, 2], Some(10), None, [10, 1]),
            ([1_000, 8_000], Some(800), None, [800, 6_400]),
            ([8_000, 1_000], None, Some(800), [6_400, 800]),
            ([100, 32_766], Some(800), None, [50, 16_383]),
            ([4_000, 9_000], Some(4_000), None, [2_667, 6_000]),
        ] {
            let frame = Framing::new(width, height, None).frame(size);
            assert_eq!((frame.size, frame.share), (expected, [1.0; 2]));
        }
    }

    #[test]
    fn a_crop_is_centred_on_the_focus_as_far_as_the_edges_allow() {
        for (x, side, left, expected) in [
            (0.5, 10, 0.375, 10),
            (0.25, 10, 0.125, 10),
            (0.0, 10, 0.0, 10),
            (0.95, 500, 0.75, 100),
        ] {
            let framing = Framing::new(Some(side), Some(side), Focus::new(x, 0.9));
            let frame = Frame {
                start: [left, 0.0],
                share: [0.25, 1.0],
                size: [expected; 2],
            };
            assert_eq!(framing.frame([400, 100]), frame);
        }
    }
}
