//! How far a run is, for whoever shows its progress.

use std::sync::Arc;

use fluentcms_engine::Progress;
use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Reading,
    Converting,
    Files,
    Comparing,
    Writing,
}

#[derive(Clone, Default)]
pub struct Status {
    stage: Arc<Mutex<Stage>>,
    pub(crate) count: Progress,
}

impl Status {
    /// `total` is 0 where there is nothing to count.
    pub fn begin(&self, stage: Stage, total: usize) {
        *self.stage.lock() = stage;
        self.count.expect(total);
        self.count.reach(0);
    }

    /// The stage, what is done of it, and its total.
    pub fn read(&self) -> (Stage, usize, usize) {
        let (done, total) = self.count.read();
        (*self.stage.lock(), done, total)
    }
}
