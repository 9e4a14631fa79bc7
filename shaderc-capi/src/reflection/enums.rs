//! The reflection's enumerations. Where Vulkan has the same, they have its numbers.

use shaderc_cli::reflect::{BaseType, DescriptorKind, Stage};

/// A stage, with the number of its `VkShaderStageFlagBits`.
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub enum dxsc_stage {
    DXSC_STAGE_VERTEX = 1,
    DXSC_STAGE_TESSELLATION_CONTROL = 2,
    DXSC_STAGE_TESSELLATION_EVALUATION = 4,
    DXSC_STAGE_GEOMETRY = 8,
    DXSC_STAGE_FRAGMENT = 16,
    DXSC_STAGE_COMPUTE = 32,
    DXSC_STAGE_TASK = 64,
    DXSC_STAGE_MESH = 128,
    DXSC_STAGE_RAY_GENERATION = 256,
    DXSC_STAGE_ANY_HIT = 512,
    DXSC_STAGE_CLOSEST_HIT = 1024,
    DXSC_STAGE_MISS = 2048,
    DXSC_STAGE_INTERSECTION = 4096,
    DXSC_STAGE_CALLABLE = 8192,
    DXSC_STAGE_OTHER = 0,
}

impl From<Stage> for dxsc_stage {
    fn from(value: Stage) -> Self {
        match value {
            Stage::Vertex => Self::DXSC_STAGE_VERTEX,
            Stage::TessellationControl => Self::DXSC_STAGE_TESSELLATION_CONTROL,
            Stage::TessellationEvaluation => Self::DXSC_STAGE_TESSELLATION_EVALUATION,
            Stage::Geometry => Self::DXSC_STAGE_GEOMETRY,
            Stage::Fragment => Self::DXSC_STAGE_FRAGMENT,
            Stage::Compute => Self::DXSC_STAGE_COMPUTE,
            Stage::Task => Self::DXSC_STAGE_TASK,
            Stage::Mesh => Self::DXSC_STAGE_MESH,
            Stage::RayGeneration => Self::DXSC_STAGE_RAY_GENERATION,
            Stage::AnyHit => Self::DXSC_STAGE_ANY_HIT,
            Stage::ClosestHit => Self::DXSC_STAGE_CLOSEST_HIT,
            Stage::Miss => Self::DXSC_STAGE_MISS,
            Stage::Intersection => Self::DXSC_STAGE_INTERSECTION,
            Stage::Callable => Self::DXSC_STAGE_CALLABLE,
            _ => Self::DXSC_STAGE_OTHER,
        }
    }
}

/// A kind of descriptor, with the number of its `VkDescriptorType`.
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub enum dxsc_descriptor {
    DXSC_DESCRIPTOR_SAMPLER = 0,
    DXSC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
    DXSC_DESCRIPTOR_SAMPLED_IMAGE = 2,
    DXSC_DESCRIPTOR_STORAGE_IMAGE = 3,
    DXSC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
    DXSC_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
    DXSC_DESCRIPTOR_UNIFORM_BUFFER = 6,
    DXSC_DESCRIPTOR_STORAGE_BUFFER = 7,
    DXSC_DESCRIPTOR_INPUT_ATTACHMENT = 10,
    DXSC_DESCRIPTOR_ACCELERATION_STRUCTURE = 1_000_150_000,
    DXSC_DESCRIPTOR_TENSOR = 1_000_460_000,
    DXSC_DESCRIPTOR_OTHER = 0x7fff_ffff,
}

impl From<DescriptorKind> for dxsc_descriptor {
    fn from(value: DescriptorKind) -> Self {
        match value {
            DescriptorKind::Sampler => Self::DXSC_DESCRIPTOR_SAMPLER,
            DescriptorKind::CombinedImageSampler => Self::DXSC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
            DescriptorKind::SampledImage => Self::DXSC_DESCRIPTOR_SAMPLED_IMAGE,
            DescriptorKind::StorageImage => Self::DXSC_DESCRIPTOR_STORAGE_IMAGE,
            DescriptorKind::UniformTexelBuffer => Self::DXSC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER,
            DescriptorKind::StorageTexelBuffer => Self::DXSC_DESCRIPTOR_STORAGE_TEXEL_BUFFER,
            DescriptorKind::UniformBuffer => Self::DXSC_DESCRIPTOR_UNIFORM_BUFFER,
            DescriptorKind::StorageBuffer => Self::DXSC_DESCRIPTOR_STORAGE_BUFFER,
            DescriptorKind::InputAttachment => Self::DXSC_DESCRIPTOR_INPUT_ATTACHMENT,
            DescriptorKind::AccelerationStructure => Self::DXSC_DESCRIPTOR_ACCELERATION_STRUCTURE,
            DescriptorKind::Tensor => Self::DXSC_DESCRIPTOR_TENSOR,
            _ => Self::DXSC_DESCRIPTOR_OTHER,
        }
    }
}

/// What the components of a type are.
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub enum dxsc_base_type {
    DXSC_BASE_BOOL = 1,
    DXSC_BASE_INT = 2,
    DXSC_BASE_UINT = 3,
    DXSC_BASE_FLOAT = 4,
    DXSC_BASE_STRUCT = 5,
    DXSC_BASE_POINTER = 6,
    DXSC_BASE_OPAQUE = 0,
}

impl From<BaseType> for dxsc_base_type {
    fn from(value: BaseType) -> Self {
        match value {
            BaseType::Bool => Self::DXSC_BASE_BOOL,
            BaseType::Int => Self::DXSC_BASE_INT,
            BaseType::Uint => Self::DXSC_BASE_UINT,
            BaseType::Float => Self::DXSC_BASE_FLOAT,
            BaseType::Struct => Self::DXSC_BASE_STRUCT,
            BaseType::Pointer => Self::DXSC_BASE_POINTER,
            _ => Self::DXSC_BASE_OPAQUE,
        }
    }
}
