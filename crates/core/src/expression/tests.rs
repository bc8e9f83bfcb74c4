use std::cell::Cell;

use serde_json::json;

use super::*;
use crate::check_types::fixtures::{edit, product};

fn answer(source: &str) -> Result<bool, String> {
    let before = product(json!({"price": "19.90", "stock": 10}), json!({}));
    let after = json!({"price": "21.89", "stock": 3, "name": "007", "tiers": [{"cost": "0.10"}, {"cost": "0.20"}]});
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
        "after.stock - before.stock == -7 && abs(after.stock - before.stock) == 7 && -after.stock < 0",
        "after.tiers[0].cost + after['tiers'][1].cost == 0.3 && after.name == '007'",
        "has(after.name) && !has(before.name) && 'name' in after && 3.0 in [1, 3]",
        "before.name == 'x' || true",
        "!(before.name == 'x' && false)",
        "[0, 1].exists(n, 1 / n == 1) && fields.all(f, f in ['stock', 'name']) && after.exists_one(f, f == 'name')",
        "[1, 2, 3].filter(n, n > 1).map(n, [n].map(n, n * 2)) == [[4], [6]] && {'a': 1} == {'a': 1.0}",
        "key.matches('^m.g$') && key.startsWith('m') && size('é') == 1 && key.upperAscii().contains('UG')",
        "(kind == 'create' ? 0 : int(before.price)) == 19 && double('1.5') == 1.5 && string(2) == '2'",
    ] {
        assert_eq!(answer(source), Ok(true), "{source}");
        assert_eq!(answer(&format!("!({source})")), Ok(false), "{source}");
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
    let (entry, mut seed) = (product(json!({}), json!({})), 1_u64);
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
fn the_blast_radius_is_counted_only_when_named() {
    let (entry, calls) = (product(json!({}), json!({})), Cell::new(0));
    let count = || calls.replace(calls.get() + 1);
    let edit = Edit {
        blast_radius: &count,
        ..edit(None, &entry)
    };
    for (source, expected) in [("before == {}", 0), ("blast_radius + blast_radius == 0", 1)] {
        assert_eq!(
            (
                Expression::compile(source).unwrap().test(&edit),
                calls.get()
            ),
            (Ok(true), expected)
        );
    }
}

#[test]
fn names_are_members_and_strings() {
    let names = Expression::compile("has(after.price) && 'stock' in fields")
        .unwrap()
        .names();
    assert_eq!(Vec::from_iter(names), ["price", "stock"]);
}
