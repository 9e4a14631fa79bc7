//! Draws a textured triangle and runs a compute shader with wgpu, from HLSL and its reflection.

mod gpu;
mod layout;

use gpu::Gpu;
use shaderc_cli::{ImageFormat, Options, StageInput, Target, compile, compile_pipeline};
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BufferUsages, TextureUsages};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SOURCE: &str = include_str!("../shaders.hlsl");
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const SIDE: u32 = 64;

fn main() -> Result<()> {
    let gpu = pollster::block_on(Gpu::open())?;
    let mut options = Options::default();
    (options.target, options.reflect) = (Target::Wgsl, true);

    let pixels = draw(&gpu, &options)?;
    let at = |x: u32, y: u32| &pixels[4 * (y * SIDE + x) as usize..][..4];
    println!("The triangle's corners are {:?}, {:?} and {:?}.", at(8, 8), at(40, 8), at(8, 40));

    let bytes = sum(&gpu, options)?;
    let totals: Vec<i32> =
        bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect();
    println!("The sum is {} and the least is {}.", totals[0], totals[1]);
    Ok(())
}

fn square(side: u32, usage: TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn draw(gpu: &Gpu, options: &Options) -> Result<Vec<u8>> {
    let stages = [
        StageInput::source(SOURCE, "vs_5_0".parse()?, "Place"),
        StageInput::source(SOURCE, "ps_5_0".parse()?, "Shade"),
    ];
    let compiled = compile_pipeline(&stages, options)?;
    let resources =
        compiled.reflection.webgpu_resources.as_ref().ok_or("the target is not WGSL")?;

    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let described = square(2, TextureUsages::TEXTURE_BINDING);
    let paint = gpu.device.create_texture_with_data(
        &gpu.queue,
        &described,
        Default::default(),
        texels.as_flattened(),
    );
    let (paint, nearest) =
        (paint.create_view(&Default::default()), gpu.device.create_sampler(&Default::default()));
    // The same bytes as in Direct3D: each column of `Turn` has a register, and `Tint` has the third.
    let scene = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [1.0, 1.0, 0.2, 0.0]];
    let scene = gpu.buffer(BufferUsages::UNIFORM, scene.as_flattened());
    let (layout, group) = gpu.bind(resources, |name| match name {
        "Paint" => BindingResource::TextureView(&paint),
        "Nearest" => BindingResource::Sampler(&nearest),
        _ => scene.as_entire_binding(),
    });
    let shaders = [gpu.shader(&compiled.stages[0].1)?, gpu.shader(&compiled.stages[1].1)?];
    let pipeline = render_pipeline(gpu, &layout, &shaders);

    let corners = [[-1.0, 1.0, 0.0, 0.0], [1.0, 1.0, 1.0, 0.0], [-1.0, -1.0, 0.0, 1.0]];
    let corners = gpu.buffer(BufferUsages::VERTEX, corners.as_flattened());
    let target = gpu
        .device
        .create_texture(&square(SIDE, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC));
    gpu.read_back((4 * SIDE * SIDE) as usize, |encoder, buffer| {
        let view = &target.create_view(&Default::default());
        let color = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let described =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&described);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_vertex_buffer(0, corners.slice(..));
        pass.draw(0..3, 0..1);
        drop(pass);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
        let copy = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(target.as_image_copy(), copy, target.size());
    })
}

fn render_pipeline(
    gpu: &Gpu,
    layout: &wgpu::PipelineLayout,
    [vertex, pixel]: &[wgpu::ShaderModule; 2],
) -> wgpu::RenderPipeline {
    let corner = wgpu::VertexBufferLayout {
        array_stride: 16,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2],
    };
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module: vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(corner)],
        },
        fragment: Some(wgpu::FragmentState {
            module: pixel,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn sum(gpu: &Gpu, mut options: Options) -> Result<Vec<u8>> {
    (options.profile, options.entry) = (Some("cs_5_0".parse()?), Some("Sum".into()));
    options.image_formats.push(("Numbers".into(), ImageFormat::R32f));
    let compiled = compile(SOURCE, &options)?;
    let interface = compiled.reflection.as_ref().and_then(|it| it.webgpu.as_ref());

    let numbers: Vec<f32> = (-60..40).map(|number| number as f32).collect();
    let numbers = gpu.buffer(BufferUsages::STORAGE, &numbers);
    let total = gpu.buffer(BufferUsages::STORAGE | BufferUsages::COPY_SRC, &[0.0; 2]);
    let scale = gpu.buffer(BufferUsages::UNIFORM, &[2.0, 0.0, 0.0, 0.0]);
    let (layout, group) =
        gpu.bind(&interface.ok_or("the target is not WGSL")?.resources, |name| match name {
            "Numbers" => numbers.as_entire_binding(),
            "Total" => total.as_entire_binding(),
            _ => scale.as_entire_binding(),
        });
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &gpu.shader(&compiled)?,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    gpu.read_back(8, |encoder, copy| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(2, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&total, 0, copy, 0, 8);
    })
}
