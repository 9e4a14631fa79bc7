//! Leaves only the shapes of texture and the operands that WGSL has.
//!
//! A 1D texture becomes a 2D one of height 1, since WebGPU's own have neither levels nor layers. A
//! rectangle texture becomes a plain one. Projection, and offsets that a sampler cannot take, go into
//! the coordinate.
//!
//! ```text
//! sample @line, coordinate %u    →    sample @line, coordinate (%u, 0.5)
//! ```

use super::{Lack, resource_mut, resources, try_rewrite};
use crate::{
    Builder, Dimension, ImageAction, ImageOperands, ImageType, Math, Module, Op, Resource,
    ResourceKind, Scalar, Swizzle, Value,
};
use std::collections::BTreeMap;

pub(super) fn make_plain(module: &mut Module) -> Result<(), Lack> {
    let mut declared = BTreeMap::new();
    for (id, _) in resources(module) {
        if let Some(Resource { kind: ResourceKind::Image(image), .. }) = resource_mut(module, id) {
            declared.insert(id, *image);
            if matches!(image.dimension, Dimension::D1 | Dimension::Rect) {
                image.dimension = Dimension::D2;
            }
        }
    }
    if declared.is_empty() {
        return Ok(());
    }
    try_rewrite(module, |cursor, value| {
        let inst = cursor[value];
        let Op::Image(op) = inst.op else { return Ok(()) };
        let given = op.operands(cursor.operands(value));
        let Some(&image) = cursor.root_global(given.image).and_then(|id| declared.get(&id)) else {
            return Ok(());
        };
        let mut access = Access { b: cursor.before(), image, action: op.action, given };
        access.make_plain().map_err(|what| Lack::at(value, what))?;
        if (access.action, access.given) != (op.action, given) || image.dimension == Dimension::D1 {
            access.b.flags = inst.flags;
            let result = access.build();
            cursor.replace(result);
        }
        Ok(())
    })
}

/// An operation on an image that was declared with the type `image`.
struct Access<'a, 'm> {
    b: &'a mut Builder<'m>,
    image: ImageType,
    action: ImageAction,
    given: ImageOperands,
}

impl Access<'_, '_> {
    fn make_plain(&mut self) -> Result<(), &'static str> {
        if self.action == ImageAction::SampleProjected {
            self.project();
        }
        match self.image.dimension {
            Dimension::D1 => self.add_row(),
            Dimension::Rect => self.normalise(),
            _ => {}
        }
        self.move_by_offset();
        self.round_layer();
        self.settle_level()
    }

    fn build(self) -> Value {
        let result = self.b.image(self.action, &self.given);
        if (self.action, self.image.dimension) != (ImageAction::Size, Dimension::D1) {
            return result;
        }
        self.b.swizzle(
            result,
            Swizzle::new([0, 2].into_iter().take(self.image.size_width() as usize)),
        )
    }

    fn project(&mut self) {
        let (Some(whole), b) = (self.given.coordinate, &mut *self.b) else { return };
        let width = b.ty(whole).width() - 1;
        let (start, divisor) = (b.swizzle(whole, Swizzle::new(0..width)), b.extract(whole, width));
        let divisors = b.splat(divisor, width);
        self.given.coordinate = Some(b.math(Math::Div, &[start, divisors]));
        self.given.reference = self.given.reference.map(|it| b.math(Math::Div, &[it, divisor]));
        self.action = ImageAction::Sample;
    }

    fn add_row(&mut self) {
        let b = &mut *self.b;
        let mut with_y = |value: Value, y: f64| {
            let ty = b.ty(value);
            let mut lanes = vec![b.extract(value, 0), b.number(ty.with_width(1), y)];
            lanes.extend((1..ty.width()).map(|lane| b.extract(value, lane)));
            b.construct(ty.with_width(ty.width() + 1), &lanes)
        };
        let middle = if self.given.sampler.is_some() { 0.5 } else { 0.0 };
        self.given.coordinate = self.given.coordinate.map(|it| with_y(it, middle));
        for operand in [&mut self.given.ddx, &mut self.given.ddy, &mut self.given.offset] {
            *operand = operand.map(|it| with_y(it, 0.0));
        }
    }

    /// The width and height of the largest level, as floats.
    fn size(&mut self) -> Value {
        let first = self.b.uint(0);
        let size = self.b.image_size(self.given.image, first);
        let size = self.b.swizzle(size, Swizzle::new(0..2));
        self.b.convert(size, Scalar::Float)
    }

    /// A rectangle texture is addressed in texels, and has one level.
    fn normalise(&mut self) {
        if matches!(self.action, ImageAction::Fetch | ImageAction::Size) {
            self.given.level = Some(self.b.int(0));
        } else if self.given.sampler.is_some() {
            let size = self.size();
            for operand in [&mut self.given.coordinate, &mut self.given.ddx, &mut self.given.ddy] {
                *operand = operand.map(|it| self.b.math(Math::Div, &[it, size]));
            }
        }
    }

    /// WGSL takes an offset only with a sampler, and only a constant from -8 to 7.
    fn move_by_offset(&mut self) {
        let Some((coordinate, mut offset)) = self.given.coordinate.zip(self.given.offset) else {
            return;
        };
        let is_near = |lanes: [u64; 4]| lanes.iter().all(|&it| (-8..8).contains(&(it as i32)));
        match self.action {
            ImageAction::Fetch => {}
            ImageAction::Gather(_) if !self.b.constant_lanes(offset).is_some_and(is_near) => {
                let (texels, size) = (self.b.convert(offset, Scalar::Float), self.size());
                offset = self.b.math(Math::Div, &[texels, size]);
            }
            _ => return,
        }
        let offset = self.b.resize(offset, self.b.ty(coordinate).width());
        self.given.coordinate = Some(self.b.math(Math::Add, &[coordinate, offset]));
        self.given.offset = None;
    }

    /// A layer is an integer in WGSL. Both targets clamp to the last, but Metal's layers are unsigned.
    fn round_layer(&mut self) {
        let is_sampled = self.image.arrayed && self.given.sampler.is_some();
        let Some(whole) = self.given.coordinate.filter(|_| is_sampled) else { return };
        let (ty, b) = (self.b.ty(whole), &mut *self.b);
        let axes = ty.width() - 1;
        let (within, layer) = (b.swizzle(whole, Swizzle::new(0..axes)), b.extract(whole, axes));
        let nearest = b.math(Math::Round, &[layer]);
        let layer = b.math_with(Math::Max, nearest, 0);
        self.given.coordinate = Some(b.construct(ty, &[within, layer]));
    }

    fn settle_level(&mut self) -> Result<(), &'static str> {
        let ImageOperands { level, bias, ddx, reference, .. } = self.given;
        let is_zero = |value| self.b.literal(value).is_some_and(|bits| bits << 33 == 0);
        if reference.is_some() && (bias.or(ddx).is_some() || level.is_some_and(|it| !is_zero(it))) {
            return Err("a comparison with a bias, gradients or a level other than 0");
        }
        match (self.given.min_level.take().filter(|&it| !is_zero(it)), level) {
            (None, _) => {}
            (Some(least), Some(level)) => {
                self.given.level = Some(self.b.math(Math::Max, &[level, least]))
            }
            (Some(_), None) => return Err("a sample with a lowest level, as sparse textures have"),
        }
        Ok(())
    }
}
