//! Many short strings in one allocation.

use std::ops::Range;

#[derive(Default)]
pub struct Strings {
    text: String,
    ends: Vec<u32>,
}

impl Strings {
    /// Gives its number. A segment is closed long before its strings reach 4 GB.
    pub fn push(&mut self, string: &str) -> u32 {
        self.text += string;
        self.ends.push(self.text.len() as u32);
        self.len() - 1
    }

    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn get(&self, number: u32) -> &str {
        let number = number as usize;
        let start = number.checked_sub(1).map_or(0, |last| self.ends[last]);
        &self.text[start as usize..self.ends[number] as usize]
    }

    /// As that of a slice, among some of the strings.
    pub fn partition_point(&self, among: Range<u32>, is_before: impl Fn(&str) -> bool) -> u32 {
        let mut low = among.start;
        let mut high = among.end;
        while low < high {
            let middle = low.midpoint(high);
            if is_before(self.get(middle)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.ends.shrink_to_fit();
    }
}
