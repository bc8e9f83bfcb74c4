use std::cell::Cell;

use serde_json::json;

use super::*;
use crate::check_types::fixtures::{edit, product};

fn answer(source: &str) -> Result<bool, String> {
    let before = json!({"price": "19.90", "stock": 10, "at": "2030-01-31T09:00:00Z"});
    let before = product(before, json!({}));
    let after = json!({
        "price": "21.89", "stock": 3, "name": "007",
        "tiers": [{"cost": "0.10"}, {"cost": "0.20", "from": "2030-01-31T09:00:00.25Z"}],
        "at": "2030-01-31T09:00:00.5Z", "day": "2030-01-31", "body": "2030-01-31T09:00:00.5Z",
    });
    let after = product(after, json!({}));
    Expression::compile(source)
        .unwrap_or_else(|wanted| panic!("{source}: {wanted}"))
        .test(&edit(Some(&before), &after))
}

#[test]
fn true_expressions_are_true_and_their_negations_false() {
    for source in [
        "kind == 'update' && content_type == 'product' && key == 'mug' && fields == ['stock']",
        "initiator.kind == 'agent' && set_size == 1 && blast_radius == 0",
        "after.price <= before.price * 1.1 && after.price >= before.price * 1.1",
        "after.stock * 1.1 == 3.3 && before.price * 2 == 39.8 && 7 / 2 == 3.5 && 7 % 2 == 1u",
        "after.stock - before.stock == -7 && abs(after.stock - before.stock) == 7 \
         && -after.stock < 0",
        "after.tiers[0].cost + after['tiers'][1].cost == 0.3 && after.name == '007'",
        "has(after.name) && !has(before.name) && 'name' in after && 3.0 in [1, 3]",
        "before.name == 'x' || true",
        "!(before.name == 'x' && false)",
        "[0, 1].exists(n, 1 / n == 1) && fields.all(f, f in ['stock', 'name']) \
         && after.exists_one(f, f == 'name')",
        "[1, 2, 3].filter(n, n > 1).map(n, [n].map(n, n * 2)) == [[4], [6]] \
         && {'a': 1} == {'a': 1.0}",
        "key.matches('^m.g$') && key.startsWith('m') && size('é') == 1 \
         && key.upperAscii().contains('UG')",
        "(kind == 'create' ? 0 : int(before.price)) == 19 && double('1.5') == 1.5 \
         && string(2) == '2'",
    ] {
        assert_true(source);
    }
}

#[track_caller]
fn assert_true(source: &str) {
    assert_eq!(answer(source), Ok(true), "{source}");
    assert_eq!(answer(&format!("!({source})")), Ok(false), "{source}");
}

#[test]
fn patterns_mean_what_they_do_in_re2() {
    for (pattern, matching, other) in [
        (r"^\d$", "7", "٧"),
        (r"^\D$", "٧", "7"),
        (r"^\w+$", "a_Z9", "é"),
        (r"^\W$", "é", "_"),
        (r"^\s+$", r" \t\n\f\r", "\u{a0}"),
        (r"^\S+$", "\u{a0}\u{b}", " "),
        (r"^[\d.]+$", "1.5", "١.٥"),
        (r"^[^\d]$", "٧", "7"),
        (r"^[\D]$", "٧", "7"),
        (r"^[^\W\d]$", "a", "é"),
        (r"^[\w-]+$", "a-b", "a-é"),
        (r"^[a\S]$", "\u{2003}", " "),
        (r"caf\b", "café", "cafe"),
        (r"caf\B", "cafe", "café"),
        (r"^\\d$", r"\\d", "7"),
        (r"(?i)^é\d$", "É7", "É٧"),
        (r"^\p{Nd}\pL\p{Greek}.$", "٧éα音", "7a7a"),
        (r"^\pC$", "\u{ad}", "\u{378}"),
        (r"^[\PC]$", "\u{378}", "\u{ad}"),
        (r"^[[:alpha:]]\x{20AC}a{0,10}?$", "a€", "é€"),
        (r"^[]a-c-][-a][--]$", "]--", "d--"),
    ] {
        assert_true(&format!("'{matching}'.matches(r'{pattern}')"));
        assert_true(&format!("!'{other}'.matches(r'{pattern}')"));
    }
    // The limit is on the pattern as written, which is shorter than its translation.
    let long = r"\w".repeat(1_000);
    assert_true(&format!("!key.matches(r'{long}')"));
}

#[test]
fn patterns_that_re2_reads_otherwise_are_refused() {
    for (pattern, part) in [
        (r"\<a", r"\<"),
        (r"a\>", r"\>"),
        (r"\b{start}a", r"\b{start}"),
        (r"[a[b]]", "[b]"),
        (r"[[:letter:]]", "[:letter:]"),
        (r"[a-z&&b]", "a-z&&b"),
        (r"[a~~b]", "a~~b"),
        (r"[--9]", "[--9]"),
        (r"[^]-a]", "[^]-a]"),
        (r"(?x)a b", "x"),
        (r"(?-u:a)", "u"),
        (r"(?R)a$", "R"),
        (r"\u0041", r"\u0041"),
        (r"[a-\u{7a}]", r"\u{7a}"),
        (r"\p{Alphabetic}", r"\p{Alphabetic}"),
        (r"[\p{sc=Greek}]", r"\p{sc=Greek}"),
        (r"a++", "a++"),
        (r"a{1, 2}", "{1, 2}"),
        (r"a{01}", "{01}"),
    ] {
        let refusal = Expression::compile(&format!("key.matches(r'{pattern}')")).err();
        let refusal = refusal.unwrap_or_default();
        let wanted = format!("RE2's syntax, without `{part}`");
        assert!(refusal.contains(&wanted), "{pattern}: {refusal}");
    }
}

#[test]
fn dates_and_times_compare_in_time_order() {
    for source in [
        "after.at > before.at && before.at < after.at && after.at != before.at",
        "after.at > '2030-01-31T09:00:00Z' && '2030-01-31T09:00:00Z' <= after.at",
        "after.at < '2030-01-31T09:00:00.55Z' && after.at > '2030-01-31T09:30:00+01:00'",
        "after.at == '2030-01-31T10:00:00.500+01:00' && after.at in ['2030-01-31T09:00:00.50Z']",
        "[before.at] == ['2030-01-31T09:00:00.0Z'] && dyn(after.at) > before.at",
        "after.tiers[1].from > before.at && after.tiers[1].from < after.at",
        "after.day == '2030-01-31' && after.day == '2030-01-31T00:00:00Z' && after.day < after.at",
        "after.at > '2030-01-31' && after.at < '2030-02-01' && after.body > before.at",
    ] {
        assert_true(source);
    }
}

#[test]
fn a_time_is_otherwise_a_string_and_text_compares_as_text() {
    for source in [
        "after.at.startsWith('2030-') && after.at.matches('5Z$') && size(after.day) == 10",
        "after.day + '!' == '2030-01-31!' && {'2030-01-31': true}[after.day]",
        "after.at > '2030' && after.at < '2031' && after.at != '' && after.at != 1",
        "after.body < '2030-01-31T09:00:00Z' && string(after.at) < string(before.at)",
        "'2030-01-31T09:00:00.0Z' != '2030-01-31T09:00:00Z'",
    ] {
        assert_true(source);
    }
}

#[test]
fn maps_take_whole_numbers_and_booleans_as_keys() {
    for source in [
        "{1: 'a', 3: 'b'}[after.stock] == 'b' && {true: 1, false: 2}[kind == 'update'] == 1",
        "3 in {3: 0} && 3.0 in {3u: 0} && !(3.5 in {3: 0}) && !('3' in {3: 0}) && !(1 in after)",
        "{1: 0, '1': 0, true: 0}.size() == 3 && {1: 'a', -2: 'b'} == {-2: 'b', 1u: 'a'}",
        "{1: 0, 2: 0}.all(n, n < 3) && {after.stock: 'a'}[3] == 'a' && {1: 0} != {'1': 0}",
    ] {
        assert_true(source);
    }
}

#[test]
fn an_expression_without_an_answer_says_why() {
    for (source, cause) in [
        ("before.name == 'x'", "`name` has no value"),
        ("after.stock / 0 > 1", "divides by zero"),
        ("after.name > 1", "cannot be compared"),
        ("after.stock", "true or false"),
        ("fields[-1] == ''", "no item"),
        ("fields[0.5] == ''", "no item"),
        ("1e28 * 1e28 > 0", "28 digits"),
        ("1e300 > 0", "28 digits"),
        ("{1: true}[2]", "`2` has no value"),
        ("{1: true}[null]", "does not apply"),
        ("{after.price: 1} == {}", "a whole number"),
        ("{after.stock: 1, 3: 2} == {}", "the same key twice"),
    ] {
        assert!(
            answer(source).is_err_and(|error| error.contains(cause)),
            "{source}: {:?}",
            answer(source)
        );
    }
}

#[test]
fn what_could_never_run_is_refused() {
    let nested = |open: &str, close: &str, count| {
        format!("{}true{}", open.repeat(count), close.repeat(count))
    };
    for (source, cause) in [
        ("", "valid CEL"),
        ("kind = 'update'", "valid CEL"),
        ("'é\\", "valid CEL"),
        ("afer.price > 1", "Did you mean `after`"),
        ("false && launch(key)", "unknown function `launch`"),
        ("[1].all(n, true) && n == 1", "unknown variable `n`"),
        ("key.contains()", "a.contains(b)"),
        ("42", "true or false"),
        ("'yes'", "true or false"),
        ("key.matches(key)", "string literal"),
        ("{1.5: true}[1.5]", "as keys"),
        ("{null: 1} == {}", "as keys"),
        ("{[1]: 1} == {}", "as keys"),
        ("{1: true, 1u: false}[1]", "the key `1` twice"),
        ("{'a': true, 'a': false}.a", "the key `a` twice"),
        ("key.matches('((a{999}){999}){999}')", "regular expression"),
        (&nested("[", "]", 1_900), ""),
        (&nested("size(", ")", 600), ""),
        (&nested("true?true:", "", 390), ""),
        (&nested("", "+1", 1_900), ""),
        (&nested("", ".a", 1_900), ""),
        (&nested("", " || true", 1_000), "4,000"),
    ] {
        let refusal = Expression::compile(source).err();
        assert!(
            refusal
                .as_ref()
                .is_some_and(|wanted| wanted.contains(cause)),
            "{source}: {refusal:?}"
        );
    }
    for source in [
        nested("(", ")", 1_900),
        nested("!", "", 3_900),
        nested("-", "", 3_900),
        nested("{1:", "}", 900),
    ] {
        let _refused_or_folded = Expression::compile(&source);
    }
}

#[test]
fn runaway_work_is_stopped() {
    let doubled = |start: &str, step: &str, count| {
        format!("[{start}]{}", format!(".map(x, {step})").repeat(count))
    };
    for source in [
        format!(
            "{}true{} || true",
            "[0,1,2,3,4,5,6,7,8,9].all(n, ".repeat(12),
            ")".repeat(12)
        ),
        format!("{}[0] == ''", doubled("'ab'", "x + x", 50)),
        format!("{}[0] == []", doubled("[1]", "x + x", 50)),
        format!("{}.all(x, x == x)", doubled("1", "[x, x]", 50)),
        format!(
            "{}[0].matches('[ab]*a[ab]{{2000}}c')",
            doubled("'ab'", "x + x", 18)
        ),
    ] {
        assert!(
            answer(&source).is_err_and(|error| error.contains("too much work")),
            "{source}"
        );
    }
    assert_eq!(answer(&format!("0{} == 60", " + 1".repeat(60))), Ok(true));
}

#[test]
fn no_mix_of_tokens_panics() {
    let parts: Vec<&str> =
        r#"( ) [ ] { } . , : ? ! - / % in key after has all 1 0x 1e 1u ' " ''' r b \ \u é ` //"#
            .split(' ')
            .collect();
    let entry = product(json!({}), json!({}));
    let mut seed = 1_u64;
    let mut next = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize
    };
    for round in 0..20_000 {
        let source: String = (0..=round % 8)
            .map(|_| parts[next() % parts.len()])
            .collect();
        let _any_outcome =
            Expression::compile(&source).map(|expression| expression.test(&edit(None, &entry)));
    }
}

#[test]
fn a_translation_never_mends_a_pattern_nor_breaks_one() {
    let parts: Vec<&str> = r"[ ] ^ - \d \W \b \B \pC é ( ) (?i) * {2} | && \"
        .split(' ')
        .collect();
    for a in &parts {
        for b in &parts {
            for c in &parts {
                for source in [format!("{a}{b}{c}"), format!("[{a}{b}{c}]")] {
                    if let Ok(translated) = re2::translate(&source) {
                        let parses = |pattern| regex_syntax::parse(pattern).is_ok();
                        assert_eq!(parses(&translated), parses(&source), "{source}");
                    }
                }
            }
        }
    }
}

#[test]
fn the_blast_radius_is_counted_only_when_named() {
    let entry = product(json!({}), json!({}));
    let calls = Cell::new(0);
    let count = || calls.replace(calls.get() + 1);
    let edit = Edit {
        blast_radius: &count,
        ..edit(None, &entry)
    };
    for (source, expected) in [("before == {}", 0), ("blast_radius + blast_radius == 0", 1)] {
        assert_eq!(Expression::compile(source).unwrap().test(&edit), Ok(true));
        assert_eq!(calls.get(), expected);
    }
}

#[test]
fn names_are_members_and_strings() {
    let names = Expression::compile("has(after.price) && 'stock' in fields")
        .unwrap()
        .names();
    assert_eq!(Vec::from_iter(names), ["price", "stock"]);
}
