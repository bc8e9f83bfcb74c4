//! What two scopes both allow, and whether one allows more.

use super::{DeniedField, Power, Scope};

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

    pub fn allows_no_more_than(&self, other: &Self) -> bool {
        let gains = |power| self.allows(power).is_ok() && other.allows(power).is_err();
        let hides = |denial: &DeniedField| {
            let mut own = self.deny_fields.iter();
            own.any(|own| own.is_same_field(denial) || own.has_same_name(denial))
        };
        ![Power::Write, Power::Schema, Power::Delete]
            .into_iter()
            .any(gains)
            && is_among(self.types.as_deref(), other.types.as_deref())
            && other.deny_fields.iter().all(hides)
    }
}

/// For lists of types or locales, where no list allows all.
pub fn is_among(names: Option<&[String]>, allowed: Option<&[String]>) -> bool {
    let Some(allowed) = allowed else {
        return true;
    };
    names.is_some_and(|names| names.iter().all(|name| allowed.contains(name)))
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
            assert_eq!(is_among(one.as_deref(), other.as_deref()), one == both);
        }
    }
}
