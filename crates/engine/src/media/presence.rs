//! A file's record is in the database and its bytes are not, so a publish looks for them.

use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::media::File;
use fluentcms_core::proposal::Proposal;
use fluentcms_core::{Code, Fault};
use futures_util::future::try_join_all;

use crate::{Engine, Result};

const ASKED_AT_ONCE: usize = 32;

impl Engine {
    /// A finding for each file that the set brings, and whose bytes this process cannot find.
    pub(crate) async fn missing_files(&self, proposal: &Proposal) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for batch in new_files(proposal).chunks(ASKED_AT_ONCE) {
            let mut lookups = Vec::new();
            for (_, file) in batch {
                lookups.push(self.0.media.size(&file.sha256));
            }
            let sizes = try_join_all(lookups).await?;
            for ((item, file), size) in batch.iter().zip(sizes) {
                if size != Some(file.size) {
                    let message = "The file's bytes are not where this process keeps media. Give \
                                   every process the same place, and upload the file again.";
                    let fault = Fault::of(Code::MediaUnavailable, message);
                    findings.push(Finding::blocking(item, fault));
                }
            }
        }
        Ok(findings)
    }
}

fn new_files(proposal: &Proposal) -> Vec<(ItemId, File)> {
    let mut files = Vec::new();
    for effect in &proposal.effects {
        if let Some(id) = effect.item.entry()
            && id.is_media()
        {
            let [before, after] = proposal.sides(id);
            if let Some(file) = after.and_then(File::of)
                && before.and_then(File::of).as_ref() != Some(&file)
            {
                files.push((effect.item.clone(), file));
            }
        }
    }
    files
}
