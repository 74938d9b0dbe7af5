//! The addresses of Catagolue's soups and objects. An address holds all that its pattern is made
//! from, so the network is never used.

use emberlife_base::error::{Error, Result};
use emberlife_life::{RuleSpec, Shape, Symmetry};

use super::apgcode::is_code;

/// The present host, and those that old links have.
const HOSTS: [&str; 3] = ["catagolue.hatsya.com", "catagolue.appspot.com", "gol.hatsya.co.uk"];
/// How an address may start, with its scheme or without. The hosts are cut to the six bytes that
/// are looked at to tell an input's format.
pub const ADDRESS_STARTS: [&[u8]; 3] = [b"http", b"catago", b"gol.ha"];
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

/// A rule as we write it, from Catagolue's name for it: `b3s23` is `B3/S23`, `g4b2s345` is
/// `B2/S345/C4`, and a last `h` means hexagonal. A name of any other form is left as it is.
fn rule_of(slug: &str) -> String {
    let generations = slug.strip_prefix('g').and_then(|after_g| after_g.split_once('b'));
    let (states, after_b) = match generations {
        Some((states, after_b)) => (format!("/C{states}"), Some(after_b)),
        None => (String::new(), slug.strip_prefix('b')),
    };
    let Some((birth, survival)) = after_b.and_then(|counts| counts.split_once('s')) else {
        return slug.into();
    };
    match survival.strip_suffix('h') {
        Some(survival) => format!("B{birth}/S{survival}{states}H"),
        None => format!("B{birth}/S{survival}{states}"),
    }
}

/// Catagolue's name for a rule, or ours if it has none. `B3/S23` becomes `b3s23`, and the
/// Generations rule `345/2/4` becomes `g4b2s345`.
fn slug(spec: &RuleSpec) -> String {
    let name = spec.to_string();
    // A name of three parts is taken for a Generations rule. The guess is checked below.
    let slug = match Vec::from_iter(name.split('/'))[..] {
        [survival, birth, states] => format!("g{states}b{birth}s{survival}"),
        _ => name.replace('/', ""),
    };
    let slug = slug.to_ascii_lowercase();
    let reads_back = rule_of(&slug).parse::<RuleSpec>().is_ok_and(|read| read == *spec);
    if reads_back { slug } else { name }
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
    // The rule comes last, and may have slashes of its own.
    let rule = |rule_parts: &[&str]| {
        if rule_parts.is_empty() { "B3/S23".into() } else { rule_of(&rule_parts.join("/")) }
    };
    Some(match parts[..] {
        ["hashsoup", symmetry, seed, ref rule_parts @ ..] => {
            symmetry.parse().map(|symmetry: Symmetry| {
                let cells = coordinate_list(&symmetry.soup(seed));
                format!("#Life 1.06\n#N {symmetry} soup {seed}\n#R {}\n{cells}", rule(rule_parts))
            })
        }
        ["object", code, ref rule_parts @ ..] if is_code(code.as_bytes()) => {
            Ok(format!("#r {}\n{code}\n", rule(rule_parts)))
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
