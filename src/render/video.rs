//! Pipes frames to an installed ffmpeg. It writes in a temporary folder, since it goes back to
//! finish its header, and so it never sees the name that the user gave.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::process::{Child, Stdio};

use emberlife_base::error::{Error, Result};
use emberlife_base::process::command;
use tempfile::TempDir;

use super::animation::Container;
use super::camera::Size;

const VIDEO: &str = "video";
const LOG: &str = "log";

pub struct Video {
    ffmpeg: Child,
    folder: TempDir,
    name: String,
}

impl Video {
    pub fn start(container: Container, size: Size, rate: f64, name: &str) -> Result<Self> {
        let failed = |error| Error::write(name, error);
        let folder = tempfile::tempdir().map_err(failed)?;
        let format = match container {
            Container::WebM => "-f webm -crf 24 -b:v 0 -cpu-used 4",
            _ => "-f mp4 -crf 18 -movflags +faststart",
        };
        // Players want 4:2:0 colour, which needs even sides. They guess the colour matrix from the
        // size, unless it is given. With `area`, a square of four pixels shares only its own colours,
        // so at an even scale none of a cell's leaks into its neighbours.
        let arguments = format!(
            "-loglevel error -f rawvideo -pix_fmt rgb24 -s {}x{} -r {rate} -i - \
             -vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:flags=area+accurate_rnd \
             -pix_fmt yuv420p -colorspace bt709 \
             -color_primaries bt709 -color_trc bt709 -color_range tv {format} {VIDEO}",
            size.width, size.height
        );
        let started = command("ffmpeg")
            .args(arguments.split(' '))
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(folder.path().join(LOG)).map_err(failed)?)
            .spawn();
        let ffmpeg = started.map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::Unavailable(format!(
                "{name}: a video needs ffmpeg on the PATH; install it, or write a .gif"
            )),
            _ => Error::Unavailable(format!("{name}: cannot start ffmpeg: {error}")),
        })?;
        Ok(Self { ffmpeg, folder, name: name.into() })
    }

    /// Lets ffmpeg end, and gives its own words if it has failed.
    fn wait(&mut self) -> Result<()> {
        // Waiting closes its input.
        if self.ffmpeg.wait().is_ok_and(|status| status.success()) {
            return Ok(());
        }
        let log = std::fs::read_to_string(self.folder.path().join(LOG)).unwrap_or_default();
        let cause = log.lines().next().unwrap_or("it gave no reason");
        Err(Error::Unavailable(format!("{}: ffmpeg failed: {cause}", self.name)))
    }

    /// Sends ffmpeg a frame of RGB bytes. If the pipe is broken, the error gives ffmpeg's own
    /// reason if it has one.
    pub fn add(&mut self, pixels: &[u8]) -> Result<()> {
        let input = self.ffmpeg.stdin.as_mut();
        if input.is_some_and(|input| input.write_all(pixels).is_ok()) {
            return Ok(());
        }
        self.wait()?;
        Err(Error::Unavailable(format!("{}: ffmpeg ended early", self.name)))
    }

    pub fn finish(mut self, out: &mut impl Write) -> Result<()> {
        self.wait()?;
        let video = File::open(self.folder.path().join(VIDEO));
        let copied = video.and_then(|mut video| io::copy(&mut video, out));
        copied.map(drop).map_err(|error| Error::write(&self.name, error))
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}
