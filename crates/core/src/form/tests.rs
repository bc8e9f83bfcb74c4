use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::*;

#[derive(Default, Deserialize, JsonSchema, Serialize)]
struct Write {
    /// The entry's key.
    #[schemars(example = &"woo-belt")]
    key: String,
    title: Option<String>,
    version: Option<u32>,
    ratio: Option<f64>,
    amend: Option<bool>,
    state: Option<State>,
    order: Option<Order>,
    values: Option<Map<String, Value>>,
    filter: Option<Filter>,
    #[serde(flatten)]
    target: Target,
}

#[derive(Default, Deserialize, JsonSchema, Serialize)]
struct Target {
    session_id: Option<String>,
    #[serde(default)]
    sources: Vec<String>,
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    /// A doc comment makes `schemars` emit `oneOf`.
    Open,
    Published,
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum Order {
    Up,
    Down,
}

#[derive(Deserialize, JsonSchema, Serialize)]
struct Filter {
    all: Vec<Condition>,
}

#[derive(Deserialize, JsonSchema, Serialize)]
struct Condition {
    price: Option<Value>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Nothing {}

static WRITE: Form<Write> = Form::new(Subject::ARGUMENT);

/// What the argument `name` is read as, or its faults.
fn read(name: &str, sent: Value) -> Result<Value, Vec<Fault>> {
    let mut input = json!({"key": "a"});
    input[name] = sent;
    WRITE
        .read(input, "")
        .map(|write| json!(write)[name].clone())
}

#[test]
fn other_unambiguous_forms_are_read_as_meant() {
    for (name, sent, meant) in [
        ("values", json!(r#"{"price": 1}"#), json!({"price": 1})),
        (
            "filter",
            json!({"all": r#"[{"price": 1}]"#}),
            json!({"all": [{"price": 1}]}),
        ),
        ("version", json!("3"), json!(3)),
        ("version", json!(3.0), json!(3)),
        ("ratio", json!("0.5"), json!(0.5)),
        ("amend", json!("True"), json!(true)),
        ("key", json!(123), json!("123")),
        ("sources", json!(r#"["a", "b"]"#), json!(["a", "b"])),
        ("sources", json!("prices.csv"), json!(["prices.csv"])),
    ] {
        assert_eq!(read(name, sent), Ok(meant), "{name}");
    }
}

#[test]
fn text_and_free_values_stay_as_sent() {
    for (name, sent) in [
        ("title", json!("{}")),
        ("key", json!("00123")),
        ("key", json!("")),
        ("state", json!("open")),
        ("order", json!("down")),
        (
            "values",
            json!({"body": "{}", "note": "", "price": null, "count": "3"}),
        ),
    ] {
        assert_eq!(read(name, sent.clone()), Ok(sent), "{name}");
    }
}

#[test]
fn null_and_empty_optional_arguments_are_absent() {
    let absent = json!(Write::default());
    for name in [
        "title",
        "version",
        "amend",
        "state",
        "order",
        "values",
        "filter",
        "session_id",
        "sources",
    ] {
        for unused in [json!(null), json!("")] {
            assert_eq!(read(name, unused).as_ref(), Ok(&absent[name]), "{name}");
        }
    }
}

#[test]
fn a_fault_has_its_path_and_says_what_to_send() {
    const UNKNOWN: &str = "argument_unknown";
    const INVALID: &str = "argument_invalid";
    for (name, sent, code, path, advice) in [
        (
            "filters",
            json!({}),
            UNKNOWN,
            "filters",
            "Did you mean `filter`?",
        ),
        (
            "sesion_id",
            json!(null),
            UNKNOWN,
            "sesion_id",
            "Did you mean `session_id`?",
        ),
        (
            "filter",
            json!({"all": [{}, {"prise": 1}]}),
            UNKNOWN,
            "filter.all[1].prise",
            "Did you mean `price`?",
        ),
        (
            "key",
            json!(null),
            "argument_missing",
            "key",
            r#"a string (such as "woo-belt"). The entry's key."#,
        ),
        ("key", json!(404.10), INVALID, "key", "must be a string"),
        ("version", json!(1.5), INVALID, "version", "a whole number"),
        ("version", json!(-1), INVALID, "version", "a whole number"),
        (
            "version",
            json!(5_000_000_000_u64),
            INVALID,
            "version",
            "0 to 4294967295",
        ),
        ("state", json!("shut"), INVALID, "state", r#""open""#),
        (
            "order",
            json!([]),
            INVALID,
            "order",
            r#"one of "up", "down", not []"#,
        ),
        (
            "values",
            json!("{broken"),
            INVALID,
            "values",
            "must be an object",
        ),
        (
            "sources",
            json!(["a", {}]),
            INVALID,
            "sources[1]",
            "must be a string",
        ),
    ] {
        let faults = read(name, sent).unwrap_err();
        let [fault] = faults.as_slice() else {
            panic!("wanted one fault, not {faults:#?}")
        };
        assert_eq!(
            (fault.code.as_str(), fault.path.as_deref()),
            (code, Some(path))
        );
        assert!(fault.message.contains(advice), "{}", fault.message);
    }
}

#[test]
fn every_fault_is_reported_at_once_under_the_given_path() {
    let faults = Form::<Write>::new(Subject::SETTING)
        .read(json!({"amend": 2, "a": 1, "b": 1}), "in")
        .err()
        .unwrap();
    let mut found: Vec<String> = faults
        .into_iter()
        .map(|fault| fault.code + " " + &fault.path.unwrap())
        .collect();
    found.sort();
    let expected = [
        "setting_invalid in.amend",
        "setting_missing in.key",
        "setting_unknown in.a",
        "setting_unknown in.b",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_struct_without_fields_refuses_every_key() {
    let form = Form::<Nothing>::new(Subject::ARGUMENT);
    assert_eq!(
        *form.schema(),
        json!({"type": "object", "properties": {}, "additionalProperties": false})
    );
    assert!(form.read(json!({}), "").is_ok());
    let faults = form
        .read(json!({"limit": 1, "cursor": "a"}), "")
        .unwrap_err();
    let found: Vec<_> = faults
        .iter()
        .map(|fault| (fault.code.as_str(), fault.path.as_deref()))
        .collect();
    assert_eq!(
        found,
        [
            ("argument_unknown", Some("limit")),
            ("argument_unknown", Some("cursor"))
        ]
    );
    assert_eq!(
        form.read(json!([]), "").unwrap_err()[0].message,
        "The input must be an object, not []."
    );
}

#[test]
fn the_schema_has_nothing_that_strict_clients_refuse() {
    let schema = WRITE.schema();
    for refused in [
        "$ref",
        "$defs",
        "$schema",
        "oneOf",
        "anyOf",
        "allOf",
        "format",
        "null",
        r#""type":["#,
    ] {
        assert!(
            !schema.to_string().contains(refused),
            "{refused} in {schema:#}"
        );
    }
    assert_eq!(schema["required"], json!(["key"]));
    assert_eq!(schema["properties"]["title"], json!({"type": "string"}));
    assert_eq!(
        schema["properties"]["sources"],
        json!({"type": "array", "items": {"type": "string"}})
    );
    assert_eq!(
        schema["properties"]["values"],
        json!({"type": "object", "additionalProperties": true})
    );
}

#[test]
fn a_schema_that_draft_7_would_misread_keeps_its_meaning() {
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Pair {
        pair: (u8, bool),
    }
    let form = Form::<Pair>::new(Subject::ARGUMENT);
    assert_eq!(
        form.read(json!({"pair": [1, true]}), "").unwrap().pair,
        (1, true)
    );
    let faults = form.read(json!({"pair": [1, 2]}), "").unwrap_err();
    assert_eq!(faults[0].path.as_deref(), Some("pair[1]"));
}
