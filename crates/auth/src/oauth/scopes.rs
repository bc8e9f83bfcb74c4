//! What a client may ask for besides reading, which every connection may do.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scopes {
    pub propose: bool,
    pub delete: bool,
    pub schema: bool,
}

impl Scopes {
    pub const ALL: Self = Self {
        propose: true,
        delete: true,
        schema: true,
    };

    /// Clients send scopes of their own, such as `openid`. One that names none of ours leaves the
    /// choice to the person.
    pub fn asked(scope: Option<&str>) -> Self {
        let has = |name| scope.is_some_and(|scope| scope.split(' ').any(|word| word == name));
        let asked = Self {
            propose: has("propose") || has("delete") || has("schema"),
            delete: has("delete"),
            schema: has("schema"),
        };
        if asked.propose || has("read") {
            asked
        } else {
            Self::ALL
        }
    }

    pub fn names(self) -> Vec<&'static str> {
        let mut names = vec!["read"];
        for (name, is_held) in [
            ("propose", self.propose),
            ("delete", self.delete),
            ("schema", self.schema),
        ] {
            if is_held {
                names.push(name);
            }
        }
        names
    }
}

impl fmt::Display for Scopes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.names().join(" "))
    }
}
