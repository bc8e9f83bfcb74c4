//! What two scopes both allow.

use super::Scope;

impl Scope {
    pub fn within(&self, other: &Self) -> Self {
        let mut deny_fields = self.deny_fields.clone();
        for denial in &other.deny_fields {
            if !deny_fields.contains(denial) {
                deny_fields.push(denial.clone());
            }
        }
        Self {
            read_only: self.read_only || other.read_only,
            types: in_both(self.types.as_deref(), other.types.as_deref()),
            deny_fields,
            no_schema: self.no_schema || other.no_schema,
            no_delete: self.no_delete || other.no_delete,
        }
    }
}

/// For lists of types or locales, where no list allows all.
pub fn in_both(one: Option<&[String]>, other: Option<&[String]>) -> Option<Vec<String>> {
    let mut names = one.or(other)?.to_vec();
    names.retain(|name| other.is_none_or(|other| other.contains(name)));
    Some(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_with_nothing_in_common_allow_nothing() {
        let list = |names: &str| Some(names.split_terminator(',').map(str::to_owned).collect());
        let cases: [[Option<Vec<String>>; 3]; 5] = [
            [None, None, None],
            [list("a"), None, list("a")],
            [None, list("a"), list("a")],
            [list("a,b"), list("b,c"), list("b")],
            [list("a"), list("b"), list("")],
        ];
        for [one, other, both] in cases {
            assert_eq!(in_both(one.as_deref(), other.as_deref()), both);
        }
    }
}
