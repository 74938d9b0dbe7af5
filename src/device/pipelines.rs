//! Compute pipelines that are compiled once, and off the viewer's thread.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use wgpu::{BindGroupLayout, BindingType, ComputePipeline};

use super::wait::may_block;

/// Pipelines kept for reuse, at a few megabytes each.
const MOST_KEPT: usize = 56;

/// Pipelines by whatever tells one from another.
pub struct Pipelines<K>(Mutex<FxHashMap<K, Arc<OnceLock<ComputePipeline>>>>);

impl<K> Default for Pipelines<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash> Pipelines<K> {
    /// The pipeline for `key`. Where this thread may not block, `None` while another compiles it.
    pub fn get(
        &self,
        key: K,
        compile: impl FnOnce() -> ComputePipeline + Send + 'static,
    ) -> Option<ComputePipeline> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new = !known.contains_key(&key);
        if is_new && known.len() >= MOST_KEPT {
            known.retain(|_, compiled| compiled.get().is_none());
        }
        let compiled = known.entry(key).or_default().clone();
        drop(known);
        if may_block() {
            return Some(compiled.get_or_init(compile).clone());
        }
        let ready = compiled.get().cloned();
        if is_new {
            std::thread::spawn(move || {
                compiled.get_or_init(compile);
            });
        }
        ready
    }
}

/// A layout whose bindings are numbered in order.
pub fn group_layout(
    device: &wgpu::Device,
    visibility: wgpu::ShaderStages,
    types: &[BindingType],
) -> BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
