//! The texels of textures, typed buffers and typed UAVs.

use super::{Access, Answer, ImageBounds, Known};
use crate::{
    Builder, Cursor, Dimension, Flags, ImageAction, ImageOperands, ImageType, ImageUsage, Math, Op,
    Scalar, Swizzle, Value,
};

pub(super) fn test(
    cursor: &mut Cursor<'_>,
    known: &mut Known,
    access: Value,
    bounds: ImageBounds,
) -> Option<Access> {
    let inst = cursor[access];
    let is_atomic = matches!(inst.op, Op::Atomic(_));
    let texel = if is_atomic { cursor.operands(access)[0] } else { access };
    let Op::Image(op) = cursor[texel].op else { return None };
    if !is_atomic && !matches!(op.action, ImageAction::Fetch | ImageAction::Store) {
        return None;
    }
    let mut given = op.operands(cursor.operands(texel));
    let b = cursor.before();
    let image = b.image_type(given.image)?;
    given.level = given.level.map(|level| b.constant_behind(level).unwrap_or(level));
    let is_safe = bounds.has_safe_storage && image.usage == ImageUsage::Storage;
    if is_safe || image.dimension == Dimension::Subpass || is_first_texel(b, &given) {
        return None;
    }
    let question = [Some(given.image), given.coordinate, given.level, given.sample, given.offset];
    let coordinate = given.coordinate?;
    let Answer { is_inside, safe } = known
        .ask(b, question, |known, b| Texel { b, image, given, bounds }.test(known, coordinate));
    let safe_read = (op.action == ImageAction::Fetch).then(|| {
        [given.coordinate, given.level, given.sample] = safe;
        given.offset = None;
        let (op, operands) = given.pack(op.action, op.feedback);
        let read = b.emit(Op::Image(op), inst.ty, &operands);
        b.add_flags(read, inst.flags | Flags::GUARDED);
        read
    });
    Some(Access { is_inside, safe_read })
}

/// Every view has it.
fn is_first_texel(b: &Builder<'_>, given: &ImageOperands) -> bool {
    let parts = [given.coordinate, given.level, given.sample, given.offset];
    parts.into_iter().flatten().all(|part| b.constant_lanes(part) == Some([0; 4]))
}

struct Texel<'a, 'm> {
    b: &'a mut Builder<'m>,
    image: ImageType,
    given: ImageOperands,
    bounds: ImageBounds,
}

impl Texel<'_, '_> {
    fn test(mut self, known: &mut Known, coordinate: Value) -> Answer {
        let ImageBounds { knows_levels, knows_samples, .. } = self.bounds;
        let (has_level, level) = self.among(self.given.level, knows_levels, ImageAction::Levels);
        let (has_sample, sample) =
            self.among(self.given.sample, knows_samples, ImageAction::Samples);
        let coordinate = self.with_offset(coordinate);
        let b = self.b;

        let mut asked = ImageOperands::new(self.given.image);
        asked.level = self.image.has_levels().then(|| level.unwrap_or_else(|| b.int(0)));
        let query = |b: &mut Builder<'_>| b.image(ImageAction::Size, &asked);
        let size = match asked.level {
            Some(level) if b.literal(level) != Some(0) => query(b),
            _ => known.size(b, asked.image, query),
        };
        let unsigned = b.bitcast(coordinate, Scalar::Uint);
        let width = if self.bounds.knows_layers {
            self.image.coordinate_width()
        } else {
            self.image.axes()
        };
        let compared =
            [unsigned, size].map(|it| b.swizzle(it, Swizzle::new(0..width.min(b.ty(it).width()))));
        let by_axis = b.math(Math::Lt, &compared);
        let mut is_inside = b.math(Math::All, &[by_axis]);
        for other in [has_level, has_sample].into_iter().flatten() {
            is_inside = b.math(Math::And, &[is_inside, other]);
        }
        // Each axis is made safe by itself, so that the texels of one row or column share the work.
        let has_every_axis = b.ty(by_axis).width() == b.ty(coordinate).width();
        let (is_kept, first) =
            (if has_every_axis { by_axis } else { is_inside }, b.zero(b.ty(coordinate)));
        Answer { is_inside, safe: [Some(b.select(is_kept, coordinate, first)), level, sample] }
    }

    /// Whether a level or a sample exists, if that needs asking, and one that does.
    fn among(
        &mut self,
        number: Option<Value>,
        can_ask: bool,
        count: ImageAction,
    ) -> (Option<Value>, Option<Value>) {
        let b = &mut *self.b;
        let Some(doubtful) = number.filter(|&it| can_ask && b.literal(it) != Some(0)) else {
            return (None, number);
        };
        let count = b.image(count, &ImageOperands::new(self.given.image));
        let (unsigned, first) = (b.bitcast(doubtful, Scalar::Uint), b.int(0));
        let exists = b.math(Math::Lt, &[unsigned, count]);
        (Some(exists), Some(b.select(exists, doubtful, first)))
    }

    /// An offset has no layer.
    fn with_offset(&mut self, coordinate: Value) -> Value {
        let Some(mut offset) = self.given.offset else { return coordinate };
        if self.image.arrayed {
            let (ty, layer) = (self.b.ty(coordinate), self.b.int(0));
            offset = self.b.construct(ty, &[offset, layer]);
        }
        self.b.math(Math::Add, &[coordinate, offset])
    }
}
