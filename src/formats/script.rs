//! LifeViewer's `[[ ]]` commands, which a pattern carries in its comments.

use crate::life::Notes;

/// Only so many labels are kept, since each is drawn in every frame.
const MOST_LABELS: usize = 2000;

/// Text on the world. Its position is counted from the top-left corner of the starting pattern.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub at: [f64; 2],
    /// The zoom at which it has its ordinary size.
    pub zoom: f64,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub zoom: Option<f64>,
    /// Where the camera looks, in cells from the middle of the pattern.
    pub x: Option<f64>,
    pub y: Option<f64>,
    /// Steps a second, and generations a step.
    pub gps: Option<u64>,
    pub step: Option<u64>,
    pub autostart: bool,
    pub stop: Option<u64>,
    pub loop_at: Option<u64>,
    /// Cells a generation that the camera moves.
    pub track: Option<[f64; 2]>,
    pub labels: Vec<Label>,
    /// The commands that are unknown or could not be read, each once.
    pub ignored: Vec<String>,
}

/// The words between `[[` and `]]`. Quoted text is one word, and keeps its opening quote.
fn words(notes: &Notes) -> Vec<&str> {
    let mut words = Vec::new();
    let mut is_inside = false;
    for line in &notes.comments {
        let mut rest = line.trim_start();
        while !rest.is_empty() {
            let (word, after) = match rest
                .strip_prefix('"')
                .filter(|_| is_inside)
                .and_then(|text| text.find('"'))
            {
                Some(length) => (&rest[..=length], &rest[length + 2..]),
                None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
            };
            match word {
                "[[" => is_inside = true,
                "]]" => is_inside = false,
                _ if is_inside => words.push(word),
                _ => {}
            }
            rest = after.trim_start();
        }
    }
    words
}

/// A decimal, or a fraction such as `-1/4`.
fn number(word: &str) -> Option<f64> {
    let (above, below) = word.split_once('/').unwrap_or((word, "1"));
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|value| value.abs() < 1e15)
}

/// A negative zoom counts cells a pixel.
fn zoom(value: f64) -> f64 {
    if value < 0.0 { -1.0 / value } else { value }
}

impl Script {
    pub fn of(notes: &Notes) -> Self {
        let words = words(notes);
        let mut script = Self::default();
        let mut rest = &words[..];
        let mut has_waypoints = false;
        while let Some(&command) = rest.split_off_first() {
            // What follows a waypoint is an animation, and not how the pattern starts.
            has_waypoints |= matches!(command, "T" | "POI" | "PAUSE");
            let is_camera = matches!(command, "ZOOM" | "Z" | "X" | "Y" | "GPS" | "STEP");
            if has_waypoints && is_camera {
                continue;
            }
            if matches!(command, "COLOR" | "COLOUR" | "LINEAR" | "BEZIER" | "THEME") {
                // The next word names something, even if it is spelt like a command.
                rest.split_off_first();
            }
            let is_command = command.starts_with(|c: char| c.is_ascii_uppercase())
                && !command.contains(char::is_lowercase);
            if script.obey(command, rest).is_none()
                && is_command
                && !script.ignored.iter().any(|known| known == command)
                && script.ignored.len() < 100
            {
                script.ignored.push(command.into());
            }
        }
        script
    }

    /// Returns `None` if the command is unknown or cannot be used. `arguments` is all the words
    /// after it, and none is consumed.
    fn obey(&mut self, command: &str, arguments: &[&str]) -> Option<()> {
        let argument = |index: usize| number(arguments.get(index)?);
        let count = || argument(0).filter(|&value| value >= 1.0).map(|value| value as u64);
        match command {
            "ZOOM" | "Z" => self.zoom = Some(zoom(argument(0).filter(|&value| value != 0.0)?)),
            "X" => self.x = Some(argument(0)?),
            "Y" => self.y = Some(argument(0)?),
            "GPS" => self.gps = Some(count()?),
            "STEP" => self.step = Some(count()?),
            "AUTOSTART" => self.autostart = arguments.first() != Some(&"OFF"),
            "STOP" => self.stop = Some(count()?),
            "LOOP" => self.loop_at = Some(count()?),
            "TRACK" => self.track = Some([argument(0)?, argument(1)?]),
            "LABEL" if self.labels.len() < MOST_LABELS => {
                let text =
                    arguments.iter().skip(3).take(3).find_map(|word| word.strip_prefix('"'))?;
                self.labels.push(Label {
                    at: [argument(0)?, argument(1)?],
                    zoom: zoom(argument(2)?),
                    text: text.replace("\\n", "\n"),
                });
            }
            _ => return None,
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn script(text: &str) -> Script {
        Script::of(&Notes {
            comments: text.lines().map(str::to_owned).collect(),
            ..Notes::default()
        })
    }

    #[test]
    fn known_commands_are_read_and_the_rest_are_named() {
        let read = script(
            "STOP 9 is prose. [[ AUTOSTART Z -4 X 10 THEME MCell\nTRACK -1/4 0.25 GPS 15 LOOP x ]] Y 3\n\
             [[ COLOR LABEL Red LABEL 1 -2 8 \"two\\nlines ]]\" T 50 X 99 STOP 100 ]]",
        );
        let expected = Script {
            zoom: Some(0.25),
            x: Some(10.0),
            gps: Some(15),
            autostart: true,
            stop: Some(100),
            track: Some([-0.25, 0.25]),
            labels: vec![Label { at: [1.0, -2.0], zoom: 8.0, text: "two\nlines ]]".into() }],
            ignored: ["THEME", "LOOP", "COLOR", "T"].map(str::to_owned).into(),
            ..Script::default()
        };
        assert_eq!(read, expected);
    }
}
