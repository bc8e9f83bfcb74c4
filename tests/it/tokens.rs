//! `{{type/key#field}}` inside text.

use crate::support::*;

fn only_tokens_outside_code_are_replaced(site: &Site) {
    site.seed_pages();
    let cases = [
        (
            "body",
            "{{product/mug#title}}: {{product/mug#stock}} at {{product/mug#price}}",
            "Mug: 5 at 10.00",
        ),
        ("body", "{{product/音楽/50% off#title}}", "Record"),
        ("body", r"\{{a/b#c}}", "{{a/b#c}}"),
        (
            "body",
            "{{ name }} {{a/b}} {{#each}} {{",
            "{{ name }} {{a/b}} {{#each}} {{",
        ),
        ("body", "`{{a/b#c}}` {{product/mug#stock}}", "`{{a/b#c}}` 5"),
        (
            "body",
            "```\n{{a/b#c}}\n```\n\n{{product/mug#stock}}",
            "```\n{{a/b#c}}\n```\n\n5",
        ),
        (
            "body",
            "Code:\n\n    {{a/b#c}}\n",
            "Code:\n\n    {{a/b#c}}\n",
        ),
        ("title", "`{{product/mug#stock}}`", "`5`"),
        ("title", r"\{{a/b#c}}", "{{a/b#c}}"),
    ];
    site.seed(|set| {
        set.create("product", "音楽/50% off", json!({"title": "Record"}));
        for (n, (field, written, _)) in cases.iter().enumerate() {
            set.create("page", &n.to_string(), json!({*field: written}));
        }
    });
    for (n, (field, written, delivered)) in cases.into_iter().enumerate() {
        assert_eq!(
            site.delivered("page", &n.to_string())["values"][field],
            delivered
        );
        assert_eq!(
            site.stored("page", &n.to_string())["values"][field],
            written
        );
    }
}

fn a_value_quoted_in_markdown_stays_text(site: &Site) {
    site.seed_pages();
    let title = "*Big* _new_ [mug] <b";
    site.seed(|set| {
        set.update("product", "mug", 1, json!({"title": title}));
        set.create(
            "page",
            "ad",
            json!({"title": "{{product/mug#title}}", "body": "{{product/mug#title}}"}),
        )
    });
    assert_eq!(
        site.delivered("page", "ad")["values"],
        json!({"title": title, "body": r"\*Big\* \_new\_ \[mug\] &lt;b"})
    );
}

fn a_token_must_name_one_value_of_an_entity(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        let tags = json!({"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}});
        set.revise_type("product", 1, product_with(tags));
        set.update("product", "mug", 1, json!({"tags": ["blue"]}))
    });
    for target in [
        "shoe/mug#price",
        "product/jug#price",
        "product/mug#prise",
        "product/mug#code",
        "product/mug#tags",
        "page/token#body",
    ] {
        let set = site.open();
        set.create(
            "page",
            "new",
            json!({"body": format!("See {{{{{target}}}}}")}),
        );
        set.submit_failing()
            .is("reference_broken")
            .about(&["entries/page/new"])
            .at(&["body"]);
    }
}

fn a_quoted_value_cannot_be_emptied_or_made_private(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        set.create(
            "page",
            "stock",
            json!({"body": "Only {{product/mug#stock}} left."}),
        )
    });
    let emptied = site.open();
    let hidden = site.open();
    emptied.update("product", "mug", 1, json!({"stock": null}));
    hidden.revise_type(
        "product",
        1,
        product_with(json!({"name": "stock", "type": "number", "private": true})),
    );
    for set in [emptied, hidden] {
        set.submit_failing()
            .is("reference_broken")
            .about(&["entries/page/stock"])
            .says("stock");
    }
    assert_eq!(
        site.delivered("page", "stock")["values"]["body"],
        "Only 5 left."
    );
}

fn tokens_chain_but_never_loop(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        set.create(
            "product",
            "pair",
            json!({"title": "Two of {{product/mug#title}}"}),
        );
        set.create("page", "ad", json!({"title": "{{product/pair#title}}!"}))
    });
    assert_eq!(
        site.delivered("page", "ad")["values"]["title"],
        "Two of Mug!"
    );

    let renamed = site.open();
    renamed.update("product", "mug", 1, json!({"title": "Cup"}));
    let changes = json!([{"path": "title", "before": "Two of Mug!", "after": "Two of Cup!"}]);
    assert_eq!(
        renamed.affected().find("item", "entries/page/ad")["changes"],
        changes
    );

    let looped = site.open();
    looped.update(
        "product",
        "mug",
        1,
        json!({"title": "Half of {{product/pair#title}}"}),
    );
    looped.submit_failing().include("reference_broken");
}

fn a_chain_of_tokens_has_at_most_eight_links(site: &Site) {
    site.seed_shop();
    let quote = |set: &ChangeSet, key: &str, target: &str| {
        set.create(
            "product",
            key,
            json!({"title": format!("{{{{product/{target}#title}}}}")}),
        )
    };
    site.seed(|set| {
        for pair in ["mug", "1", "2", "3", "4", "5", "6", "7", "8"].windows(2) {
            quote(set, pair[1], pair[0]);
        }
    });
    assert_eq!(site.delivered("product", "8")["values"]["title"], "Mug");
    let set = site.open();
    quote(&set, "9", "8");
    set.submit_failing()
        .is("reference_broken")
        .about(&["entries/product/9"]);
}

on_both_databases!(
    only_tokens_outside_code_are_replaced,
    a_value_quoted_in_markdown_stays_text,
    a_token_must_name_one_value_of_an_entity,
    a_quoted_value_cannot_be_emptied_or_made_private,
    tokens_chain_but_never_loop,
    a_chain_of_tokens_has_at_most_eight_links
);
