//! Tells the posts that are content from all else that WordPress keeps as posts.

use std::collections::BTreeMap;

use super::wxr::{Post, Site};
use crate::export::{Export, Inclusions, is_named_for_visitors};
use crate::report::Cause;

/// These become files, menus and parts of bodies.
pub const PARTS: [&str; 3] = ["attachment", "nav_menu_item", "wp_block"];
/// Those of a post that is live, or may yet be.
const STATUSES: [&str; 5] = ["publish", "draft", "pending", "private", "future"];

/// Types that hold a theme's or a plugin's settings, or what visitors sent: by their names, and by
/// how those start.
const MACHINERY: &str = "revision custom_css customize_changeset oembed_cache user_request feedback \
                         scheduled-action wpforms nf_sub";
const MACHINERY_STARTS: &str = "wp_ acf- wpcf7_ flamingo_ shop_order shop_coupon shop_subscription \
                                shop_webhook polylang_ elementor_ jp_ frm_ postman_ edd_ give_ \
                                tribe_rsvp_";

pub fn content_among<'a>(
    site: &'a Site,
    inclusions: &Inclusions,
    export: &mut Export,
) -> Vec<&'a Post> {
    let mut content = Vec::new();
    let mut guessed: BTreeMap<&str, usize> = BTreeMap::new();
    for post in site
        .posts
        .iter()
        .filter(|post| !PARTS.contains(&&*post.kind))
    {
        // Its title may be a visitor's name or address, so it is known by its number.
        let item = format!("{} {}", post.kind, post.id);
        let is_included = inclusions.has(&post.kind);
        if is_machinery(&post.kind) && !is_included {
            let message = "It holds settings of a theme or a plugin, or what a visitor sent.";
            export.skip(&item, Cause::NotContent, message);
        } else if is_named_for_visitors(&post.kind) && !is_included {
            *guessed.entry(&post.kind).or_default() += 1;
        } else if !STATUSES.contains(&&*post.status) {
            let message = format!("Its status is `{}`.", post.status);
            export.skip(&item, Cause::NotContent, message);
            export.discarded.push(post.origin());
        } else {
            content.push(post);
        }
    }
    for (kind, count) in guessed {
        let message = format!("Its name suggests it. The export has {count}.");
        export.skip(kind, Cause::TypeLeftOut, message);
    }
    content
}

fn is_machinery(kind: &str) -> bool {
    MACHINERY.split(' ').any(|name| name == kind)
        || MACHINERY_STARTS
            .split(' ')
            .any(|start| kind.starts_with(start))
}
