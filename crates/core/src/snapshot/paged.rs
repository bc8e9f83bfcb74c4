//! An array whose copies share the pages that neither has changed.

use std::sync::Arc;

const PAGE: usize = 256;

/// Unlike `imbl::Vector`, it finds where two copies differ without reading what they share.
#[derive(Clone, Default)]
pub(crate) struct Paged<T> {
    pages: Arc<Vec<Arc<Vec<T>>>>,
}

impl<T: Clone + Default> Paged<T> {
    pub fn get(&self, index: usize) -> Option<&T> {
        self.pages.get(index / PAGE)?.get(index % PAGE)
    }

    pub fn set(&mut self, index: usize, value: T) {
        let pages = Arc::make_mut(&mut self.pages);
        if pages.len() <= index / PAGE {
            pages.resize_with(index / PAGE + 1, Arc::default);
        }
        let page = Arc::make_mut(&mut pages[index / PAGE]);
        if page.len() <= index % PAGE {
            page.resize_with(index % PAGE + 1, T::default);
        }
        page[index % PAGE] = value;
    }

    /// What it holds if it shares nothing.
    pub fn bytes(&self) -> usize {
        self.pages.len() * PAGE * size_of::<T>()
    }

    /// Whether neither has been changed since one was copied from the other.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pages, &other.pages) || (self.pages.is_empty() && other.pages.is_empty())
    }
}

impl<T: Copy + Default + PartialEq> Paged<T> {
    /// In order. Past its end, an array holds the default.
    pub fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let pages = 0..self.pages.len().max(other.pages.len());
        let address = |array: &Self, page: usize| array.pages.get(page).map(Arc::as_ptr);
        let value = |array: &Self, index: usize| array.get(index).copied().unwrap_or_default();
        pages
            .filter(move |page| address(self, *page) != address(other, *page))
            .flat_map(|page| page * PAGE..(page + 1) * PAGE)
            .filter(move |index| value(self, *index) != value(other, *index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_differ_only_where_one_was_changed() {
        let mut first = Paged::default();
        for index in 0..600 {
            first.set(index, 1_u64);
        }
        let mut second = first.clone();
        assert!(second.is_copy_of(&first));
        second.set(3, 2);
        second.set(300, 1);
        second.set(599, 0);
        second.set(1_100, 5);
        assert!(!second.is_copy_of(&first));
        assert_eq!(first.get(3), Some(&1));
        for (one, other) in [(&first, &second), (&second, &first)] {
            assert_eq!(one.differing(other).collect::<Vec<_>>(), [3, 599, 1_100]);
        }
    }
}
