//! What follows the `#` in the address of the browser's viewer: the pattern, and how to show it.

#![cfg_attr(not(target_family = "wasm"), allow(dead_code))]

use emberlife_base::error::{Error, Result};
use emberlife_base::wording::grouped;
use emberlife_formats::library::Library;
use emberlife_formats::{Format, ReadOptions};
use emberlife_life::Pattern;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::tour::{Tour, TourChoice};
use crate::files::open::Source;
use crate::files::patterns;

/// Characters. Every browser with WebGPU takes an address of this length.
const LONGEST: usize = 250_000;

/// `!` is among them, since mail and chat programs leave it off the end of a link.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'$').remove(b'-').remove(b'/').remove(b'_');

#[derive(Default)]
pub struct Address {
    /// `None` if it names no pattern.
    pub source: Option<Result<Source>>,
    /// The built-in tour to play, if it names no pattern.
    pub tour: TourChoice,
    pub run: bool,
    /// Whether the pattern stays at rest, even if its script would start it.
    pub pause: bool,
    pub embed: bool,
    pub verify: bool,
    /// Why some of it has no effect.
    pub warning: Option<String>,
}

fn too_long(cause: String) -> Error {
    Error::invalid(format!(
        "{cause}, and a link can have {}; send a file instead",
        grouped(LONGEST as u64)
    ))
}

/// Reads the pattern of a link's `rle=TEXT` or `pattern=NAME`. A name is an apgcode or is in the
/// built-in library.
fn read(key: &str, value: &str) -> Result<Source> {
    let bytes = Vec::from_iter(percent_decode_str(value));
    let options = ReadOptions::default();
    let name = String::from_utf8_lossy(&bytes);
    if key == "rle" || emberlife_formats::apgcode(&name).is_some() {
        return Ok(Source::Pattern(patterns::read(&bytes[..], "the link", &options)?.into(), None));
    }
    let library = Library::new(None);
    let entry = library.find(&name).ok_or_else(|| {
        let advice =
            library.suggest(&name).map_or(String::new(), |id| format!("; did you mean {id}?"));
        // A long name is cut to 60 characters in the message.
        Error::invalid(format!("the library has no pattern called \"{name:.60}\"{advice}"))
    })?;
    Source::entry(entry, &options)
}

impl Address {
    /// What a whole link to a viewer asks for, if the text is one and names a pattern.
    pub fn in_link(text: &str) -> Option<Self> {
        let link = text.trim();
        let is_web_address = ["http://", "https://"].iter().any(|scheme| link.starts_with(scheme));
        if !is_web_address || link.contains('\n') {
            return None;
        }
        let (_, fragment) = link.split_once('#')?;
        let address = Self::parse(fragment);
        if address.source.is_some() { Some(address) } else { None }
    }

    /// Reads the text after the `#`, such as `pattern=glider&run`.
    pub fn parse(fragment: &str) -> Self {
        let mut address = Self::default();
        for part in fragment.split('&').filter(|part| !part.is_empty()) {
            match (part, part.split_once('=')) {
                ("run", _) => address.run = true,
                ("pause", _) => address.pause = true,
                ("embed", _) => address.embed = true,
                ("verify", _) => address.verify = true,
                (_, Some(("tour", name))) if Tour::built_in(name).is_some() => {
                    address.tour = TourChoice::Named(name.into());
                }
                (_, Some(("tour", name))) => {
                    let known = Tour::built_in_names();
                    address.warning = Some(format!(
                        "there is no tour called \"{name:.60}\"; the tours are {known}"
                    ));
                }
                (_, Some((key @ ("pattern" | "rle"), value))) => {
                    address.source = Some(match address.source {
                        Some(_) => Err(Error::invalid("the link has more than one pattern")),
                        None if part.len() > LONGEST => Err(too_long(format!(
                            "this link has {} characters",
                            grouped(part.len() as u64)
                        ))),
                        None => read(key, value),
                    });
                }
                _ => {
                    let known = "pattern=NAME, rle=TEXT, tour=NAME, run, pause, embed and verify";
                    address.warning = Some(format!(
                        "\"{part:.60}\" means nothing in a link, which can have {known}"
                    ));
                }
            }
        }
        address
    }
}

/// The text after the `#` that opens `pattern`.
pub fn fragment(pattern: &Pattern) -> Result<String> {
    let refusal = || too_long("this pattern needs too many characters".into());
    // Writing stops when the room is full, so a huge world is refused at once.
    let mut room = std::io::Cursor::new(vec![0; LONGEST]);
    patterns::write(pattern, Format::Rle, &mut room, "the link").map_err(|_| refusal())?;
    let text = String::from_utf8_lossy(&room.get_ref()[..room.position() as usize]);
    let fragment = format!("rle={}", utf8_percent_encode(&text, ESCAPED));
    // Escaping lengthens the text, so it may be too long after all.
    if fragment.len() <= LONGEST { Ok(fragment) } else { Err(refusal()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::patterns::parse;

    fn opened(fragment: &str) -> Result<Pattern> {
        match Address::parse(fragment).source.unwrap()? {
            Source::Pattern(loaded, _) => Ok(loaded.pattern),
            Source::Save { .. } => panic!("a link holds no save"),
        }
    }

    #[test]
    fn a_copied_link_opens_the_same_pattern() {
        let text = "#CXRLE Pos=-3,4 Gen=77\n#N A & B = 100% <b>é</b>\nx = 3, y = 2, rule = \
            B36/S23:T30+1,20\n3o$bo!";
        let pattern = parse(text).unwrap();
        let link = format!("{}&run", fragment(&pattern).unwrap());
        let again = opened(&link).unwrap();
        assert!(
            again == pattern && again.notes == pattern.notes && again.generation == 77,
            "{link}"
        );
        assert!(
            link.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"%$-/_=&".contains(&byte))
        );
    }

    #[test]
    fn a_link_may_be_typed_by_hand() {
        for link in [
            "pattern=glider",
            "embed&pattern=Glider&",
            "pattern=xq4_153",
            "rle=bo$2bo$3o!",
            "rle=x=3,y=3%0Abo$2bo$3o",
        ] {
            assert_eq!(opened(link).unwrap().population(), 5, "{link}");
        }
        let Address { source, run, embed, verify, warning, .. } =
            Address::parse("run&embed&speed=3");
        assert!(
            source.is_none() && run && embed && !verify && warning.unwrap().contains("speed=3")
        );
    }

    #[test]
    fn a_bad_link_is_refused_with_its_cause() {
        for (link, cause) in [
            ("pattern=glidr", "did you mean glider?"),
            ("pattern=Cargo.toml", "no pattern called"),
            ("pattern=glider&rle=o!", "more than one"),
            (&format!("rle={}!", "ob".repeat(LONGEST / 2)), "250,005 characters"),
        ] {
            assert!(opened(link).unwrap_err().to_string().contains(cause), "{cause}");
        }
        let large = parse(&format!("x = 0, y = 0\n{}!", "ob".repeat(LONGEST / 2))).unwrap();
        assert!(fragment(&large).unwrap_err().to_string().contains("250,000"));
    }
}
