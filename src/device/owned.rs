//! Buffers and textures that give their memory back as soon as they are dropped.
//!
//! A browser frees a dropped resource only when JavaScript next collects its garbage, which knows
//! nothing of GPU memory. So each has one owner, which destroys it. Work that has been submitted
//! still finishes, but a bind group must not be used after its resources' owners have gone.

use std::ops::Deref;

pub trait Resource {
    fn free(&self);
}

impl Resource for wgpu::Buffer {
    fn free(&self) {
        self.destroy();
    }
}

impl Resource for wgpu::Texture {
    fn free(&self) {
        self.destroy();
    }
}

pub struct Owned<T: Resource>(pub(super) T);

impl<T: Resource> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Resource> Drop for Owned<T> {
    fn drop(&mut self) {
        self.0.free();
    }
}
