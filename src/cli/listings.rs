//! `emberlife patterns`, `adapters` and `completions`.

use emberlife_base::error::Result;
use emberlife_base::executor::Blocking;
use emberlife_base::wording::printable;
use emberlife_formats::library::Kind;

use super::console::say;
use crate::device::{self};
use crate::files::folders::Folders;

/// Prints the library under a heading for each kind. A line has a pattern's name and description,
/// and then its summary in brackets unless it is a still life.
pub fn patterns() -> Result<()> {
    let folders = Folders::find();
    let library = folders.library();
    for kind in Kind::ALL {
        let mut entries = library.entries().iter().filter(|entry| entry.kind == kind).peekable();
        if entries.peek().is_some() {
            say(kind.title())?;
            for entry in entries {
                let summary = entry.summary();
                let has_facts = !summary.is_empty() && kind != Kind::StillLife;
                let facts = if has_facts { format!(" ({summary})") } else { String::new() };
                say(printable(&format!("  {:<18} {}{facts}", entry.id, entry.description)))?;
            }
            say("")?;
        }
    }
    if let Some(folder) = folders.patterns() {
        say(format_args!("Add your own to {}", folder.display()))?;
    }
    Ok(())
}

pub fn adapters() -> Result<()> {
    let instance = device::instance(wgpu::InstanceDescriptor::new_without_display_handle());
    let preference = device::Preference::default();
    for adapter in device::candidates(&instance, &preference, device::Purpose::Engine).block()? {
        let name = device::describe(&adapter);
        let wgpu::AdapterInfo { device_type, driver, driver_info, .. } = adapter.get_info();
        say(format!("{name}: {device_type:?}, {driver} {driver_info}").trim_end())?;
    }
    Ok(())
}

pub fn completions(shell: clap_complete::Shell, mut program: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "emberlife", &mut script);
    say(String::from_utf8_lossy(&script).trim_end())
}
