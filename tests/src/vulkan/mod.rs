//! Runs a [`Job`] on Vulkan 1.3, by preference on lavapipe, with every feature that it has but
//! for robustness, which a job must ask for.
//!
//! `VK_ICD_FILENAMES` picks a driver. With `SHADER_VULKAN_VALIDATION` set, Khronos's validation
//! layer checks every call, and its errors and warnings fail the job. A missing driver is a panic.
//!
//! The `unsafe` blocks here are Vulkan calls. They rely on three things: one job runs at a time,
//! its objects live until it has finished, and its modules are valid.

mod convert;
mod descriptors;
mod device;
mod pipeline;
mod requirements;
mod resources;
mod statistics;

pub use statistics::{Cost, cost};

use crate::job::{Command, Draw, Error, Job, Pass, ResourceId, Texture};
use ash::vk;
use device::Device;
use resources::Uploaded;
use std::ptr::null;
use std::sync::{Mutex, PoisonError};

type Result<T> = std::result::Result<T, Error>;

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        Self::Failed(format!("Vulkan: {result:?}"))
    }
}

/// Long enough for any test; a shader that takes longer never ends.
const TIMEOUT_NANOSECONDS: u64 = 60_000_000_000;

/// The device without robustness, and the one with it.
static DEVICES: Mutex<[Option<Device>; 2]> = Mutex::new([None, None]);

/// Runs the passes, and replaces the contents of the resources that they could write.
pub fn run(job: &mut Job) -> Result<()> {
    with_recorder(job, |recorder, job| recorder.run(job))
}

/// Builds the pipeline of each pass. It records nothing, so a driver without its GPU will do.
pub fn build(job: &mut Job) -> Result<()> {
    with_recorder(job, |recorder, job| {
        job.passes.iter().try_for_each(|pass| {
            let (layout, _) = recorder.layouts(&pass.bindings, &job.push_constants)?;
            recorder.pipeline(pass, layout).map(drop)
        })
    })
}

/// Leaves out the correction for a draw's first vertex and instance if the driver cannot tell a
/// shader those. It is for draws that start both at 0.
pub fn spare_draw_parameters(options: &mut shaderc_cli::Options) {
    if !with_device(false, |device| device.has("shaderDrawParameters")) {
        options.fixes.remove(shaderc_cli::Fixes::DRAW_BASE);
    }
}

fn with_device<T>(is_robust: bool, work: impl FnOnce(&Device) -> T) -> T {
    let mut devices = DEVICES.lock().unwrap_or_else(PoisonError::into_inner);
    work(devices[usize::from(is_robust)].get_or_insert_with(|| {
        Device::open(is_robust).unwrap_or_else(|error| {
            panic!("no Vulkan 1.3 driver ({error}); `tests/run` installs one")
        })
    }))
}

fn with_recorder<T>(
    job: &mut Job,
    work: impl FnOnce(&mut Recorder<'_>, &mut Job) -> Result<T>,
) -> Result<T> {
    with_device(job.is_robust, |device| {
        job.passes.iter().try_for_each(|pass| requirements::check(device, pass))?;
        let outcome = work(&mut Recorder::new(device, job), job);
        device::take_validation_errors().and(outcome)
    })
}

/// The command buffer of one job, and the objects that live as long as it.
struct Recorder<'a> {
    device: &'a Device,
    commands: vk::CommandBuffer,
    pipeline_flags: vk::PipelineCreateFlags,
    /// By resource: what kind of texture it is, if it is one.
    textures: Vec<Option<Texture>>,
    resources: Vec<Uploaded>,
    destructors: Vec<Box<dyn FnOnce() + 'a>>,
}

/// A method of [`ash::Device`] that destroys a `T`.
type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

impl<'a> Recorder<'a> {
    fn new(device: &'a Device, job: &Job) -> Self {
        Self {
            device,
            commands: vk::CommandBuffer::null(),
            pipeline_flags: vk::PipelineCreateFlags::empty(),
            textures: job.resources.iter().map(|resource| resource.texture).collect(),
            resources: Vec::new(),
            destructors: Vec::new(),
        }
    }

    fn begin(&mut self) -> Result<()> {
        let device = self.device;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family);
        let pool = self.own(
            unsafe { device.create_command_pool(&info, None) }?,
            ash::Device::destroy_command_pool,
        );
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        self.commands = unsafe { device.allocate_command_buffers(&info) }?[0];
        Ok(unsafe { device.begin_command_buffer(self.commands, &Default::default()) }?)
    }

    /// Destroys `handle` when the job ends.
    fn own<T: Copy + 'a>(&mut self, handle: T, destroy: Destroy<T>) -> T {
        let device = self.device;
        self.destructors.push(Box::new(move || unsafe { destroy(device, handle, None) }));
        handle
    }

    fn upload_all(&mut self, job: &Job) -> Result<()> {
        // lavapipe crashes when asked for the residency of an image that is not sparse.
        let sparse = job.passes.iter().any(requirements::asks_for_residency);
        for (resource, id) in job.resources.iter().zip(0..) {
            let uploaded = self.upload(resource, sparse && !job.writes(ResourceId(id)))?;
            self.resources.push(uploaded);
        }
        Ok(())
    }

    fn run(&mut self, job: &mut Job) -> Result<()> {
        self.begin()?;
        self.upload_all(job)?;
        for pass in &job.passes {
            self.barrier();
            self.pass(pass, &job.push_constants)?;
        }
        self.barrier();
        let written: Vec<_> =
            (0..job.resources.len()).map(ResourceId).filter(|&id| job.writes(id)).collect();
        written.iter().try_for_each(|&id| self.copy_to_host(id))?;
        self.barrier();
        self.submit()?;
        for id in written {
            self.resources[id.0].read(&mut job.resources[id.0].data);
        }
        Ok(())
    }

    /// Makes everything so far visible to everything after.
    fn barrier(&self) {
        let stages = vk::PipelineStageFlags::ALL_COMMANDS;
        let reads = vk::AccessFlags::MEMORY_READ
            | vk::AccessFlags::MEMORY_WRITE
            | vk::AccessFlags::HOST_READ;
        let memory = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(reads)];
        let after = stages | vk::PipelineStageFlags::HOST;
        unsafe {
            self.device.cmd_pipeline_barrier(
                self.commands,
                stages,
                after,
                Default::default(),
                &memory,
                &[],
                &[],
            )
        };
    }

    fn pass(&mut self, pass: &Pass, push_constants: &[u32]) -> Result<()> {
        let (layout, set_layouts) = self.layouts(&pass.bindings, push_constants)?;
        let sets = self.descriptors(&pass.bindings, &set_layouts)?;
        if !push_constants.is_empty() {
            let (stages, bytes) =
                (vk::ShaderStageFlags::ALL, crate::validate::to_bytes(push_constants));
            unsafe { self.device.cmd_push_constants(self.commands, layout, stages, 0, &bytes) };
        }
        let (point, pipeline) = self.pipeline(pass, layout)?;
        unsafe { self.device.cmd_bind_pipeline(self.commands, point, pipeline) };
        if !sets.is_empty() {
            unsafe {
                self.device.cmd_bind_descriptor_sets(self.commands, point, layout, 0, &sets, &[])
            };
        }
        match pass.command {
            Command::Dispatch([x, y, z]) => unsafe {
                self.device.cmd_dispatch(self.commands, x, y, z)
            },
            Command::Draw(ref draw) => self.draw(draw)?,
        }
        Ok(())
    }

    /// The attachment that gives a draw its size and sample count.
    fn frame(&self, draw: &Draw) -> Result<Texture> {
        self.texture(
            draw.attachments()
                .next()
                .ok_or_else(|| Error::Failed("a draw needs a target".into()))?,
        )
    }

    fn attachment(
        &mut self,
        target: Option<ResourceId>,
    ) -> Result<vk::RenderingAttachmentInfo<'static>> {
        let view = target.map(|id| self.image_view(id, 1)).transpose()?.unwrap_or_default();
        Ok(vk::RenderingAttachmentInfo::default()
            .image_view(view)
            .image_layout(vk::ImageLayout::GENERAL))
    }

    fn draw(&mut self, draw: &Draw) -> Result<()> {
        let frame = self.frame(draw)?;
        let colours = draw
            .targets
            .iter()
            .map(|&target| self.attachment(target))
            .collect::<Result<Vec<_>>>()?;
        let depth = self.attachment(draw.depth.map(|depth| depth.0))?;
        let info = vk::RenderingInfo::default()
            .render_area(convert::area(&frame))
            .layer_count(frame.layers)
            .color_attachments(&colours)
            .depth_attachment(&depth);
        let (device, commands) = (self.device, self.commands);
        unsafe {
            device.cmd_begin_rendering(commands, &info);
            for (vertices, slot) in draw.vertex_buffers.iter().zip(0..) {
                device.cmd_bind_vertex_buffers(
                    commands,
                    slot,
                    &[self.resources[vertices.buffer.0].buffer],
                    &[0],
                );
            }
            self.begin_stream_output(draw);
            if let Some(indices) = draw.indices {
                device.cmd_bind_index_buffer(
                    commands,
                    self.resources[indices.0].buffer,
                    0,
                    vk::IndexType::UINT32,
                );
                device.cmd_draw_indexed(
                    commands,
                    draw.count,
                    draw.instances,
                    0,
                    draw.base_vertex as i32,
                    draw.base_instance,
                );
            } else {
                device.cmd_draw(
                    commands,
                    draw.count,
                    draw.instances,
                    draw.base_vertex,
                    draw.base_instance,
                );
            }
            if !draw.stream_output.is_empty() {
                (device.feedback.cmd_end_transform_feedback_ext)(commands, 0, 0, null(), null());
            }
            device.cmd_end_rendering(commands);
        }
        Ok(())
    }

    fn begin_stream_output(&self, draw: &Draw) {
        let (feedback, commands) = (&self.device.feedback, self.commands);
        for (id, slot) in draw.stream_output.iter().zip(0..) {
            let buffer = self.resources[id.0].buffer;
            unsafe {
                (feedback.cmd_bind_transform_feedback_buffers_ext)(
                    commands,
                    slot,
                    1,
                    &buffer,
                    &0,
                    null(),
                )
            };
        }
        if !draw.stream_output.is_empty() {
            unsafe { (feedback.cmd_begin_transform_feedback_ext)(commands, 0, 0, null(), null()) };
        }
    }

    fn submit(&mut self) -> Result<()> {
        let device = self.device;
        // A driver may crash on what the layer has already refused.
        device::take_validation_errors()?;
        let fence = self.own(
            unsafe { device.create_fence(&Default::default(), None) }?,
            ash::Device::destroy_fence,
        );
        let commands = [self.commands];
        unsafe {
            device.end_command_buffer(self.commands)?;
            device.queue_submit(
                device.queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                fence,
            )?;
        }
        // If the work has not finished, its objects must stay.
        Ok(unsafe { device.wait_for_fences(&[fence], true, TIMEOUT_NANOSECONDS) }
            .inspect_err(|_| self.destructors.clear())?)
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy());
    }
}
