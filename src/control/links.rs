//! Web links in a pattern's notes.

use std::ops::Range;

use linkify::{LinkFinder, LinkKind};

/// The address to open for some text, if it is an http or https link or begins with `www.`. A
/// pattern's comments come from strangers, so no other kind of link is opened.
pub fn address(text: &str) -> Option<String> {
    let starts = |prefix: &str| {
        text.len() > prefix.len()
            && text.as_bytes()[..prefix.len()].eq_ignore_ascii_case(prefix.as_bytes())
    };
    // None of these characters may stand unescaped in an address.
    let is_plain =
        !text.contains(|c: char| c.is_whitespace() || c.is_control() || "\"<>\\`".contains(c));
    if !is_plain {
        None
    } else if starts("http://") || starts("https://") {
        Some(text.into())
    } else if starts("www.") {
        Some(format!("https://{text}"))
    } else {
        None
    }
}

/// Where the links in a line are. The punctuation of the sentence round one is no part of it.
pub fn find(line: &str) -> Vec<Range<usize>> {
    let mut finder = LinkFinder::new();
    finder.kinds(&[LinkKind::Url]).url_must_have_scheme(false);
    // The finder takes the tail of `javascript:http://…` for a link of its own.
    let whole_links = finder.links(line).filter(|link| !line[..link.start()].ends_with("script:"));
    let web_links = whole_links.filter(|link| address(link.as_str()).is_some());
    web_links.map(|link| link.start()..link.end()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_links_are_found() {
        let line = "Sée (https://a.org/x_(y)?z=1), <HTTP://b.org>. www.c.org/d. file:///etc \
            javascript:http://e ftp://f http://";
        let links =
            Vec::from_iter(find(line).into_iter().filter_map(|range| address(&line[range])));
        assert_eq!(links, ["https://a.org/x_(y)?z=1", "HTTP://b.org", "https://www.c.org/d"]);
    }
}
