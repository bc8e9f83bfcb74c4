//! In earlier formats a request's comments are only findings, which the next checks replace.

use fluentcms_core::Code;
use fluentcms_store::CommentRow;

use crate::stored::KeptReport;
use crate::writer::Writer;
use crate::{ChangeSet, Result, new_id};

impl Writer {
    /// Makes threads of them, as a set that was sent back then is taken up.
    pub(crate) async fn keep_old_comments(&mut self, set: &ChangeSet) -> Result<()> {
        let Some(request) = set.sent_back() else {
            return Ok(());
        };
        let report = KeptReport::load(&mut self.tx, &set.id).await?.report;
        let opening = format!("{} comments: ", request.by.name);
        let mut comments = Vec::new();
        for finding in report.findings {
            if finding.is(Code::ChangesRequested)
                && let Some(text) = finding.message.strip_prefix(&opening)
            {
                let id = new_id();
                comments.push(CommentRow {
                    thread_id: id.clone(),
                    id,
                    change_set_id: set.id.clone(),
                    author: request.by.encode(),
                    item: finding.item,
                    path: None,
                    field_id: None,
                    text: text.to_owned(),
                    round: set.round.into(),
                    created_at: request.at.as_microsecond() + comments.len() as i64,
                    resolved_by: None,
                    resolved_at: None,
                });
            }
        }
        Ok(self.tx.save_comments(&comments).await?)
    }
}
