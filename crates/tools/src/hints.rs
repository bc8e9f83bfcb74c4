//! What a client is told of a tool's effects, so that it knows when to ask its user first.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hints {
    /// It may take away something that cannot be brought back.
    pub destructive: bool,
    /// Repeating a call has no further effect.
    pub idempotent: bool,
    /// It may reach something outside the site, such as a model.
    pub open_world: bool,
}

impl Hints {
    /// A tool that only reads or proposes, stays within the site, and can be repeated.
    pub const HARMLESS: Self = Self {
        destructive: false,
        idempotent: true,
        open_world: false,
    };

    /// What MCP has a client assume of a tool that says nothing.
    pub(crate) fn assumed(read_only: bool) -> Self {
        Self {
            destructive: !read_only,
            idempotent: read_only,
            open_world: true,
        }
    }

    pub const fn but_destructive(mut self) -> Self {
        self.destructive = true;
        self
    }

    pub const fn but_not_idempotent(mut self) -> Self {
        self.idempotent = false;
        self
    }

    pub const fn but_open_world(mut self) -> Self {
        self.open_world = true;
        self
    }
}
