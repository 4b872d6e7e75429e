//! The render pipelines for bitmaps and for video, and what their shader is given for each quad.

use wgpu::util::DeviceExt;

use super::{binder::Kind, plan::Plan, textures::Textures};

/// One quad, or one tile of a quad, as `quad.wgsl` reads it. Pixels are the target's unless said otherwise.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Instance {
    /// The left, top, right and bottom of the pixels to shade, in clip space.
    pub corners: [f32; 4],
    /// The quad's middle, and half its size.
    pub rect: [f32; 4],
    /// The edges of the part that shows, from the quad's middle.
    pub visible: [f32; 4],
    /// The rotation's cosine and sine, the corner radius, and 1 where the source turns with the quad.
    pub shape: [f32; 4],
    /// Multiplies the source.
    pub tint: [f32; 4],
    /// Source pixels per target pixel, and the source's middle.
    pub stretch: [f32; 4],
    /// The corner and size of what the texture holds, in source pixels.
    pub held: [f32; 4],
    /// The edges of the source pixels that this instance draws.
    pub own: [f32; 4],
    /// For video: the samples that mean black and grey, then the gains of luma and of chroma.
    pub levels: [f32; 4],
    /// For video: red chroma's weight in red, blue's and red's in green, and blue's in blue.
    pub weights: [f32; 4],
}

/// Draws plans into targets of one format.
pub struct Pipeline {
    device: wgpu::Device,
    bitmaps: wgpu::RenderPipeline,
    videos: wgpu::RenderPipeline,
}

impl Pipeline {
    pub fn new(device: &wgpu::Device, textures: &Textures, format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("quad.wgsl"));
        let instances = wgpu::VertexBufferLayout {
            array_stride: size_of::<Instance>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![
                0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4,
                4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4,
                8 => Float32x4, 9 => Float32x4,
            ],
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let create = |kind, shade| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("quads"),
                layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    bind_group_layouts: &[Some(textures.layout(kind))],
                    ..Default::default()
                })),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[Some(instances.clone())],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(shade),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
                }),
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let (bitmaps, videos) = (create(Kind::Bitmap, "shade_bitmap"), create(Kind::Video, "shade_video"));
        Self { device: device.clone(), bitmaps, videos }
    }

    pub fn record(&self, plan: &Plan, commands: &mut wgpu::CommandEncoder) {
        let instances = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("instances"),
            contents: bytemuck::cast_slice(&plan.instances),
            usage: wgpu::BufferUsages::VERTEX,
        });
        let mut next = 0;
        for pass in &plan.passes {
            let load = if pass.clears { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) } else { wgpu::LoadOp::Load };
            let mut recording = commands.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &pass.target,
                    depth_slice: None,
                    resolve_target: None,
                    ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
                })],
                ..Default::default()
            });
            if pass.sources.is_empty() {
                continue;
            }
            recording.set_vertex_buffer(0, instances.slice(..));
            let mut last = None;
            for (kind, source) in &pass.sources {
                if last.replace(kind) != Some(kind) {
                    recording.set_pipeline(if *kind == Kind::Video { &self.videos } else { &self.bitmaps });
                }
                recording.set_bind_group(0, source, &[]);
                recording.draw(0..4, next..next + 1);
                next += 1;
            }
        }
    }
}
