//! References that stand for one field of another entry.

use crate::field_types::Reference;
use crate::media::MEDIA;
use crate::schema::Field;
use crate::snapshot::Snapshot;

impl Reference {
    /// The name of the one field that it stands for. A file is always delivered whole.
    pub fn quoted_name(&self) -> Option<&str> {
        if self.target == MEDIA {
            return None;
        }
        self.field.as_deref()
    }
}

impl Snapshot {
    /// The public field that this one stands for.
    pub fn quoted_field(&self, field: &Field) -> Option<&Field> {
        let reference = field.reference()?;
        let target = self.content_type(&reference.target)?;
        let quoted = target.field(reference.quoted_name()?)?;
        (!quoted.private).then_some(quoted)
    }
}
