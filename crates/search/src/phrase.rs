//! Finds a run of words, where a word may stand whole or as its parts.

use std::ops::Range;

/// For each piece of a text or a segment: what stands for its word, and then for each part.
pub struct Forms<T> {
    forms: Vec<T>,
    /// Where each piece's start, and then where the last end.
    starts: Vec<u32>,
}

impl<T> Default for Forms<T> {
    fn default() -> Self {
        Self {
            forms: Vec::new(),
            starts: vec![0],
        }
    }
}

impl<T> Forms<T> {
    pub fn push(&mut self, forms: impl IntoIterator<Item = T>) {
        self.forms.extend(forms);
        self.starts.push(self.forms.len() as u32);
    }

    pub fn pieces(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn of(&self, piece: usize) -> &[T] {
        &self.forms[self.starts[piece] as usize..self.starts[piece + 1] as usize]
    }

    pub fn all_mut(&mut self) -> &mut [T] {
        &mut self.forms
    }

    pub fn shrink_to_fit(&mut self) {
        self.forms.shrink_to_fit();
        self.starts.shrink_to_fit();
    }

    /// Whether a phrase of this many words starts in the first of these pieces. `is` says whether
    /// a form will do at a place in the phrase.
    pub fn begin_with(
        &self,
        mut pieces: impl Iterator<Item = usize> + Clone,
        length: usize,
        is: impl Fn(&T, usize) -> bool,
    ) -> bool {
        let Some(first) = pieces.next().map(|piece| self.of(piece)) else {
            return false;
        };
        if length == 1 {
            return first.iter().any(|form| is(form, 0));
        }
        (0..first.len()).any(|start| {
            let end = if start == 0 { 1 } else { first.len() };
            let left = left_after(&first[start..end], 0..length, &is);
            left.is_some_and(|left| self.go_on_with(pieces.clone(), left, &is))
        })
    }

    fn go_on_with(
        &self,
        pieces: impl Iterator<Item = usize>,
        mut places: Range<usize>,
        is: &impl Fn(&T, usize) -> bool,
    ) -> bool {
        for piece in pieces {
            if places.is_empty() {
                break;
            }
            let Some((whole, parts)) = self.of(piece).split_at_checked(1) else {
                return false;
            };
            let left = left_after(parts, places.clone(), is);
            match left.or_else(|| left_after(whole, places.clone(), is)) {
                Some(left) => places = left,
                None => return false,
            }
        }
        places.is_empty()
    }
}

/// The places of a phrase that are left, if it agrees with the run as far as both go.
fn left_after<T>(
    run: &[T],
    places: Range<usize>,
    is: &impl Fn(&T, usize) -> bool,
) -> Option<Range<usize>> {
    let mut pairs = run.iter().zip(places.clone());
    let agrees = !run.is_empty() && pairs.all(|(form, place)| is(form, place));
    agrees.then(|| places.start + run.len()..places.end)
}
