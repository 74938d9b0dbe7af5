//! Pipelines, and other things that are slow to make, made once and off the viewer's thread.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use emberlife_base::executor::{block_on, detach};
use rustc_hash::FxHashMap;
use wgpu::{BindGroupLayout, BindingType};

use super::Waiting;

/// Pipelines kept for reuse, at a few megabytes each.
const MOST_KEPT: usize = 56;

/// Values by whatever tells one from another.
pub struct BackgroundCache<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for BackgroundCache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone + Send + Sync + 'static> BackgroundCache<K, V> {
    /// The value for `key`, which `make` makes if the cache lacks it. With `Waiting::Block` this
    /// waits for the value. With `Waiting::Poll` the value is made in the background, and calls
    /// return `None` until it is ready.
    pub fn get(
        &self,
        key: K,
        waiting: Waiting,
        make: impl AsyncFnOnce() -> V + Send + 'static,
    ) -> Option<V> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new = !known.contains_key(&key);
        if is_new && known.len() >= MOST_KEPT {
            // A full cache forgets every finished value, and keeps those that are still being made.
            known.retain(|_, made| made.get().is_none());
        }
        let made = known.entry(key).or_default().clone();
        drop(known);
        if waiting == Waiting::Block {
            return Some(made.get_or_init(|| block_on(make())).clone());
        }
        let ready = made.get().cloned();
        if is_new {
            detach(async move || {
                let value = make().await;
                made.get_or_init(|| value);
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
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}
