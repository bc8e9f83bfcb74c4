//! Turns YAML events into JSON, keeping the spelling of `00123` and `1.10`, with a bound on what
//! aliases repeat.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};
use serde_json::{Map, Number, Value};

use crate::fault::clip;
use crate::limits;

/// How many times its own length a text may grow to, so that a folder costs no more than its size
/// suggests.
const GROWTH: usize = 40;

pub(crate) fn parse(text: &str) -> Result<Value, String> {
    let room = (text.len() * GROWTH).min(2 * limits::ITEM_BYTES);
    let mut builder = Builder {
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        line: 1,
        used: 0,
        room,
    };
    builder.document().map_err(|problem| {
        format!(
            "line {} of the front matter's YAML: {problem}.",
            builder.line
        )
    })
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// Each anchored value, with its size.
    anchors: HashMap<usize, (Value, usize)>,
    line: usize,
    used: usize,
    room: usize,
}

impl<'a> Builder<'a> {
    fn document(&mut self) -> Result<Value, String> {
        let mut document = Value::Null;
        loop {
            match self.event()? {
                Event::StreamEnd => return Ok(document),
                Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
                event => document = self.value(event, 0)?,
            }
        }
    }

    fn event(&mut self) -> Result<Event<'a>, String> {
        match self.parser.next_event().ok_or("it ends too early")? {
            Ok((event, span)) => {
                self.line = span.start.line();
                Ok(event)
            }
            Err(error) => {
                self.line = error.marker().line();
                Err(error.info().to_owned())
            }
        }
    }

    fn spend(&mut self, size: usize) -> Result<(), String> {
        self.used += size;
        if self.used > self.room {
            return Err("its aliases repeat too much; write the values out".to_owned());
        }
        Ok(())
    }

    fn value(&mut self, event: Event<'a>, depth: usize) -> Result<Value, String> {
        limit_depth(depth)?;
        let used_before = self.used;
        self.spend(1)?;
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.spend(text.len())?;
                let is_string =
                    style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                let value = if is_string {
                    Value::from(&*text)
                } else {
                    plain(&text)
                };
                (value, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.list(depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.object(depth)?, anchor),
            Event::Alias(anchor) => return self.alias(anchor, depth),
            _ => return Err("a value is missing".to_owned()),
        };
        if anchor != 0 {
            let size = self.used - used_before;
            self.anchors.insert(anchor, (value.clone(), size));
        }
        Ok(value)
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<Value, String> {
        let Some((value, size)) = self.anchors.get(&anchor).cloned() else {
            return Err("an alias lies inside its own anchor".to_owned());
        };
        self.spend(size)?;
        limit_depth(depth + limits::depth(&value))?;
        Ok(value)
    }

    fn list(&mut self, depth: usize) -> Result<Value, String> {
        let mut items = Vec::new();
        loop {
            match self.event()? {
                Event::SequenceEnd => return Ok(items.into()),
                event => items.push(self.value(event, depth + 1)?),
            }
        }
    }

    fn object(&mut self, depth: usize) -> Result<Value, String> {
        let mut members = Map::new();
        let mut merged = Map::new();
        while let Some(name) = self.member_name()? {
            if members.contains_key(&name) {
                return Err(format!("`{}` appears twice; keep one", clip(&name, 80)));
            }
            self.spend(name.len())?;
            let event = self.event()?;
            match self.value(event, depth + 1)? {
                Value::Object(inherited) if name == "<<" => merged.extend(inherited),
                value => {
                    members.insert(name, value);
                }
            }
        }
        merged.extend(members);
        Ok(merged.into())
    }

    /// `None` at the end of the object.
    fn member_name(&mut self) -> Result<Option<String>, String> {
        match self.event()? {
            Event::MappingEnd => Ok(None),
            Event::Scalar(name, ..) => Ok(Some(name.into_owned())),
            _ => {
                let problem =
                    "a name must be plain text; put quotes around a value that starts with `{`";
                Err(problem.to_owned())
            }
        }
    }
}

fn limit_depth(depth: usize) -> Result<(), String> {
    if depth > limits::NESTING + 1 {
        return Err(format!(
            "it nests more than {} levels deep",
            limits::NESTING
        ));
    }
    Ok(())
}

/// A number only where it would be written back the same; a number field reads the others from
/// their text.
fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => match text.parse::<Number>() {
            Ok(number) if number.to_string() == text => number.into(),
            _ => text.into(),
        },
    }
}
