//! An .xls file is a stream of records, inside a compound file.

use super::*;

const END_OF_CHAIN: u32 = 0xffff_fffe;
const NONE: u32 = u32::MAX;

fn shorts(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn longs(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn padded(parts: &[Vec<u8>], length: usize, filler: u8) -> Vec<u8> {
    let mut bytes = parts.concat();
    bytes.resize(length, filler);
    bytes
}

fn record(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let data = parts.concat();
    [shorts(&[kind, data.len() as u16]), data].concat()
}

fn text(row: u16, column: u16, text: &str) -> Vec<u8> {
    let start = shorts(&[row, column, 0, text.len() as u16]);
    record(0x204, &[&start, &[0], text.as_bytes()])
}

/// `=7`, with these bytes as its result.
fn formula(row: u16, column: u16, result: [u8; 8]) -> Vec<u8> {
    let tokens = [3, 0, 0x1e, 7, 0];
    record(6, &[&shorts(&[row, column, 0]), &result, &[0; 6], &tokens])
}

fn directory_entry(name: &str, kind: u8, child: u32, [start, size]: [u32; 2]) -> Vec<u8> {
    let name: Vec<u16> = name.encode_utf16().collect();
    let parts = [
        padded(&[shorts(&name)], 64, 0),
        shorts(&[2 * name.len() as u16 + 2]),
        vec![kind, 1],
        longs(&[NONE, NONE, child]),
        vec![0; 36],
        longs(&[start, size, 0]),
    ];
    parts.concat()
}

/// Sector 0 chains the sectors, sector 1 is the directory, and the next eight hold the records.
fn xls(cells: &[Vec<u8>]) -> Vec<u8> {
    let start = |kind: u16| record(0x809, &[&shorts(&[0x600, kind]), &[0; 12]]);
    let end = record(0xa, &[]);
    let sheet_at = record(0x85, &[&longs(&[100]), &[0, 0, 1, 0], b"S"]);
    let globals = padded(&[start(5), sheet_at, end.clone()], 100, 0);
    let header = [
        vec![0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1, 0x1a, 0xe1],
        vec![0; 16],
        shorts(&[0x3e, 3, 0xfffe, 9, 6, 0, 0, 0]),
        longs(&[0, 1, 1, 0, 4096, END_OF_CHAIN, 0, END_OF_CHAIN, 0, 0]),
    ];
    let chains = longs(&[0xffff_fffd, END_OF_CHAIN, 3, 4, 5, 6, 7, 8, 9, END_OF_CHAIN]);
    let directory = [
        directory_entry("Root Entry", 5, 1, [END_OF_CHAIN, 0]),
        directory_entry("Workbook", 2, NONE, [2, 4096]),
        directory_entry("", 0, NONE, [0, 0]),
        directory_entry("", 0, NONE, [0, 0]),
    ];
    let sectors = [
        padded(&header, 512, 0xff),
        padded(&[chains], 512, 0xff),
        directory.concat(),
        padded(&[globals, start(0x10), cells.concat(), end], 4096, 0),
    ];
    sectors.concat()
}

#[test]
fn merged_cells_and_formulas_are_read_as_in_a_new_one() {
    let with_result = |result| {
        xls(&[
            text(0, 0, "sku"),
            text(0, 1, "price"),
            text(1, 0, "a"),
            formula(1, 1, result),
            text(2, 0, "b"),
            record(0xe5, &[&shorts(&[1, 1, 2, 1, 1])]),
        ])
    };
    let computed = with_result(7_f64.to_le_bytes());
    let expected = json!({"a": {"price": "7"}, "b": {"price": "7"}});
    check(Format::Xlsx, &computed, json!({}), expected);
    let table = Table::read(&computed, Format::Xlsx, &Options::default()).unwrap();
    assert!(table.remarks().sentences()[0].contains("Save it as .xlsx"));

    let uncomputed = with_result([3, 0, 0, 0, 0, 0, 0xff, 0xff]);
    check(
        Format::Xlsx,
        uncomputed,
        json!({}),
        json!(["\"=7\"", "in cell B2"]),
    );
}
