//! Makes textures, and binds them as the shader expects: the sampler, then one texture or three.

use placard_scene::Size;

/// What a quad's source is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bitmap,
    Video,
}

/// Knows the shader's bindings.
pub struct Binder {
    device: wgpu::Device,
    sampler: wgpu::Sampler,
    bitmaps: wgpu::BindGroupLayout,
    videos: wgpu::BindGroupLayout,
}

impl Binder {
    pub fn new(device: &wgpu::Device) -> Self {
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let entries = [0, 1, 2, 3].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty: if binding == 0 { sampler } else { texture },
            count: None,
        });
        let layout =
            |entries| device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        Self {
            device: device.clone(),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() }),
            bitmaps: layout(&entries[..2]),
            videos: layout(&entries),
        }
    }

    pub fn layout(&self, kind: Kind) -> &wgpu::BindGroupLayout {
        match kind {
            Kind::Bitmap => &self.bitmaps,
            Kind::Video => &self.videos,
        }
    }

    /// A new texture that can be sampled, and used as `usage` says.
    pub fn view(&self, size: Size, format: wgpu::TextureFormat, usage: wgpu::TextureUsages) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        texture.create_view(&Default::default())
    }

    pub fn bind(&self, kind: Kind, views: &[wgpu::TextureView]) -> wgpu::BindGroup {
        let sampler = wgpu::BindingResource::Sampler(&self.sampler);
        let resources = [sampler].into_iter().chain(views.iter().map(wgpu::BindingResource::TextureView));
        let entries: Vec<_> =
            resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: self.layout(kind),
            entries: &entries,
        })
    }
}
