//! Maps offsets in the parser's input back to the text that the input was taken from.

use granit_parser::Marker;

/// A part of the text that was copied to the parser's input. It runs up to the next piece.
pub struct Piece {
    pub start_in_input: usize,
    pub start_in_text: usize,
}

/// The pieces of one input, in order. There is at least one.
#[derive(Clone, Copy)]
pub struct Offsets<'a>(pub &'a [Piece]);

impl Offsets<'_> {
    /// An offset in the padding before the first piece maps to that piece's start.
    #[inline]
    pub fn in_text(self, in_input: usize) -> usize {
        let Self(pieces) = self;
        let started = pieces.partition_point(|piece| piece.start_in_input <= in_input);
        let piece = &pieces[started.saturating_sub(1)];
        piece.start_in_text + in_input.saturating_sub(piece.start_in_input)
    }

    #[inline]
    pub fn of_marker(self, marker: &Marker) -> usize {
        self.in_text(marker.byte_offset().unwrap_or(0))
    }
}
