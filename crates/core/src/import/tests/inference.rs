//! The type that a file suggests.

use super::*;

#[test]
fn an_inferred_type_takes_every_column() {
    let columns = [
        ("ID", "1", "2", "id", "text"),
        ("stockOnHand", "1", "-2", "stock_on_hand", "number"),
        ("Sold", "1 200", "−1'200'000'000'000", "sold", "number"),
        ("Regular price", "1", "2", "regular_price", "decimal"),
        ("Größe (cm)", "1", "2,5", "grosse_cm", "decimal"),
        ("Code", "1", "007", "code", "text"),
        ("New?", "yes", "", "new", "boolean"),
        (
            "2nd day",
            "2026-01-02",
            "31.01.2026",
            "field_2nd_day",
            "date",
        ),
        (
            "seen",
            "2026-01-02",
            "2026-01-02 10:00",
            "seen",
            "date_time",
        ),
        ("name", "1", "x", "name", "text"),
        ("_name", "", "", "name_", "text"),
        ("名前", "x", "y", "field_", "text"),
    ];
    let lines = [
        columns.map(|c| c.0),
        columns.map(|c| c.1),
        columns.map(|c| c.2),
    ]
    .map(|cells| cells.join(";"));
    let options = Options::default();
    let table = Table::read(lines.join("\n").as_bytes(), Format::Csv, &options).unwrap();
    let inferred = content_type(table.infer_definition(&options, true).unwrap());
    let rows = table.rows(&inferred, &options).unwrap();
    assert_eq!(
        (rows.faults, inferred.fields.len()),
        (vec![], columns.len())
    );
    for ((field, (_, fed)), (.., name, type_name)) in
        inferred.fields.iter().zip(rows.columns).zip(columns)
    {
        assert!(
            field.name == name || (name.ends_with('_') && field.name.starts_with(name)),
            "{}",
            field.name
        );
        assert_eq!(
            (field.type_name.as_str(), fed.as_ref()),
            (type_name, Some(&field.name))
        );
    }
}
