//! What the Markdown editor asks for.

use super::unknown_action;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::visit::Visit;

pub async fn describe(_: Visit, _: Fields) -> PageResult {
    Err(unknown_action().into())
}
