//! Finding the adapters that can compute and draw, best first.

use wgpu::DeviceType;

use super::wait::block_on;
use crate::messages::error::{Error, Result};

const INSTALL_ADVICE: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver (on Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)"
} else {
    "install or update the graphics driver"
};

/// A wgpu instance that heeds `WGPU_BACKEND` and the like.
pub fn instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // The schedule bounds its own dispatch sizes, and checking them would add a dispatch to each pass.
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor.with_env())
}

pub fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({:?})", info.name, info.backend)
}

/// The adapters that can run the engine, best first.
fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| {
        let limits = adapter.limits();
        adapter.get_downlevel_capabilities().flags.contains(
            wgpu::DownlevelFlags::COMPUTE_SHADERS
                | wgpu::DownlevelFlags::INDIRECT_EXECUTION
                | wgpu::DownlevelFlags::FRAGMENT_STORAGE,
        ) && limits.max_texture_dimension_2d >= 8192
            && limits.max_storage_buffers_per_shader_stage >= 5
    });
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let ranks =
            [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other];
        (
            ranks.iter().position(|&kind| kind == info.device_type).unwrap_or(ranks.len()),
            info.backend == wgpu::Backend::Gl,
        )
    });
    adapters
}

/// The adapters whose description contains `wanted`, best first. There is at least one.
pub fn candidates(instance: &wgpu::Instance, wanted: Option<&str>) -> Result<Vec<wgpu::Adapter>> {
    let mut found = adapters(instance);
    if found.is_empty() {
        return Err(Error::Unavailable(format!("no GPU adapter was found; {INSTALL_ADVICE}")));
    }
    let names = found.iter().map(describe).collect::<Vec<_>>().join(", ");
    let wanted = wanted.unwrap_or_default();
    found.retain(|adapter| describe(adapter).to_lowercase().contains(&wanted.to_lowercase()));
    if found.is_empty() {
        return Err(Error::invalid(format!("no adapter matches {wanted:?}; this machine has: {names}")));
    }
    Ok(found)
}

/// What `open` makes of the first adapter that it accepts, or why it refused the best one.
pub fn first_working<T>(
    adapters: Vec<wgpu::Adapter>,
    open: impl Fn(&wgpu::Adapter) -> Result<T>,
) -> Result<T> {
    let mut failure = None;
    for adapter in adapters {
        match open(&adapter) {
            Ok(opened) => return Ok(opened),
            Err(error) => failure = failure.or(Some(error.to_string())),
        }
    }
    Err(Error::Unavailable(format!("{}; {INSTALL_ADVICE}", failure.unwrap_or_default())))
}
