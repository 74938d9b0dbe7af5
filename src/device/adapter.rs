//! Finding the adapters that can compute and draw, best first.

use emberlife_base::error::{Error, Result};
use wgpu::DeviceType;

const NVIDIA_DEVICE: &str = "/dev/nvidiactl";

const NVIDIA_ADVICE: &str = "this machine has an NVIDIA card, but its Vulkan driver does not load. \
    Install libvulkan1 and the libnvidia-gl package of the driver's version, and start a container \
    with NVIDIA_DRIVER_CAPABILITIES=all";

const INSTALL_ADVICE: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver (on Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)"
} else if emberlife_base::IN_BROWSER {
    "turn on the browser's graphics acceleration, or update the graphics driver"
} else {
    "install or update the graphics driver"
};

/// What is missing, if the machine has an NVIDIA card. Say it only when no real GPU has opened.
pub fn nvidia_advice() -> Option<&'static str> {
    if std::path::Path::new(NVIDIA_DEVICE).exists() { Some(NVIDIA_ADVICE) } else { None }
}

fn advice() -> &'static str {
    nvidia_advice().unwrap_or(INSTALL_ADVICE)
}

/// Which adapters may be opened.
#[derive(Clone, Default)]
pub struct Preference {
    /// Part of the description.
    pub wanted: Option<String>,
    /// Descriptions of those that have failed.
    pub shunned: Vec<String>,
}

impl Preference {
    pub fn named(wanted: Option<&str>) -> Self {
        Self { wanted: wanted.map(str::to_owned), shunned: Vec::new() }
    }
}

/// A wgpu instance that heeds `WGPU_BACKEND` and the like.
pub fn instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // The flags turn off wgpu's check of indirect dispatch sizes, which would add a dispatch to
    // each pass. The shader that writes those sizes keeps them within the limits itself.
    descriptor.flags = wgpu::InstanceFlags::empty();
    // wgpu's memory thresholds are left unset, and error scopes catch a full card instead. Under
    // Vulkan a threshold also applies to staging buffers, whose heap may have only 256 MB, and the
    // device is lost if one of those is refused.
    wgpu::Instance::new(descriptor.with_env())
}

/// The same, but in a browser whose WebGPU has no adapter it uses WebGL2.
pub async fn instance_for_window(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    if emberlife_base::IN_BROWSER && !wgpu::util::is_browser_webgpu_supported().await {
        descriptor.backends = wgpu::Backends::GL;
    }
    instance(descriptor)
}

pub fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    // A browser keeps the name to itself.
    let name = if info.name.is_empty() { "this browser's GPU" } else { &info.name };
    match info.device_pci_bus_id.as_str() {
        "" => format!("{name} ({:?})", info.backend),
        // The address tells two cards of one model apart.
        address => format!("{name} ({:?}) at {address}", info.backend),
    }
}

/// What an adapter is wanted for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Engine,
    /// One that can only draw will do, and the world then runs on the CPU.
    Window(Option<&'a wgpu::Surface<'static>>),
}

pub(super) fn can_compute(adapter: &wgpu::Adapter) -> bool {
    let limits = adapter.limits();
    let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::INDIRECT_EXECUTION;
    adapter.get_downlevel_capabilities().flags.contains(needed)
        && limits.max_texture_dimension_2d >= 8192
        && limits.max_storage_buffers_per_shader_stage >= 5
}

/// The adapters that serve a purpose, best first.
async fn adapters(instance: &wgpu::Instance, purpose: Purpose<'_>) -> Vec<wgpu::Adapter> {
    let surface = match purpose {
        Purpose::Engine => None,
        Purpose::Window(surface) => surface,
    };
    let mut adapters = if emberlife_base::IN_BROWSER {
        // A browser shows only the one that is asked for.
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        Vec::from_iter(instance.request_adapter(&options).await)
    } else {
        instance.enumerate_adapters(wgpu::Backends::all()).await
    };
    let is_for_window = matches!(purpose, Purpose::Window(_));
    let can_draw = |adapter: &wgpu::Adapter| adapter.limits().max_texture_dimension_2d >= 4096;
    adapters.retain(|adapter| can_compute(adapter) || is_for_window && can_draw(adapter));
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        (!can_compute(adapter), rank(info.device_type, info.backend))
    });
    adapters
}

/// A key that sorts the best adapter first. The kind of device decides, and software, which is not
/// in the list, comes last. Among adapters of one kind, GL comes after the other backends.
fn rank(kind: DeviceType, backend: wgpu::Backend) -> (usize, bool) {
    let ranks = [
        DeviceType::DiscreteGpu,
        DeviceType::IntegratedGpu,
        DeviceType::VirtualGpu,
        DeviceType::Other,
    ];
    (
        ranks.iter().position(|&known| known == kind).unwrap_or(ranks.len()),
        backend == wgpu::Backend::Gl,
    )
}

/// Whether the machine may have a real GPU. Only Linux can say that it has none without loading the
/// drivers, which takes as long as a small job.
pub fn may_have_card() -> bool {
    let device_files = ["/dev/dri", NVIDIA_DEVICE, "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"];
    let has_device_file = || device_files.iter().any(|path| std::path::Path::new(path).exists());
    static ANSWER: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    *ANSWER.get_or_init(|| !cfg!(target_os = "linux") || has_device_file())
}

/// The candidates for work without a window. Starting GL takes as long as a small job, so it is
/// tried only if it may have a better adapter than the other backends do.
pub async fn headless_candidates(preference: &Preference) -> Result<Vec<wgpu::Adapter>> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle;
    let primary =
        instance(wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..descriptor() });
    match candidates(&primary, preference, Purpose::Engine).await {
        Ok(found) if found[0].get_info().device_type != DeviceType::Cpu || !may_have_card() => {
            Ok(found)
        }
        _ => candidates(&instance(descriptor()), preference, Purpose::Engine).await,
    }
}

/// Metal never says that it is full, and its memory is the machine's own.
#[cfg(target_os = "macos")]
pub(super) fn card_memory() -> u64 {
    let wanted = sysinfo::RefreshKind::nothing()
        .with_memory(sysinfo::MemoryRefreshKind::nothing().with_ram());
    sysinfo::System::new_with_specifics(wanted).total_memory() / 2
}

#[cfg(not(target_os = "macos"))]
pub(super) fn card_memory() -> u64 {
    u64::MAX
}

/// The adapters that suit a preference, best first. There is at least one.
pub async fn candidates(
    instance: &wgpu::Instance,
    preference: &Preference,
    purpose: Purpose<'_>,
) -> Result<Vec<wgpu::Adapter>> {
    let mut found = adapters(instance, purpose).await;
    if found.is_empty() {
        return Err(Error::Unavailable(format!("no GPU adapter was found; {}", advice())));
    }
    let names = found.iter().map(describe).collect::<Vec<_>>().join(", ");
    let wanted = preference.wanted.as_deref().unwrap_or_default();
    found.retain(|adapter| describe(adapter).to_lowercase().contains(&wanted.to_lowercase()));
    if found.is_empty() {
        return Err(Error::invalid(format!(
            "no adapter matches {wanted:?}; this machine has: {names}"
        )));
    }
    found.retain(|adapter| !preference.shunned.contains(&describe(adapter)));
    if found.is_empty() {
        return Err(Error::Unavailable(format!("there is no other adapter to try; {}", advice())));
    }
    Ok(found)
}

/// What `open` makes of the first adapter that it accepts, or why it refused the best one.
pub async fn first_working<T>(
    adapters: Vec<wgpu::Adapter>,
    open: impl AsyncFn(&wgpu::Adapter) -> Result<T>,
) -> Result<T> {
    let mut failure = None;
    for adapter in adapters {
        match open(&adapter).await {
            Ok(opened) => return Ok(opened),
            Err(error) => failure = failure.or(Some(error.to_string())),
        }
    }
    Err(Error::Unavailable(format!("{}; {}", failure.unwrap_or_default(), advice())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_that_has_only_gl_comes_before_software_vulkan() {
        use wgpu::Backend::{Gl, Vulkan};
        let best_first = [
            (DeviceType::DiscreteGpu, Vulkan),
            (DeviceType::Other, Gl),
            (DeviceType::Cpu, Vulkan),
            (DeviceType::Cpu, Gl),
        ];
        assert!(best_first.map(|(kind, backend)| rank(kind, backend)).is_sorted_by(|a, b| a < b));
    }
}
