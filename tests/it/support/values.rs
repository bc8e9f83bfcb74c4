//! Reading JSON replies without ceremony.

use serde_json::Value;

pub trait Json {
    fn text(&self) -> &str;
    fn list(&self) -> &[Value];
    /// One key of every object in a list.
    fn pluck(&self, key: &str) -> Value;
    /// Several keys of one object, as a list.
    fn pick(&self, keys: &[&str]) -> Value;
    /// The first object in a list whose `key` is `wanted`.
    fn find(&self, key: &str, wanted: &str) -> &Value;
}

impl Json for Value {
    #[track_caller]
    fn text(&self) -> &str {
        let Some(text) = self.as_str() else {
            panic!("not a string: {self}")
        };
        text
    }

    #[track_caller]
    fn list(&self) -> &[Value] {
        let Some(list) = self.as_array() else {
            panic!("not a list: {self}")
        };
        list
    }

    #[track_caller]
    fn pluck(&self, key: &str) -> Value {
        self.list().iter().map(|item| item[key].clone()).collect()
    }

    fn pick(&self, keys: &[&str]) -> Value {
        keys.iter().map(|key| self[key].clone()).collect()
    }

    #[track_caller]
    fn find(&self, key: &str, wanted: &str) -> &Value {
        let Some(found) = self.list().iter().find(|item| item[key] == wanted) else {
            panic!("nothing has {key} = {wanted} in {self}")
        };
        found
    }
}

/// `object` with the keys of `extra` laid over it.
pub fn merged(mut object: Value, extra: Value) -> Value {
    let members = object.as_object_mut().unwrap();
    members.extend(extra.as_object().unwrap().clone());
    object
}
