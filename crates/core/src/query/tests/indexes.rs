//! What indexes cost: which are shared, patched, kept and dropped.

use super::super::index::Index;
use super::*;

fn many(count: usize, values: impl Fn(usize) -> Value) -> Snapshot {
    let entries = (0..count).map(|number| (number.to_string(), values(number)));
    with(&empty(), &entries.collect())
}

fn numbered() -> Snapshot {
    many(1_000, |number| {
        let name = format!("Thing {number}");
        json!({"name": name, "count": number, "price": number % 7, "next": (number / 10).to_string()})
    })
}

fn query<'a>(site: &'a Snapshot, filter: Value, sort: &str) -> Query<'a> {
    Query::read(site, site.collection("thing").unwrap(), &filter, sort).unwrap()
}

fn order(site: &Snapshot, sort: &str) -> Arc<Index> {
    let query = query(site, Value::Null, sort);
    let subject = Subject::Order(query.order.clone());
    query.index(subject, Effort::Any).unwrap()
}

#[test]
fn the_indexes_of_one_shape_answer_every_operator_in_any_other() {
    let site = numbered();
    let first = json!({"count": 1, "price": {"lt": 3}, "name": {"starts_with": "T"}});
    assert!(!query(&site, first.clone(), "-name").is_quick());
    query(&site, first, "-name").all().unwrap();
    query(&site, Value::Null, "count").all().unwrap();
    for operator in ["eq", "ne", "lt", "lte", "gt", "gte", "in"] {
        for sort in ["-name", "count"] {
            let filter =
                json!({"name": {"in": "a,b"}, "price": {operator: 2}, "count": {operator: 5}});
            assert!(query(&site, filter, sort).is_quick(), "{operator} {sort}");
        }
    }
}

#[test]
fn a_small_publish_leaves_queries_quick_and_a_large_one_does_not() {
    let filter = json!({"next.price": {"gt": 1}, "name": {"contains": "ing 1"}});
    let before = numbered();
    query(&before, filter.clone(), "next.name").all().unwrap();
    let after = with(&before, &json!({"5": {"name": "Changed", "price": 9}}));
    assert!(query(&after, filter.clone(), "next.name").is_quick());

    let all = (0..100).map(|number| (number.to_string(), json!({})));
    assert!(!query(&with(&after, &all.collect()), filter.clone(), "next.name").is_quick());
    let long = with(&after, &json!({"5": {"name": "x".repeat(200_000)}}));
    assert!(!query(&long, filter, "next.name").is_quick());
}

#[test]
fn a_patched_index_shares_the_blocks_that_did_not_change() {
    let before = numbered();
    let after = with(&before, &json!({"500": {"count": 2_000}}));
    let old = order(&before, "count");
    let new = order(&after, "count");
    assert_eq!(new.rows.len(), 1_000);
    assert!(new.bytes_beside(&old) * 5 < new.bytes_beside(&Index::default()));
}

#[test]
fn other_revisions_and_previews_leave_the_current_index() {
    let previous = numbered();
    let current = with(&previous, &json!({"1": null}));
    order(&previous, "name");
    let index = order(&current, "name");
    for key in ["2", "3", "4"] {
        order(&with(&current, &json!({key: null})), "name");
        assert!(Arc::ptr_eq(&index, &order(&current, "name")));
    }
}

#[test]
fn an_index_keeps_no_entry_alive() {
    let before = numbered();
    query(&before, json!({"next.name": {"gt": "a"}}), "name")
        .all()
        .unwrap();
    let replaced = Arc::downgrade(before.entry(&EntryId::new("thing", "0")).unwrap());
    let _after = with(&before, &json!({"0": {}}));
    drop(before);
    assert!(replaced.upgrade().is_none());
}

#[test]
fn many_requests_for_a_new_index_get_the_same_one() {
    let site = numbered();
    let start = std::sync::Barrier::new(8);
    let request = || {
        start.wait();
        order(&site, "name")
    };
    let indexes: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|_| scope.spawn(request)).collect();
        threads.into_iter().map(|one| one.join().unwrap()).collect()
    });
    assert!(indexes.iter().all(|index| Arc::ptr_eq(index, &indexes[0])));
}

#[test]
fn indexes_stay_within_their_bytes_and_the_one_just_built_is_kept() {
    let site = many(1_000, |number| json!({"next": format!("{number:0>200}")}));
    let columns = [
        "count", "-count", "on", "-on", "at", "-at", "name", "-name", "price", "-price",
    ];
    let mut built = 0;
    for second in columns {
        for third in columns {
            let sort = format!("next,{second},{third}");
            built += order(&site, &sort).bytes_beside(&Index::default()) as u64;
            assert!(query(&site, Value::Null, &sort).is_quick(), "{sort}");
            let (taken, budget) = site.indexes.bytes();
            assert!(taken <= budget);
        }
    }
    assert!(built > 2 * site.indexes.bytes().1);
}

#[test]
fn a_path_with_too_many_values_for_an_index_is_still_answered() {
    let tags: Vec<String> = (0..300).map(|tag| format!("{tag:0>190}")).collect();
    let site = many(100, |number| match number {
        0 => json!({"tags": tags}),
        1 => json!({}),
        _ => json!({"next": "0"}),
    });
    let holders = query(&site, json!({"next.tags": tags[7]}), "");
    assert_eq!(holders.all().unwrap().len(), 98);
    assert!(holders.is_quick());
    assert!(site.indexes.bytes().0 < 100_000);

    // With fewer values it has an index again, which answers any operand.
    let site = with(&site, &json!({"0": {"tags": ["few"]}}));
    query(&site, json!({"next.tags": "other"}), "")
        .all()
        .unwrap();
    let holders = query(&site, json!({"next.tags": "few"}), "");
    assert!(holders.is_quick());
    assert_eq!(holders.all().unwrap().len(), 98);
}

#[test]
fn one_entry_that_leads_to_much_text_is_not_read_quickly() {
    let long = "x".repeat(100_000);
    for name in [long.repeat(2), "{{thing/a#seo_title}}".repeat(2_000)] {
        let site = with(&empty(), &json!({"a": {"name": name}, "b": {"next": "a"}}));
        let reading = query(&site, json!({"next.name": {"contains": "e"}}), "");
        assert!(!reading.is_quick());
        assert_eq!(
            reading.all().unwrap().len(),
            usize::from(name.contains('e'))
        );
    }
}

#[test]
fn a_path_that_a_sort_repeats_takes_no_more_room() {
    let site = numbered();
    let bytes = |sort| order(&site, sort).bytes_beside(&Index::default());
    assert_eq!(bytes("name,-name,name"), bytes("name"));
}
