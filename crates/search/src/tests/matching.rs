//! Which words find which text.

use super::*;

/// Each row is a text, the queries that find it, and some that must not.
fn assert_finds(rows: &[(&str, &str, &str)]) {
    for (text, finding, missing) in rows {
        let index = index_of_pages(&[("A", text)]);
        for (queries, expected) in [(finding, 1), (missing, 0)] {
            for query in queries.split_whitespace() {
                assert_eq!(keys(&index, query).len(), expected, "{query} in {text}");
            }
        }
    }
}

#[test]
fn letters_are_found_as_any_keyboard_types_them() {
    assert_finds(&[
        ("Łódź smørrebrød", "lodz ŁÓDŹ smorrebrod Smørrebrød", ""),
        ("Đorđe Þórður Æsir", "dorde thordur aesir", ""),
        (
            "cœur STRAẞE ıslak İzmir",
            "coeur strasse straße islak izmir",
            "",
        ),
        ("coeur Lodz", "cœur Łódź", ""),
        ("Ёлка, за́мок, Ґанок", "елка ЁЛКА замок ганок", "elka"),
        ("м’ясо обʼєкт", "м'ясо мʼясо мясо об'єкт", ""),
        ("κόσμος col·lecció", "ΚΟΣ κοσμοσ colleccio", ""),
    ]);
}

#[test]
fn an_elided_word_does_not_hide_the_next() {
    assert_finds(&[
        (
            "Histoire de l'atelier",
            "atelier atel l’atelier «d'atelier»",
            "",
        ),
        ("un atelier dell’arte", "l'atelier arte", ""),
        (
            "jusqu’à aujourd’hui\u{202f}!",
            "jusqu'a aujourd'hui aujourdhui",
            "",
        ),
        ("L'Oréal d'OpenAI", "loreal oreal l'oreal openai", ""),
        ("O'Brien's cat sat", "o'brien obrien brien", "cat's"),
    ]);
}

#[test]
fn identifiers_and_codes_are_found_by_their_parts() {
    let spellings = "saved order_saved order-saved orderSaved shopOrderSaved shop_ord ordersaved";
    assert_finds(&[
        ("shop_order_saved", spellings, "saved_order shop_saved"),
        ("shop-order-saved", spellings, "savedOrder"),
        ("on shopOrderSaved", spellings, "shop-saved"),
        (
            "on shopOrderSaved now",
            "shopordersaved on-shop saved-now",
            "",
        ),
        ("XMLHttpRequest URLs", "xml http request urls", "ls"),
        ("an iPhone-Case", "iphone iphone-case IPHONE an-iphone", ""),
        ("iphone email", "iPhone e-mail", ""),
        ("Wi-Fi www.YouTube.com", "wifi youtube youtube.com", ""),
        ("Drill X-7B", "x-7 x-7b X7B 7b x7", "x-8 x-7c 7-x"),
        ("AB123 costs 10.50", "ab-123 ab1 123 10.50", "50 1050 ab124"),
    ]);
}

#[test]
fn three_characters_start_a_word_however_it_is_joined() {
    assert_finds(&[
        ("128GB 1080px 3.5mm", "128g 1080p 3.5m", "128m"),
        ("shop_id example.com", "shop_i example.co", "shop_xy co"),
        (
            "O'Brien aujourd'hui l'usine d'été",
            "o'br aujourd'h l'us d'ét",
            "us",
        ),
    ]);
}

#[test]
fn invisible_characters_do_not_count() {
    assert_finds(&[
        ("Donau\u{ad}dampfer", "donaudampfer Do\u{ad}nau", "dampfer"),
        ("Donau&shy;damp\u{2060}fer\u{200e}", "donaudampfer", ""),
        ("Donau\u{200b}dampfer", "donaudampfer donau dampfer", ""),
    ]);
}

#[test]
fn html_is_read_as_a_browser_shows_it() {
    assert_finds(&[
        (
            "<div\n class=\"wide\"><p>caf&eacute;</p><p>cr&#232;me</p></div>",
            "cafe creme cafe-creme",
            "div class wide eacute",
        ),
        ("one<br>two <b>t</b>ea H<sub>2</sub>O", "two tea h2o", "sub"),
        ("> <table><tr><td>one\n> </td><td>two", "one-two", "table"),
        (
            "<img alt=\"A kettle\" src=\"photo.png\">",
            "kettle",
            "photo",
        ),
        (
            "<!DOCTYPE html>\n<!-- secret -->\n\nseen",
            "seen",
            "doctype secret",
        ),
        ("<script>if (a<b) track()</script>\n\nseen", "seen", "track"),
        ("one <style>p {color: red}</style> two", "one-two", "color"),
        ("Use the <script> tag.\n\nLater", "later", ""),
        ("`<span>` and\n- one\n  - two", "span two", ""),
    ]);
    let index = index_of_pages(&[("", "<p>Fish &amp; <em>chips</em>, hot</p>")]);
    let (hits, _) = index.search(&search("chips"));
    assert_eq!(hits[0].snippet, "Fish & chips, hot");
}

#[test]
fn one_slip_is_forgiven_in_a_word_of_five_letters() {
    assert_finds(&[
        (
            "kettle",
            "ketle kettlle kattle kettel ekttle xettle",
            "katle",
        ),
        ("самовар l'atelier", "самвоар l'atleier", ""),
        ("stainless-steel", "stainles-steel", "stainles-stele"),
        ("cake mug", "caake", "cale mugs"),
        ("123456 ABCDE-12", "", "123457 12356 ABCDF-12"),
    ]);
}

#[test]
fn a_word_that_some_entry_has_is_never_corrected() {
    let index = index_of_pages(&[
        ("House", "A black house"),
        ("B", "A white mouse"),
        ("C", "Blockade"),
    ]);
    assert_eq!(keys(&index, "mouse"), ["k1"]);
    assert_eq!(keys(&index, "block"), ["k2"]);
    assert!(keys(&index, "black mouse").is_empty());
    assert_eq!(keys(&index, "louse"), ["k0", "k1"]);
    assert_eq!(keys(&index, "whiet louse"), ["k1"]);
    let [typo, right] = ["muose", "mouse"].map(|query| json!(index.search(&search(query))));
    assert_eq!(typo, right);
}

#[test]
fn a_snippet_starts_at_a_whole_word_before_a_part_or_a_typo() {
    let body = format!("{}the shopOrderSaved hook", "l'atelier X-7B ".repeat(30));
    let index = index_of_pages(&[("A", &body)]);
    for query in ["saved", "order_saved", "svaed", "hook"] {
        let snippet = &index.search(&search(query)).0[0].snippet;
        let starts_whole = ["…l'atelier ", "…X-7B "]
            .iter()
            .any(|it| snippet.starts_with(it));
        assert!(starts_whole && snippet.ends_with("hook"), "{snippet}");
    }
}

#[test]
fn a_name_is_found_by_any_part_and_by_a_typo_once_that_is_allowed() {
    for query in ["4711", "g_47", "lodz", "teaPot"] {
        let name = "IMG_4711.png Łódź tea-pot";
        assert!(Typed::new(query).is_in_name(name), "{query}");
    }
    let typed = Typed::new("zerba");
    assert!(!typed.is_in_name("zebra.png"));
    let forgiving = Index::default().forgiving(&typed).unwrap();
    assert!(forgiving.is_in_name("zebra.png"));
}
