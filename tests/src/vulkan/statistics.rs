//! The size of a shader's machine code, as RADV tells it.

use super::{Recorder, Result, with_recorder};
use crate::job::{Error, Job};
use ash::khr::pipeline_executable_properties as executables;
use ash::vk;

/// What a shader takes on an AMD GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// Machine instructions, each counted once however often it runs.
    pub instructions: u64,
    /// The vector registers that are set aside for a lane.
    pub registers: u64,
}

/// Builds the first pass's pipeline, and gives the cost of its compute or pixel shader.
pub fn cost(job: &mut Job) -> Result<Cost> {
    with_recorder(job, |recorder, job| {
        if !recorder.device.has("VK_KHR_pipeline_executable_properties") {
            return Err(Error::Unsupported("statistics of pipelines".into()));
        }
        recorder.pipeline_flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        let pass = &job.passes[0];
        let (layout, _) = recorder.layouts(&pass.bindings, &job.push_constants)?;
        let (_, pipeline) = recorder.pipeline(pass, layout)?;
        recorder.cost_of(pipeline)
    })
}

impl Recorder<'_> {
    fn cost_of(&self, pipeline: vk::Pipeline) -> Result<Cost> {
        let calls = executables::Device::new(&self.device.instance, self.device);
        let whole = vk::PipelineInfoKHR::default().pipeline(pipeline);
        let wanted = vk::ShaderStageFlags::COMPUTE | vk::ShaderStageFlags::FRAGMENT;
        let index = unsafe { calls.get_pipeline_executable_properties(&whole) }?
            .iter()
            .position(|executable| executable.stages.intersects(wanted))
            .ok_or_else(|| Error::Failed("there is no compute or pixel shader".into()))?;
        let part = vk::PipelineExecutableInfoKHR::default()
            .pipeline(pipeline)
            .executable_index(index as u32);
        let statistics = unsafe { calls.get_pipeline_executable_statistics(&part) }?;
        let count = |name| {
            let found = statistics.iter().find(|it| {
                it.name_as_c_str() == Ok(name)
                    && it.format == vk::PipelineExecutableStatisticFormatKHR::UINT64
            });
            // The format says which member of the union is set.
            let count = found.map(|it| unsafe { it.value.u64 });
            count.ok_or_else(|| Error::Unsupported(format!("the statistic {name:?}")))
        };
        Ok(Cost { instructions: count(c"Instructions")?, registers: count(c"VGPRs")? })
    }
}
