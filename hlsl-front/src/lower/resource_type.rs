//! What kind of buffer, image or sampler each of HLSL's objects is in the IR.

use super::Lowerer;
use super::layout::Rules;
use super::resource::Part;
use super::types::ir_scalar;
use crate::diagnostic::Result;
use crate::hir::Placement;
use crate::types::{Access, Dimension, Majorness, Object, Texture, Type};
use dxbc_ir::{self as ir, Buffer, BufferKind, ImageType, ImageUsage, ResourceKind};

impl Lowerer<'_> {
    pub(super) fn resource_kind(
        &mut self,
        object: Object,
        part: Part,
        placement: &Placement,
    ) -> Result<(ir::Type, ResourceKind)> {
        let image = |image| Ok((ir::Type::HANDLE, ResourceKind::Image(image)));
        let (kind, element, major, rules) = match (object, part) {
            (_, Part::Texture(dimension)) => {
                let usage = if self.options.profile.is_d3d9() {
                    ImageUsage::Combined
                } else {
                    ImageUsage::Sampled
                };
                let mut ty = ImageType::new(ir_dimension(dimension), ir::Scalar::Float, usage);
                ty.arrayed = dimension == Dimension::Layers;
                return image(ty);
            }
            (Object::Texture(texture), _) => return image(self.image_type(texture, placement)?),
            (Object::Structured { element, majorness, .. }, _) => {
                (BufferKind::Storage, element, majorness, Rules::Tight)
            }
            (Object::Raw(_), _) => {
                (BufferKind::Storage, Type::UINT, Majorness::Column, Rules::Tight)
            }
            (Object::Constants { is_texture, element }, _) => {
                let uniform = if placement.is_push_constant {
                    BufferKind::PushConstant
                } else {
                    BufferKind::Uniform
                };
                (
                    if is_texture { BufferKind::Storage } else { uniform },
                    element,
                    Majorness::Column,
                    self.register_rules(),
                )
            }
            _ => return Ok((ir::Type::HANDLE, ResourceKind::Sampler)),
        };
        let contents = self.ir_type(element).zip(self.layout(element, major, rules));
        let (mut ty, mut layout) =
            contents.ok_or_else(|| self.error("this buffer holds nothing"))?;
        if rules == Rules::Tight {
            (ty, layout) =
                (self.b.types.array(ty, None), self.b.layouts.array(rules.packing(), layout, None));
        }
        Ok((ty, ResourceKind::Buffer(Buffer::new(kind, layout))))
    }

    pub(super) fn image_type(
        &mut self,
        texture: Texture,
        placement: &Placement,
    ) -> Result<ImageType> {
        let scalar = match ir_scalar(self.program.types.texel_scalar(texture.element)) {
            ir::Scalar::Bool | ir::Scalar::Double => ir::Scalar::Uint,
            scalar => scalar,
        };
        let usage =
            if texture.access == Access::Read { ImageUsage::Sampled } else { ImageUsage::Storage };
        let mut image = ImageType::new(ir_dimension(texture.dimension), scalar, usage);
        (image.arrayed, image.multisampled) = (texture.is_array, texture.samples.is_some());
        image.format = placement.format.filter(|_| usage == ImageUsage::Storage);
        if image.format.is_some_and(|format| format.scalar() != scalar) {
            return Err(
                self.error("this image's format and its texel type are different kinds of number")
            );
        }
        if texture.dimension == Dimension::Subpass && placement.input_attachment.is_none() {
            return Err(self.error("a subpass input needs `[[vk::input_attachment_index(n)]]`"));
        }
        Ok(image)
    }
}

pub(super) fn ir_dimension(dimension: Dimension) -> ir::Dimension {
    match dimension {
        Dimension::Buffer => ir::Dimension::Buffer,
        Dimension::One => ir::Dimension::D1,
        Dimension::Two | Dimension::Layers => ir::Dimension::D2,
        Dimension::Three => ir::Dimension::D3,
        Dimension::Cube => ir::Dimension::Cube,
        Dimension::Rectangle => ir::Dimension::Rect,
        Dimension::Subpass => ir::Dimension::Subpass,
    }
}
