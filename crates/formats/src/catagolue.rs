//! The addresses of Catagolue's soups and objects. An address holds all that its pattern is made
//! from, so the network is never used.

use emberlife_base::error::{Error, Result};
use emberlife_life::{RuleSpec, Shape, Symmetry};

use super::apgcode::is_code;

/// The present host, and those that old links have.
const HOSTS: [&str; 3] = ["catagolue.hatsya.com", "catagolue.appspot.com", "gol.hatsya.co.uk"];
/// No address is longer, though an apgcode takes up to 1,280 characters.
pub const LONGEST_ADDRESS: u64 = 4096;

/// What follows the host, if the text is one address.
fn path(text: &str) -> Option<&str> {
    let text = text.trim();
    let bare = text.strip_prefix("https://").or(text.strip_prefix("http://")).unwrap_or(text);
    let path = HOSTS.iter().find_map(|host| bare.strip_prefix(host)?.strip_prefix('/'))?;
    if text.contains(char::is_whitespace) {
        return None;
    }
    path.split(['?', '#']).next()
}

pub fn is_address(text: &str) -> bool {
    path(text).is_some()
}

/// A rule as we write it, from Catagolue's `b3s23` or `g4b2s345`.
fn rule_of(slug: &str) -> String {
    let (states, rest) = match slug.strip_prefix('g').and_then(|rest| rest.split_once('b')) {
        Some((states, rest)) => (format!("/C{states}"), Some(rest)),
        None => (String::new(), slug.strip_prefix('b')),
    };
    match rest.and_then(|rest| rest.split_once('s')) {
        Some((birth, survival)) => match survival.strip_suffix('h') {
            Some(survival) => format!("B{birth}/S{survival}{states}H"),
            None => format!("B{birth}/S{survival}{states}"),
        },
        None => slug.into(),
    }
}

/// Catagolue's name for a rule, or ours if it has none.
fn slug(spec: &RuleSpec) -> String {
    let name = spec.to_string();
    let slug = match Vec::from_iter(name.split('/'))[..] {
        [survival, birth, states] => format!("g{states}b{birth}s{survival}"),
        _ => name.replace('/', ""),
    };
    let slug = slug.to_ascii_lowercase();
    if rule_of(&slug).parse::<RuleSpec>().is_ok_and(|read| read == *spec) { slug } else { name }
}

pub fn soup_address(symmetry: Symmetry, seed: &str, spec: &RuleSpec) -> String {
    format!("https://{}/hashsoup/{symmetry}/{seed}/{}", HOSTS[0], slug(spec))
}

fn coordinate_list(cells: &Shape) -> String {
    cells.iter().map(|cell| format!("{} {}\n", cell.x, cell.y)).collect()
}

/// The text of a pattern file with what an address names, or `None` if the text is no address.
pub fn pattern_text(text: &str) -> Option<Result<String>> {
    // Browsers and forums escape the plus in a symmetry's name.
    let path = path(text)?.trim_end_matches('/').replace("%2B", "+").replace("%2b", "+");
    let parts = Vec::from_iter(path.split('/'));
    let rule =
        |rest: &[&str]| if rest.is_empty() { "B3/S23".into() } else { rule_of(&rest.join("/")) };
    Some(match parts[..] {
        ["hashsoup", symmetry, seed, ref rest @ ..] => {
            symmetry.parse().map(|symmetry: Symmetry| {
                let cells = coordinate_list(&symmetry.soup(seed));
                format!("#Life 1.06\n#N {symmetry} soup {seed}\n#R {}\n{cells}", rule(rest))
            })
        }
        ["object", code, ref rest @ ..] if is_code(code.as_bytes()) => {
            Ok(format!("#r {}\n{code}\n", rule(rest)))
        }
        ["object", code, ..] => Err(Error::invalid(format!(
            "the code {code} does not spell its cells; open one of its soups instead"
        ))),
        _ => Err(Error::invalid(
            "only Catagolue's hashsoup/SYMMETRY/SEED/RULE and object/APGCODE/RULE addresses \
             hold a pattern",
        )),
    })
}
