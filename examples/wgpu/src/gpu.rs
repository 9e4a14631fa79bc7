//! The little that both halves of the example need of a device.

use crate::{Result, layout};
use shaderc_cli::Compiled;
use shaderc_cli::webgpu::Resource;
use std::borrow::Cow;
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub async fn open() -> Result<Gpu> {
        let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        Ok(Gpu { device, queue })
    }

    /// wgpu takes naga's module as it is, so no text is parsed.
    pub fn shader(&self, compiled: &Compiled) -> Result<wgpu::ShaderModule> {
        let module = compiled.naga.as_deref().ok_or("the target is not WGSL")?.clone();
        let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
        Ok(self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }))
    }

    pub fn buffer(&self, usage: BufferUsages, floats: &[f32]) -> wgpu::Buffer {
        let contents = &floats.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// The layout of a pipeline and its one group, with what `view_of` gives for each HLSL name.
    pub fn bind<'a>(
        &self,
        resources: &[Resource],
        view_of: impl Fn(&str) -> wgpu::BindingResource<'a>,
    ) -> (wgpu::PipelineLayout, wgpu::BindGroup) {
        let entries = &resources.iter().map(layout::entry).collect::<Vec<_>>();
        let layout = &self
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let entry = |it| wgpu::BindGroupEntry {
            binding: layout::binding(it),
            resource: view_of(&it.origin.name),
        };
        let entries = &resources.iter().map(entry).collect::<Vec<_>>();
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries,
        });
        let whole = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(layout)],
            ..Default::default()
        };
        (self.device.create_pipeline_layout(&whole), group)
    }

    /// Submits what `record` encodes, and gives the bytes that it copies to a buffer of this size.
    pub fn read_back(
        &self,
        bytes: usize,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>> {
        let copy =
            self.buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST, &vec![0.0; bytes / 4]);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder, &copy);
        self.queue.submit([encoder.finish()]);
        copy.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(copy.get_mapped_range(..)?.to_vec())
    }
}
