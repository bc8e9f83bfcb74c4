//! Reads a value that PHP has serialised, as WordPress stores arrays in custom fields.

use serde_json::{Map, Value};

const NESTING: usize = 16;

/// Absent for anything but a whole array.
pub fn read_array(text: &str) -> Option<Value> {
    let mut reader = Reader(text.trim());
    let value = text.starts_with("a:").then(|| reader.value(0))??;
    reader.0.is_empty().then_some(value)
}

/// What is left of the text.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Option<Value> {
        if self.pass("N;").is_some() {
            return Some(Value::Null);
        }
        match self.until(':')? {
            "b" => Some((self.until(';')? == "1").into()),
            "i" | "d" => self.until(';')?.parse().ok().map(Value::Number),
            "s" => {
                let bytes = self.until(':')?.parse().ok()?;
                self.pass("\"")?;
                let (text, rest) = self.0.split_at_checked(bytes)?;
                self.0 = rest;
                self.pass("\";")?;
                Some(text.into())
            }
            "a" if depth < NESTING => self.array(depth),
            _ => None,
        }
    }

    fn array(&mut self, depth: usize) -> Option<Value> {
        let count: usize = self.until(':')?.parse().ok()?;
        self.pass("{")?;
        let mut members = Map::new();
        let mut is_list = true;
        for index in 0..count {
            let key = self.value(NESTING)?;
            is_list &= key == index;
            let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            members.insert(key, self.value(depth + 1)?);
        }
        self.pass("}")?;
        if is_list {
            return Some(members.into_values().collect());
        }
        Some(members.into())
    }

    fn until(&mut self, end: char) -> Option<&'a str> {
        let (before, rest) = self.0.split_once(end)?;
        self.0 = rest;
        Some(before)
    }

    fn pass(&mut self, expected: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(expected)?;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arrays_are_read_and_anything_else_is_not() {
        let nested = r#"a:2:{s:4:"thé";a:2:{i:0;d:1.5;i:1;b:1;}i:7;N;}"#;
        assert_eq!(
            read_array(nested),
            Some(json!({"thé": [1.5, true], "7": null}))
        );
        let deep = format!("{}N;{}", "a:1:{i:0;".repeat(100), "}".repeat(100));
        for text in [
            "a: a note",
            r#"a:1:{i:0;s:1:"é";}"#,
            "a:99999999999:{",
            "a:0:{} more",
            &deep,
        ] {
            assert_eq!(read_array(text), None, "{text}");
        }
    }
}
