//! `emberlife adapters` and `completions`.

use emberlife_base::error::Result;
use emberlife_base::executor::Blocking;

use super::console::say;
use crate::device::{self};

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
