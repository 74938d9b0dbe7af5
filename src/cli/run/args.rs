//! The options of `run`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::builder::{EnumValueParser, TypedValueParser};
use emberlife_base::count::parse_count;
use emberlife_base::error::{Error, Result};
use emberlife_formats::Format;
use emberlife_life::{Point, Rect};

use super::stats::Column;
use crate::cli::world::WorldArgs;
use crate::export::ExportView;
use crate::render::animation::FRAME_RATES;

const EXAMPLES: &str = "\
Examples:
  emberlife run acorn -g 5206 --json
  emberlife run gun.rle -o gun.mc.gz                      convert
  emberlife run gosper-gun -g 120 -o gun.gif --scale 8
  emberlife run pulsar -o pulsar.gif                      one period, as a loop
  emberlife run --random 0.5 --seed 1 -g 1000 --stats population.csv
  printf '0 1 0\\n0 1 0\\n0 1 0\\n' | emberlife run - -g 1 -o -";

/// The spellings of `--format`.
#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    Rle,
    Cells,
    Life106,
    Mc,
    Matrix,
}

impl FormatName {
    fn format(self) -> Format {
        match self {
            Self::Rle => Format::Rle,
            Self::Cells => Format::Cells,
            Self::Life106 => Format::Life106,
            Self::Mc => Format::Macrocell,
            Self::Matrix => Format::Matrix,
        }
    }
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Generations to advance from the pattern's own, such as 1000, 1e6 or 2^20 [default: 0;
    /// for an animation alone, its script's length, or one period, or 120 frames]
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    pub generations: Option<u64>,
    /// Stop when only periodic objects and escaping ships remain, or at -g [default -g: 100,000]
    #[arg(long)]
    pub until_settled: bool,
    /// Write .rle, .cells, .lif, .mc, .txt or .csv (each also with .gz), .npy, .ember, .png, .gif,
    /// .mp4, .webm or numbered frames such as %05d.png; - is standard output
    #[arg(short, long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,
    /// The pattern format for -o -, or in place of a file's extension
    #[arg(long, value_parser = EnumValueParser::<FormatName>::new().map(FormatName::format))]
    pub format: Option<Format>,
    /// Also report the start and each K-th generation
    #[arg(long, value_name = "K", value_parser = parse_interval, allow_negative_numbers = true)]
    pub every: Option<NonZeroU64>,
    /// Print each summary as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Write the population as CSV, for each generation unless --every says otherwise
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// More columns for --stats
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "stats")]
    pub columns: Vec<Column>,
    /// An animation's frames a second [default: 20, or as the script says]
    #[arg(long, value_name = "N", value_parser = parse_rate, allow_negative_numbers = true)]
    pub fps: Option<f64>,
    /// The cells to picture or to write as a matrix, or body for the pattern without its escaped
    /// ships [default: the grid, else the pattern with a margin]
    #[arg(long, value_name = "X,Y,W,H|body", value_parser = parse_view, allow_hyphen_values = true)]
    pub view: Option<ExportView>,
    /// Pixels a cell in pictures, such as 8 or 0.0625
    #[arg(long, value_name = "S", value_parser = parse_scale, allow_negative_numbers = true)]
    pub scale: Option<f64>,
    /// Start from this snapshot of an .ember save
    #[arg(long, value_name = "NAME")]
    pub snapshot: Option<String>,
    #[command(flatten)]
    pub world: WorldArgs,
}

fn parse_interval(text: &str) -> Result<NonZeroU64> {
    NonZeroU64::new(parse_count(text)?).ok_or_else(|| Error::invalid("an interval cannot be zero"))
}

fn parse_view(text: &str) -> Result<ExportView> {
    if text.trim().eq_ignore_ascii_case("body") {
        return Ok(ExportView::Body);
    }
    let numbers: Option<Vec<i64>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    let Some(&[x, y, width @ 1..=i64::MAX, height @ 1..=i64::MAX]) = numbers.as_deref() else {
        return Err(Error::invalid(
            "a view is X,Y,W,H: four whole numbers, with W and H at least 1; or it is body",
        ));
    };
    let view = Rect {
        min: Point::new(x, y),
        max: Point::new(x.saturating_add(width - 1), y.saturating_add(height - 1)),
    };
    if !Rect::PLANE.encloses(view) {
        return Err(Error::invalid("coordinates are limited to 2^60"));
    }
    Ok(ExportView::Cells(view))
}

fn parse_scale(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|scale: &f64| scale.is_finite() && *scale > 0.0)
        .ok_or_else(|| Error::invalid("a scale is a number above 0"))
}

fn parse_rate(text: &str) -> Result<f64> {
    text.parse().ok().filter(|rate| FRAME_RATES.contains(rate)).ok_or_else(|| {
        Error::invalid(format!(
            "an animation shows {} to {} frames a second",
            FRAME_RATES.start(),
            FRAME_RATES.end()
        ))
    })
}
