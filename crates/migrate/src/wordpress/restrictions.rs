//! Finds the posts that say `publish`, though not everyone could read them.

use std::collections::HashMap;

use super::content::PARTS;
use super::wxr::Post;

pub const JETPACK_ACCESS: &str = "_jetpack_newsletter_access";

/// A reply is in a topic, which is in a forum, which may be in others.
const ANCESTORS: usize = 20;

#[derive(Clone, Copy)]
pub enum Restriction {
    Members,
    Parent,
}

impl Restriction {
    pub fn message(self) -> &'static str {
        match self {
            Self::Members => "It was for members or subscribers.",
            Self::Parent => "It is part of a post that was not public.",
        }
    }
}

pub fn mark(posts: &mut [Post]) {
    for post in posts.iter_mut().filter(|post| is_for_members(post)) {
        post.restriction = Some(Restriction::Members);
    }
    let by_id: HashMap<&str, &Post> = posts.iter().map(|post| (&*post.id, post)).collect();
    let hidden = posts.iter().map(|post| has_hidden_holder(post, &by_id));
    let hidden: Vec<bool> = hidden.collect();
    for (post, is_hidden) in posts.iter_mut().zip(hidden) {
        if is_hidden {
            post.restriction = Some(Restriction::Parent);
        }
    }
}

/// By Jetpack, or by the plugin Members. What stands before Jetpack's paywall is for everyone.
fn is_for_members(post: &Post) -> bool {
    let has_teaser = || post.content.contains("<!-- wp:jetpack/paywall");
    let needs_subscription = !matches!(post.meta(JETPACK_ACCESS), "" | "everybody");
    (needs_subscription && !has_teaser()) || !post.meta("_members_access_role").is_empty()
}

/// A product's variation or a forum's topic says `publish` whatever its holder says. A page under
/// an unpublished page is public, so only a holder of another type counts.
fn has_hidden_holder(post: &Post, by_id: &HashMap<&str, &Post>) -> bool {
    if matches!(&*post.kind, "post" | "page") || PARTS.contains(&&*post.kind) {
        return false;
    }
    let parent_of = |child: &&Post| match &*child.parent {
        "" | "0" => None,
        id => by_id.get(id).copied(),
    };
    let mut ancestors = std::iter::successors(parent_of(&post), parent_of).take(ANCESTORS);
    ancestors.any(|holder| holder.kind != post.kind && !holder.is_public())
}
