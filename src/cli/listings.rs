//! `emberlife patterns`, `adapters` and `completions`.

use emberlife_base::error::Result;
use emberlife_base::executor::Blocking;
use emberlife_base::wording::printable;
use emberlife_formats::library::Kind;

use super::console::say;
use crate::device::{self};
use crate::files::folders::Folders;

pub fn patterns() -> Result<()> {
    let folders = Folders::find();
    let library = folders.library();
    for kind in Kind::ALL {
        let mut entries = library.entries().iter().filter(|entry| entry.kind == kind).peekable();
        if entries.peek().is_some() {
            say(kind.title())?;
            for entry in entries {
                let summary = Some(entry.summary())
                    .filter(|facts| !facts.is_empty() && kind != Kind::StillLife);
                let facts = summary.map_or(String::new(), |facts| format!(" ({facts})"));
                say(printable(&format!("  {:<18} {}{facts}", entry.id, entry.description)))?;
            }
            say("")?;
        }
    }
    folders
        .patterns()
        .map_or(Ok(()), |folder| say(format_args!("Add your own to {}", folder.display())))
}

pub fn adapters() -> Result<()> {
    let instance = device::instance(wgpu::InstanceDescriptor::new_without_display_handle());
    let preference = device::Preference::default();
    device::candidates(&instance, &preference, device::Purpose::Engine)
        .block()?
        .iter()
        .try_for_each(|adapter| {
            let info = adapter.get_info();
            say(format!(
                "{}: {:?}, {} {}",
                device::describe(adapter),
                info.device_type,
                info.driver,
                info.driver_info
            )
            .trim_end())
        })
}

pub fn completions(shell: clap_complete::Shell, mut program: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "emberlife", &mut script);
    say(String::from_utf8_lossy(&script).trim_end())
}
