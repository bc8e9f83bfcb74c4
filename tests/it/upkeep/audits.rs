//! `audit_site`.

use super::*;

on_both_databases!(
    the_published_site_is_held_to_todays_rules,
    a_trial_rule_needs_only_its_check,
);

fn the_published_site_is_held_to_todays_rules(site: &Site) {
    site.seed_pages();
    site.seed(|set| set.edit("page", "whole", json!({"body": "Only the best."})));
    let judged = json!({"type": "judge", "settings": {}});
    site.seed_rules([
        ("calm", banning("page", "body", "only")),
        ("modest", banning("page", "body", "best")),
        ("named", banning("product", "title", "thing")),
        (
            "kind",
            field_rule("page", "body", judged, ["Rude.", "Kind."]),
        ),
    ]);
    site.open()
        .edit("product", "mug", json!({"title": "A thing"}));
    let sets = site.set_count();
    let reader = site.agent_with("reader", &["--read-only"]);

    let audit = reader.call("audit_site", json!({"limit": 2}));
    assert_eq!(
        audit.pick(&["total", "entries", "by_rule", "not_judged"]),
        json!([3, 2, {"calm": 2, "modest": 1, "named": 0}, ["kind"]])
    );
    assert_eq!(
        audit["items"].pluck("item"),
        json!(["entries/page/token", "entries/page/whole"])
    );
    let rest = reader.call("audit_site", json!({"cursor": audit["next_cursor"]}));
    assert_eq!(
        rest["items"][0].pick(&["rule", "path", "text"]),
        json!(["modest", "body", "best"])
    );
    assert_eq!(
        reader.call("audit_site", json!({"rule_key": "modest"}))["total"],
        1
    );
    assert_eq!(
        reader.call("audit_site", json!({"type": "product"}))["total"],
        0
    );
    reader
        .refused("audit_site", json!({"rule_key": "modst"}))
        .says("`modest`");
    assert_eq!(site.set_count(), sets);
}

fn a_trial_rule_needs_only_its_check(site: &Site) {
    site.seed_pages();
    let required = |field| {
        let scope = json!({"types": ["page"], "fields": [field]});
        json!({"rule": {"check": {"type": "required_field"}, "scope": scope}})
    };
    let audit = site.call("audit_site", required("body"));
    assert_eq!(
        audit["items"].pluck("item"),
        json!(["entries/page/field", "entries/page/whole"])
    );
    site.refused("audit_site", required("bodi"))
        .is("rule_invalid")
        .says("`body`");
    site.refused("audit_site", json!({"rule": {"text": "Be kind."}}))
        .is("rule_invalid");
    site.refused("audit_site", json!({"rule": auto_publishing("true")}))
        .is("rule_invalid");
}
