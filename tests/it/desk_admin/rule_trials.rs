//! What the engine reports of a rule that is tried.

use std::sync::Arc;

use fluentcms::core::rules::Then;
use fluentcms::engine::{Engine, Judging, RuleTrial, Settings};

use crate::support::*;

fn trial(site: &Site, key: &str, rule: Value) -> RuleTrial {
    let trying = async {
        let settings = Settings {
            media: site.folder().join("media").display().to_string(),
            ..Settings::default()
        };
        let engine = Engine::open(&site.url, settings).await.unwrap();
        let person = Arc::new(engine.person(None).await.unwrap());
        let trial = engine.rule_trial(&person, None, key, rule).await.unwrap();
        engine.close().await.unwrap();
        trial
    };
    tokio::runtime::Runtime::new().unwrap().block_on(trying)
}

fn a_routing_rule_is_tried_on_past_sets_beside_the_published_rules(site: &Site) {
    site.seed_shop();
    let restocked = site.change(|set| set.update("product", "mug", 1, json!({"stock": 70})));
    site.change(|set| set.update("product", "mug", 2, json!({"price": "12"})));
    let outcomes = |key, rule| {
        let sets = trial(site, key, rule).past_sets;
        let matched: Vec<_> = sets.iter().filter(|set| set.trial.matched > 0).collect();
        assert_eq!(matched.len(), 1);
        assert_eq!(matched[0].change_set.id, restocked.id);
        [matched[0].trial.without.then, matched[0].trial.with.then]
    };
    let automatic = || auto_publishing(STOCK_ONLY);
    assert_eq!(
        outcomes("new", automatic()),
        [Then::Review, Then::AutoPublish]
    );

    site.seed_rules([("stock", routing_rule(STOCK_ONLY, json!({"then": "block"})))]);
    assert_eq!(outcomes("new", automatic()), [Then::Block, Then::Block]);
    assert_eq!(
        outcomes("stock", automatic()),
        [Then::Block, Then::AutoPublish]
    );

    let mistyped = "content_type == 'prodcut' || after.stok > 0";
    let tried = trial(site, "new", auto_publishing(mistyped));
    let warnings = tried.unknown_names.join(" ");
    assert!(warnings.contains("`prodcut`. Did you mean `product`?"));
    assert!(warnings.contains("`stok`. Did you mean `stock`?"));
    assert!(tried.past_sets.iter().all(|set| set.trial.matched == 0));
}

fn a_judged_rule_with_no_model_is_known_to_be_untried(site: &Site) {
    site.seed_shop();
    let judged = field_rule(
        "product",
        "title",
        json!({"type": "judge"}),
        ["LOUD", "Calm"],
    );
    assert_eq!(trial(site, "tone", judged).judging, Judging::Unanswered);
    let banned = trial(site, "cheap", banning("product", "title", "cheap"));
    assert_eq!(banned.judging, Judging::NotNeeded);
    assert!(banned.entries > 0 && banned.unknown_names.is_empty());
}

on_both_databases!(
    a_routing_rule_is_tried_on_past_sets_beside_the_published_rules,
    a_judged_rule_with_no_model_is_known_to_be_untried
);
