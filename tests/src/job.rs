//! Work for a graphics driver as plain data, so that any API can run it.
//!
//! A [`Job`] owns its resources. Running it uploads them, runs its passes in order, and reads
//! back those that a pass could write. Conventions are Direct3D's: clip-space y points up, row 0
//! of a target is its top, and clockwise triangles face the viewer.

/// Why a job did not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The job needs this feature, which the driver lacks.
    Unsupported(String),
    /// The driver or its validation layer refused the job.
    Failed(String),
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unsupported(feature) => write!(f, "the driver lacks {feature}"),
            Self::Failed(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

/// Resources, and the passes that use them.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// Indexed by [`ResourceId`].
    pub resources: Vec<Resource>,
    /// Each sees all that those before it wrote.
    pub passes: Vec<Pass>,
    /// For every pass on Vulkan.
    pub push_constants: Vec<u32>,
    /// Whether Vulkan's robustness features are enabled.
    pub is_robust: bool,
}

/// A place in [`Job::resources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResourceId(pub usize);

/// A buffer or a texture, with its contents.
#[derive(Clone, Debug)]
pub struct Resource {
    /// `None` for a buffer.
    pub texture: Option<Texture>,
    /// A texture's mip levels follow each other, largest first, each with all its layers.
    ///
    /// A multisampled texture has one value a texel here. It starts filled with the first, and
    /// colour is read back resolved.
    pub data: Vec<u8>,
}

impl Job {
    /// Adds a buffer.
    pub fn buffer(&mut self, words: &[u32]) -> ResourceId {
        self.resources.push(Resource { texture: None, data: crate::validate::to_bytes(words) });
        ResourceId(self.resources.len() - 1)
    }

    /// Adds a texture. What `words` does not cover is zero.
    pub fn texture(&mut self, texture: Texture, words: &[u32]) -> ResourceId {
        let mut data = vec![0; (0..texture.levels).map(|level| texture.level_bytes(level)).sum()];
        let given = crate::validate::to_bytes(words);
        let length = given.len().min(data.len());
        data[..length].copy_from_slice(&given[..length]);
        self.resources.push(Resource { texture: Some(texture), data });
        ResourceId(self.resources.len() - 1)
    }

    /// A resource's contents as words.
    pub fn words(&self, id: ResourceId) -> Vec<u32> {
        crate::validate::to_words(&self.resources[id.0].data)
    }

    /// A resource's contents as floats.
    pub fn floats(&self, id: ResourceId) -> Vec<f32> {
        self.words(id).into_iter().map(f32::from_bits).collect()
    }

    /// Whether any pass could write the resource.
    pub fn writes(&self, id: ResourceId) -> bool {
        self.passes.iter().any(|pass| {
            let mut views = pass.bindings.iter().flat_map(|binding| &binding.views);
            views.any(|view| matches!(*view, View::StorageBuffer(it) | View::StorageTexelBuffer(it, _) | View::StorageTexture(it) if it == id))
                || matches!(&pass.command, Command::Draw(draw) if draw.attachments().any(|it| it == id) || draw.stream_output.contains(&id))
        })
    }
}

/// The layout of a texel or vertex attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// This many 32-bit floats.
    Float(u8),
    /// This many 32-bit unsigned integers.
    Uint(u8),
    /// This many 32-bit signed integers.
    Sint(u8),
    /// Four bytes from 0 to 1.
    Rgba8Unorm,
    /// A 32-bit float depth.
    Depth,
}

impl Format {
    /// Bytes in one texel.
    pub fn size(self) -> usize {
        match self {
            Self::Float(count) | Self::Uint(count) | Self::Sint(count) => 4 * usize::from(count),
            Self::Rgba8Unorm | Self::Depth => 4,
        }
    }
}

/// How shaders see a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Shape {
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
}

/// The description of a texture.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    /// How shaders see it.
    pub shape: Shape,
    /// Its texels.
    pub format: Format,
    /// Width, height and depth of the largest level.
    pub size: [u32; 3],
    /// Array layers; a cube has six.
    pub layers: u32,
    /// Mip levels.
    pub levels: u32,
    /// Samples in a texel.
    pub samples: u32,
}

impl Texture {
    /// A plain 2D texture.
    pub fn d2(format: Format, width: u32, height: u32) -> Self {
        Self {
            shape: Shape::D2,
            format,
            size: [width, height, 1],
            layers: 1,
            levels: 1,
            samples: 1,
        }
    }

    /// Width, height and depth of a level.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|size| (size >> level).max(1))
    }

    /// Bytes in all layers of a level.
    pub fn level_bytes(&self, level: u32) -> usize {
        (self.level_size(level).iter().product::<u32>() * self.layers) as usize * self.format.size()
    }
}

/// A depth or sampler comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// How texels or levels are mixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Filter {
    #[default]
    Point,
    Linear,
}

/// What lies outside a texture. The border is transparent black.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Address {
    #[default]
    Clamp,
    Wrap,
    Mirror,
    Border,
}

/// A sampler.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampler {
    /// Within a level and between levels.
    pub filter: Filter,
    /// On every axis.
    pub address: Address,
    /// For a comparison sampler.
    pub compare: Option<Compare>,
}

/// What a shader finds at a binding.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum View {
    ConstantBuffer(ResourceId),
    StorageBuffer(ResourceId),
    TexelBuffer(ResourceId, Format),
    StorageTexelBuffer(ResourceId, Format),
    Texture(ResourceId),
    /// The largest level.
    StorageTexture(ResourceId),
    Sampler(Sampler),
    Combined(ResourceId, Sampler),
}

/// One binding, or an array of views of one kind.
#[derive(Clone, Debug)]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The number within it.
    pub binding: u32,
    /// The elements.
    pub views: Vec<View>,
}

impl Binding {
    /// A single view in set 0.
    pub fn new(binding: u32, view: View) -> Self {
        Self { set: 0, binding, views: vec![view] }
    }
}

pub use dxbc_parse::Stage;

/// A shader in the language of the API that will run it.
#[derive(Clone, Debug)]
pub enum Code {
    /// A module with one entry point.
    Spirv(Vec<u32>),
    /// GLSL source, with what its names stand for.
    Glsl(Box<crate::opengl::Glsl>),
    /// What naga has read, with what it binds.
    Naga(Box<crate::webgpu::Loaded>),
}

/// One stage of a pipeline.
#[derive(Clone, Debug)]
pub struct Shader {
    /// Which stage.
    pub stage: Stage,
    /// Its code.
    pub code: Code,
}

/// A pipeline, what is bound to it, and one command.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The stages, in any order.
    pub shaders: Vec<Shader>,
    /// Visible to all stages.
    pub bindings: Vec<Binding>,
    /// What to do.
    pub command: Command,
}

/// What a pass does.
#[derive(Clone, Debug)]
pub enum Command {
    /// Runs this many thread groups.
    Dispatch([u32; 3]),
    /// Draws.
    Draw(Draw),
}

/// How vertices form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    LinesAdjacency,
    Triangles,
    TriangleStrip,
    TrianglesAdjacency,
    /// With this many control points.
    Patches(u32),
}

/// One vertex shader input.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    /// The input's location.
    pub location: u32,
    /// Its layout.
    pub format: Format,
    /// Bytes from the start of a vertex.
    pub offset: u32,
}

/// A buffer of vertices and its layout.
#[derive(Clone, Debug)]
pub struct VertexBuffer {
    /// The data.
    pub buffer: ResourceId,
    /// Bytes in a vertex.
    pub stride: u32,
    /// Whether it advances with the instance instead.
    pub per_instance: bool,
    /// What a vertex holds.
    pub attributes: Vec<Attribute>,
}

/// How a pixel shader's output meets the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    /// `source`.
    #[default]
    Replace,
    /// `source + target`.
    Add,
    /// `source * source.a + target * (1 - source.a)`.
    Alpha,
    /// `source + target * second source`.
    DualSource,
}

/// A draw call with its fixed-function state. Targets keep what they held; nothing is culled.
#[derive(Clone, Debug)]
pub struct Draw {
    /// How vertices form primitives.
    pub topology: Topology,
    /// The vertex buffers.
    pub vertex_buffers: Vec<VertexBuffer>,
    /// 32-bit indices, for an indexed draw.
    pub indices: Option<ResourceId>,
    /// The number of vertices or indices.
    pub count: u32,
    /// The first vertex, or what is added to each index.
    pub base_vertex: u32,
    /// The number of instances.
    pub instances: u32,
    /// The first instance.
    pub base_instance: u32,
    /// The colour targets by slot. The viewport covers the first, or else the depth target.
    pub targets: Vec<Option<ResourceId>>,
    /// The depth target, which is always written, and its test.
    pub depth: Option<(ResourceId, Compare)>,
    /// Discards pixels whose stored depth is outside this range.
    pub depth_bounds: Option<[f32; 2]>,
    /// For every target.
    pub blend: Blend,
    /// The samples that may be written.
    pub sample_mask: u32,
    /// The shaders flip y themselves, so the host must not.
    pub shaders_flip_y: bool,
    /// The buffers of transform feedback, by slot. The primitives must be triangles.
    pub stream_output: Vec<ResourceId>,
}

impl Draw {
    /// One instance of `count` vertices into `target`.
    pub fn new(topology: Topology, count: u32, target: ResourceId) -> Self {
        Self {
            topology,
            vertex_buffers: Vec::new(),
            indices: None,
            count,
            base_vertex: 0,
            instances: 1,
            base_instance: 0,
            targets: vec![Some(target)],
            depth: None,
            depth_bounds: None,
            blend: Blend::Replace,
            sample_mask: u32::MAX,
            shaders_flip_y: false,
            stream_output: Vec::new(),
        }
    }

    /// The colour targets, then the depth target.
    pub fn attachments(&self) -> impl Iterator<Item = ResourceId> {
        self.targets.iter().flatten().copied().chain(self.depth.map(|depth| depth.0))
    }
}
