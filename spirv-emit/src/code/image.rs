//! Sampling, fetching, storing and querying images.

use crate::section::Id;
use crate::writer::Writer;
use dxbc_ir::{
    Dimension, GlobalId, ImageAction, ImageOp, ImageOperands, ImageType, ImageUsage, Scalar,
    Swizzle, Type, Value,
};
use smallvec::SmallVec;
use spirv::{GlslStd450Op as Std, ImageOperands as Mask, Op, StorageClass};

type Words = SmallVec<[u32; 12]>;

/// An image operation being written.
#[derive(Clone, Copy)]
struct Access {
    op: ImageOp,
    given: ImageOperands,
    global: GlobalId,
    image: ImageType,
    result: Type,
}

impl Writer<'_> {
    pub(super) fn image(&mut self, op: ImageOp, value: Value) -> Id {
        let module = self.module;
        let given = op.operands(module.operands(value));
        let Some((global, image)) =
            module.root_global(given.image).and_then(|id| Some((id, module[id].image()?)))
        else {
            return 0;
        };
        let access = Access { op, given, global, image, result: module[value].ty };
        if self.options.for_wgpu && image.arrayed {
            // naga takes the layer off a coordinate, and panics unless the shorter type is declared.
            self.ty(Type::vector(Scalar::Int, image.axes()));
        }
        self.out.needs.image_operation(module, op, &given);
        match op.action {
            ImageAction::Sample | ImageAction::SampleProjected => self.sample(&access),
            ImageAction::Gather(channel) => self.gather(&access, channel),
            ImageAction::Fetch => self.fetch(&access),
            ImageAction::Store => self.store_texel(&access),
            ImageAction::Texel => self.texel_pointer(&access),
            ImageAction::Size | ImageAction::Levels | ImageAction::Samples | ImageAction::Lod => {
                self.query(&access)
            }
        }
    }

    pub(super) fn is_resident(&mut self, status: Value) -> Id {
        self.out.needs.residency();
        let status = self.id(status);
        self.op(Op::ImageSparseTexelsResident, Type::BOOL, [status])
    }

    /// Loads an image or sampler, and says whether it is non-uniform.
    fn load_handle(&mut self, handle: Value) -> (Id, bool) {
        let Some(global) = self.module.root_global(handle) else { return (0, false) };
        let (chain, ty) = (self.chain(handle), self.handle_type(global));
        let pointer = self.pointer(&chain, ty);
        let id = self.typed_op(Op::Load, ty, &[pointer]);
        (self.mark_non_uniform(id, chain.is_non_uniform), chain.is_non_uniform)
    }

    fn bare_image(&mut self, access: &Access) -> Id {
        let (handle, is_non_uniform) = self.load_handle(access.given.image);
        if access.image.usage != ImageUsage::Combined {
            return handle;
        }
        let ty = self.image_type(access.global, access.image);
        let image = self.typed_op(Op::Image, ty, &[handle]);
        self.mark_non_uniform(image, is_non_uniform)
    }

    fn sampled_image(&mut self, access: &Access) -> Id {
        let image = self.load_handle(access.given.image);
        let Some(sampler) = access.given.sampler.map(|sampler| self.load_handle(sampler)) else {
            return image.0;
        };
        let ty = self.image_type(access.global, access.image);
        let ty = self.sampled_image_type(ty);
        let pair = self.typed_op(Op::SampledImage, ty, &[image.0, sampler.0]);
        self.mark_non_uniform(pair, image.1 || sampler.1)
    }

    fn optional(&mut self, operand: Option<Value>) -> Option<Id> {
        operand.map(|operand| self.id(operand))
    }

    /// Appends the mask and operands that follow an instruction's fixed ones, in the order of their bits.
    fn append_optional(&mut self, words: &mut Words, access: &Access) {
        let given = &access.given;
        let [bias, mut level, ddx, ddy, offset, sample, mut min_level] = [
            given.bias,
            given.level,
            given.ddx,
            given.ddy,
            given.offset,
            given.sample,
            given.min_level,
        ]
        .map(|operand| self.optional(operand));
        let [ddx, ddy] =
            [ddx, ddy].map(|gradient| gradient.map(|gradient| self.normalized(access, gradient)));
        if let (Some(explicit), Some(least)) = (level, min_level) {
            (level, min_level) =
                (Some(self.standard(Std::FMax, Type::FLOAT, &[explicit, least])), None);
        }
        if level.is_none()
            && access.image.dimension == Dimension::Rect
            && access.op.action == ImageAction::Fetch
        {
            level = Some(self.uint(0));
        }
        let is_dynamic = given.offset.is_some_and(|offset| !self.module[offset].op.is_constant());
        let operands = [
            (Mask::BIAS, bias),
            (Mask::LOD, level),
            (Mask::GRAD, ddx),
            (Mask::GRAD, ddy),
            (if is_dynamic { Mask::OFFSET } else { Mask::CONST_OFFSET }, offset),
            (Mask::SAMPLE, sample),
            (Mask::MIN_LOD, min_level),
        ];
        let mask = operands
            .iter()
            .filter(|(_, id)| id.is_some())
            .fold(Mask::NONE, |mask, (bit, _)| mask | *bit);
        if !mask.is_empty() {
            words.push(mask.bits());
            words.extend(operands.into_iter().filter_map(|(_, id)| id));
        }
    }

    /// A coordinate or gradient in units of the whole image, as a rectangle texture's is not.
    fn normalized(&mut self, access: &Access, position: Id) -> Id {
        if access.image.dimension != Dimension::Rect {
            return position;
        }
        let floats = Type::vector(Scalar::Float, 2);
        let size = self.size(access, Type::vector(Scalar::Uint, 2));
        let size = self.op(Op::ConvertUToF, floats, [size]);
        self.op(Op::FDiv, floats, [position, size])
    }

    /// The sampled image, the coordinate and, if there is one, the reference.
    fn filter_operands(&mut self, access: &Access) -> Words {
        let mut coordinate = self.optional(access.given.coordinate).unwrap_or(0);
        let mut reference = self.optional(access.given.reference);
        if reference.is_some() && access.image.dimension == Dimension::D3 {
            self.refuse("Vulkan cannot compare the texels of a 3D texture");
        }
        if access.given.offset.is_some() && access.image.dimension == Dimension::Cube {
            self.refuse("a cube texture takes no texel offset");
        }
        // SPIR-V's projective forms leave out cubes.
        if access.op.action == ImageAction::SampleProjected {
            let ty = Type::vector(Scalar::Float, access.image.axes());
            let divisor = self.op(Op::CompositeExtract, Type::FLOAT, [coordinate, ty.width()]);
            let operands = [
                self.shuffle(ty, coordinate, Swizzle::new(0..ty.width())),
                self.splat(ty, divisor),
            ];
            coordinate = self.op(Op::FDiv, ty, operands);
            reference =
                reference.map(|reference| self.op(Op::FDiv, Type::FLOAT, [reference, divisor]));
        }
        let coordinate = self.normalized(access, coordinate);
        [self.sampled_image(access), coordinate].into_iter().chain(reference).collect()
    }

    fn sample(&mut self, access: &Access) -> Id {
        let mut words = self.filter_operands(access);
        self.append_optional(&mut words, access);
        let [plain, sparse] = match (access.op.compares(), access.op.has_implicit_level()) {
            (false, true) => [Op::ImageSampleImplicitLod, Op::ImageSparseSampleImplicitLod],
            (false, false) => [Op::ImageSampleExplicitLod, Op::ImageSparseSampleExplicitLod],
            (true, true) => [Op::ImageSampleDrefImplicitLod, Op::ImageSparseSampleDrefImplicitLod],
            (true, false) => [Op::ImageSampleDrefExplicitLod, Op::ImageSparseSampleDrefExplicitLod],
        };
        self.op_list(if access.op.feedback { sparse } else { plain }, access.result, &words)
    }

    fn gather(&mut self, access: &Access, channel: u8) -> Id {
        let mut words = self.filter_operands(access);
        let [plain, sparse] = if access.op.compares() {
            if channel > 0 {
                self.refuse("Vulkan can gather and compare only the red channel");
            }
            [Op::ImageDrefGather, Op::ImageSparseDrefGather]
        } else {
            words.push(self.uint(channel.into()));
            [Op::ImageGather, Op::ImageSparseGather]
        };
        self.append_optional(&mut words, access);
        self.op_list(if access.op.feedback { sparse } else { plain }, access.result, &words)
    }

    fn fetch(&mut self, access: &Access) -> Id {
        let coordinate = self.optional(access.given.coordinate);
        let coordinate = coordinate.unwrap_or_else(|| self.number(Type::vector(Scalar::Int, 2), 0));
        let mut words = Words::from_slice(&[self.bare_image(access), coordinate]);
        self.append_optional(&mut words, access);
        let is_read = access.image.usage == ImageUsage::Storage
            || access.image.dimension == Dimension::Subpass;
        let [plain, sparse] = if is_read {
            [Op::ImageRead, Op::ImageSparseRead]
        } else {
            [Op::ImageFetch, Op::ImageSparseFetch]
        };
        self.op_list(if access.op.feedback { sparse } else { plain }, access.result, &words)
    }

    fn store_texel(&mut self, access: &Access) -> Id {
        let mut words = Words::from_slice(&[self.bare_image(access)]);
        words.extend(
            [access.given.coordinate, access.given.texel]
                .into_iter()
                .filter_map(|operand| self.optional(operand)),
        );
        self.append_optional(&mut words, access);
        self.out.code.list(Op::ImageWrite, [], &words);
        0
    }

    fn texel_pointer(&mut self, access: &Access) -> Id {
        let (chain, ty) = (self.chain(access.given.image), self.handle_type(access.global));
        let image = self.pointer(&chain, ty);
        let coordinate = self.optional(access.given.coordinate).unwrap_or(0);
        let sample = self.optional(access.given.sample).unwrap_or_else(|| self.uint(0));
        let texel = self.ty(access.result);
        let ty = self.pointer_type(StorageClass::Image, texel);
        let pointer = self.typed_op(Op::ImageTexelPointer, ty, &[image, coordinate, sample]);
        self.mark_non_uniform(pointer, chain.is_non_uniform)
    }

    fn size(&mut self, access: &Access, ty: Type) -> Id {
        let image = self.bare_image(access);
        let level = if access.image.dimension == Dimension::Rect {
            Some(self.uint(0))
        } else {
            self.optional(access.given.level)
        };
        match level {
            Some(level) => self.op(Op::ImageQuerySizeLod, ty, [image, level]),
            None => self.op(Op::ImageQuerySize, ty, [image]),
        }
    }

    fn query(&mut self, access: &Access) -> Id {
        let op = match access.op.action {
            ImageAction::Levels => Op::ImageQueryLevels,
            ImageAction::Samples => Op::ImageQuerySamples,
            ImageAction::Lod => {
                let words = self.filter_operands(access);
                return self.op_list(Op::ImageQueryLod, access.result, &words);
            }
            _ => return self.size(access, access.result),
        };
        let image = self.bare_image(access);
        self.op(op, access.result, [image])
    }
}
