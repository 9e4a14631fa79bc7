//! Compute and graphics pipelines.

use super::requirements::{operands_of, written_targets};
use super::{Recorder, Result, convert};
use crate::job::{Code, Command, Draw, Error, Pass, ResourceId, Shader, Texture, Topology};
use ash::vk;
use std::ffi::{CStr, CString};

impl Recorder<'_> {
    pub(super) fn pipeline(
        &mut self,
        pass: &Pass,
        layout: vk::PipelineLayout,
    ) -> Result<(vk::PipelineBindPoint, vk::Pipeline)> {
        let modules =
            pass.shaders.iter().map(|shader| self.module(shader)).collect::<Result<Vec<_>>>()?;
        let stages: Vec<_> = modules.iter().map(|(stage, name)| stage.name(name)).collect();
        let (point, pipeline) = match &pass.command {
            Command::Draw(draw) => {
                let blends = blends(draw, &written_targets(pass)?);
                let pipeline = self.graphics_pipeline(draw, &stages, &blends, layout)?;
                (vk::PipelineBindPoint::GRAPHICS, pipeline)
            }
            Command::Dispatch(_) => {
                let info = vk::ComputePipelineCreateInfo::default()
                    .flags(self.pipeline_flags)
                    .stage(stages[0])
                    .layout(layout);
                let created = unsafe {
                    self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                };
                (vk::PipelineBindPoint::COMPUTE, created.map_err(|failure| failure.1)?[0])
            }
        };
        Ok((point, self.own(pipeline, ash::Device::destroy_pipeline)))
    }

    /// The stage, and the name of its entry point.
    fn module(
        &mut self,
        shader: &Shader,
    ) -> Result<(vk::PipelineShaderStageCreateInfo<'static>, CString)> {
        let Code::Spirv(words) = &shader.code else {
            return Err(Error::Failed("Vulkan takes SPIR-V".into()));
        };
        let name = operands_of(words, spirv::Op::EntryPoint)
            .next()
            .map(|operands| crate::validate::to_bytes(&operands[2..]));
        let name = name.as_deref().and_then(|bytes| CStr::from_bytes_until_nul(bytes).ok());
        let name =
            name.ok_or_else(|| Error::Failed("the module has no entry point".into()))?.to_owned();
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        let module = self.own(
            unsafe { self.device.create_shader_module(&info, None) }?,
            ash::Device::destroy_shader_module,
        );
        Ok((
            vk::PipelineShaderStageCreateInfo::default()
                .stage(convert::stage(shader.stage))
                .module(module),
            name,
        ))
    }

    fn target_format(&self, target: Option<ResourceId>) -> Result<vk::Format> {
        target.map_or(Ok(vk::Format::UNDEFINED), |id| Ok(convert::format(self.texture(id)?.format)))
    }

    fn graphics_pipeline(
        &self,
        draw: &Draw,
        stages: &[vk::PipelineShaderStageCreateInfo<'_>],
        blends: &[vk::PipelineColorBlendAttachmentState],
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let frame = self.frame(draw)?;
        let (buffers, attributes) = vertex_layout(draw);
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(convert::topology(draw.topology));
        let points = if let Topology::Patches(points) = draw.topology { points } else { 1 };
        let tessellation =
            vk::PipelineTessellationStateCreateInfo::default().patch_control_points(points);
        let (viewports, scissors) = ([viewport(draw, &frame)], [convert::area(&frame)]);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::CLOCKWISE)
            .line_width(1.0);
        let sample_mask = [draw.sample_mask];
        let samples = vk::SampleCountFlags::from_raw(frame.samples);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(samples)
            .sample_mask(&sample_mask);
        let depth = depth_state(draw);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(blends);
        let formats = draw
            .targets
            .iter()
            .map(|&target| self.target_format(target))
            .collect::<Result<Vec<_>>>()?;
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(self.target_format(draw.depth.map(|depth| depth.0))?);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.pipeline_flags)
            .stages(stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut rendering);
        Ok(unsafe {
            self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        }
        .map_err(|failure| failure.1)?[0])
    }
}

/// Vulkan would fill a target that the shader does not write with undefined values.
fn blends(draw: &Draw, written: &[u32]) -> Vec<vk::PipelineColorBlendAttachmentState> {
    let blend = |slot| match written.contains(&slot) {
        true => convert::blend(draw.blend),
        false => convert::blend(draw.blend).color_write_mask(vk::ColorComponentFlags::empty()),
    };
    (0..draw.targets.len() as u32).map(blend).collect()
}

fn vertex_layout(
    draw: &Draw,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
    for (buffer, binding) in draw.vertex_buffers.iter().zip(0..) {
        let input_rate = if buffer.per_instance {
            vk::VertexInputRate::INSTANCE
        } else {
            vk::VertexInputRate::VERTEX
        };
        buffers.push(vk::VertexInputBindingDescription {
            binding,
            stride: buffer.stride,
            input_rate,
        });
        attributes.extend(buffer.attributes.iter().map(|attribute| {
            vk::VertexInputAttributeDescription {
                location: attribute.location,
                binding,
                format: convert::format(attribute.format),
                offset: attribute.offset,
            }
        }));
    }
    (buffers, attributes)
}

/// A negative height makes y point up.
fn viewport(draw: &Draw, frame: &Texture) -> vk::Viewport {
    let [width, height, _] = frame.size.map(|size| size as f32);
    let (y, height) = if draw.shaders_flip_y { (0.0, height) } else { (height, -height) };
    vk::Viewport { x: 0.0, y, width, height, min_depth: 0.0, max_depth: 1.0 }
}

fn depth_state(draw: &Draw) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let [least, most] = draw.depth_bounds.unwrap_or([0.0, 1.0]);
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(draw.depth.is_some())
        .depth_write_enable(draw.depth.is_some())
        .depth_compare_op(draw.depth.map(|depth| convert::compare(depth.1)).unwrap_or_default())
        .depth_bounds_test_enable(draw.depth_bounds.is_some())
        .min_depth_bounds(least)
        .max_depth_bounds(most)
}
