//! RSS, Atom and JSON Feed, as plain text.

use feed_rs::model::{Entry, FeedType, Text};
use html2text::render::TrivialDecorator;
use jiff::Timestamp;
use placard_scene::data::Story;

use super::{line_of, unreadable};
use crate::error::Result;

const MAX_STORIES: usize = 100;
/// Only a text's beginning is shown, and the time that markup takes grows faster than its length.
const MAX_TAGS: usize = 200;
const MAX_MARKUP_BYTES: usize = 20_000;

/// The encoding in an XML declaration.
pub fn declared_encoding(start: &str) -> Option<&str> {
    let (declaration, _) = start.trim_start().strip_prefix("<?xml")?.split_once("?>")?;
    declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)
}

pub fn read(text: &str) -> Result<Vec<Story>> {
    // The text is UTF-8 by now, whatever it declares.
    let text = text.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>")).map_or(text, |(_, rest)| rest);
    let broken =
        |cause: &str| unreadable(format!("The file is no whole RSS or Atom feed: {cause}."), "Check the address.");
    let mut feed =
        feed_rs::parser::parse(text.as_bytes()).map_err(|error| broken(&line_of(&error.to_string(), 200)))?;
    let is_closed = ["</rss", "</feed", ":feed>", "RDF>"].iter().any(|end| text.contains(end));
    if !is_closed && feed.feed_type != FeedType::JSON {
        return Err(broken("it is cut short"));
    }
    if feed.entries.iter().all(|entry| published(entry).is_some()) {
        feed.entries.sort_by_key(|entry| std::cmp::Reverse(published(entry)));
    }
    // RSS cannot say whether a title is markup, and many are.
    let says_so = matches!(feed.feed_type, FeedType::Atom | FeedType::JSON);
    let plain = |text: &Text| match text.content_type.as_str() {
        "text/plain" if says_so => text.content.clone(),
        _ => without_markup(&text.content),
    };
    let story = |entry: &Entry| {
        let body = || entry.content.as_ref()?.body.as_deref().map(without_markup);
        let summary = entry.summary.as_ref().map(plain).or_else(body).filter(|text| !text.trim().is_empty());
        let title = entry.title.as_ref().map(plain).filter(|text| !text.trim().is_empty()).or(summary.clone())?;
        let link = entry.links.iter().find(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"));
        Some(Story {
            summary: summary.filter(|summary| *summary != title).map(|summary| line_of(&summary, 2000)),
            title: line_of(&title, 500),
            link: link.map(|link| link.href.clone()).filter(|link| link.len() <= 2000),
            published_at: published(entry),
        })
    };
    Ok(feed.entries.iter().take(MAX_STORIES).filter_map(story).collect())
}

fn published(entry: &Entry) -> Option<Timestamp> {
    Timestamp::from_second(entry.published.or(entry.updated)?.timestamp()).ok()
}

fn without_markup(html: &str) -> String {
    let html = &html[..html.floor_char_boundary(MAX_MARKUP_BYTES)];
    let html = &html[..html.match_indices('<').nth(MAX_TAGS).map_or(html.len(), |(at, _)| at)];
    let config = html2text::config::with_decorator(TrivialDecorator::new()).raw_mode(true).unicode_strikeout(false);
    config.allow_width_overflow().string_from_read(html.as_bytes(), MAX_MARKUP_BYTES).unwrap_or_default()
}
