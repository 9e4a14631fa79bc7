//! Sampling, fetching, storing and querying images.

use super::terms::LANES;
use super::{Code, Term};
use dxbc_ir::{ImageAction, ImageOp, ImageOperands, ImageType, Scalar, Swizzle, Type, Value};
use naga::{Expression, Handle, ImageQuery, SampleLevel, Statement};

/// An image operation being built.
struct Access {
    image: Handle<Expression>,
    declared: ImageType,
    given: ImageOperands,
    result: Type,
}

/// A coordinate, with its layer apart.
struct Address {
    coordinate: Handle<Expression>,
    array_index: Option<Handle<Expression>>,
}

impl Code<'_, '_> {
    pub(super) fn image(&mut self, op: ImageOp, value: Value) -> Option<Term> {
        let given = op.operands(self.ir.operands(value));
        let declared = self.ir[self.ir.root_global(given.image)?].image()?;
        let image = self.place(given.image).term().handle;
        let access = Access { image, declared, given, result: self.ir[value].ty };
        match op.action {
            ImageAction::Sample => self.sample(&access, None),
            ImageAction::Gather(channel) => self.sample(&access, Some(channel)),
            ImageAction::Fetch => self.fetch(&access),
            ImageAction::Store => self.store_texel(&access).and(None),
            ImageAction::Size => Some(self.size(&access)),
            ImageAction::Levels => Some(self.query(&access, ImageQuery::NumLevels, Type::UINT)),
            ImageAction::Samples => Some(self.query(&access, ImageQuery::NumSamples, Type::UINT)),
            ImageAction::SampleProjected | ImageAction::Texel | ImageAction::Lod => None,
        }
    }

    fn optional(&mut self, operand: Option<Value>) -> Option<Handle<Expression>> {
        operand.map(|operand| self.term(operand).handle)
    }

    fn address(&mut self, access: &Access) -> Option<Address> {
        let (whole, axes) = (self.term(access.given.coordinate?), access.declared.axes());
        let coordinate = self.swizzle(whole, Swizzle::new(0..axes)).handle;
        let array_index = access.declared.arrayed.then(|| {
            let layer = self.extract(whole, axes);
            if layer.ty == Type::FLOAT { self.convert(layer, Type::INT) } else { layer }.handle
        });
        Some(Address { coordinate, array_index })
    }

    fn sample(&mut self, access: &Access, gathered: Option<u8>) -> Option<Term> {
        let (given, Address { coordinate, array_index }) = (access.given, self.address(access)?);
        let [level, bias, ddx, ddy, depth_ref, offset] =
            [given.level, given.bias, given.ddx, given.ddy, given.reference, given.offset]
                .map(|operand| self.optional(operand));
        let level = match (level, bias, ddx.zip(ddy)) {
            _ if gathered.is_some() => SampleLevel::Zero,
            _ if level.and(depth_ref).is_some() => {
                // `text::metal` finds this literal.
                self.number(Type::INT, 0);
                SampleLevel::Zero
            }
            (Some(level), ..) => SampleLevel::Exact(level),
            (_, Some(bias), _) => SampleLevel::Bias(bias),
            (.., Some((x, y))) => SampleLevel::Gradient { x, y },
            _ => SampleLevel::Auto,
        };
        let sample = Expression::ImageSample {
            image: access.image,
            sampler: self.place(given.sampler?).term().handle,
            gather: gathered.map(|channel| LANES[usize::from(channel) % 4]),
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge: false,
        };
        Some(self.add(sample, access.result))
    }

    /// The level that an operation names, or else the first, if the image has levels.
    fn level(&mut self, access: &Access) -> Option<Handle<Expression>> {
        let level = self.optional(access.given.level);
        access
            .declared
            .has_levels()
            .then(|| level.unwrap_or_else(|| self.number(Type::INT, 0).handle))
    }

    fn fetch(&mut self, access: &Access) -> Option<Term> {
        let Address { coordinate, array_index } = self.address(access)?;
        let (sample, level) = (self.optional(access.given.sample), self.level(access));
        let load =
            Expression::ImageLoad { image: access.image, coordinate, array_index, sample, level };
        Some(self.add(load, access.result))
    }

    fn store_texel(&mut self, access: &Access) -> Option<()> {
        let Address { coordinate, array_index } = self.address(access)?;
        let value = self.optional(access.given.texel)?;
        self.push(Statement::ImageStore { image: access.image, coordinate, array_index, value });
        Some(())
    }

    fn query(&mut self, access: &Access, query: ImageQuery, ty: Type) -> Term {
        self.add(Expression::ImageQuery { image: access.image, query }, ty)
    }

    fn size(&mut self, access: &Access) -> Term {
        let width = access.result.width() - u32::from(access.declared.arrayed);
        let query = ImageQuery::Size { level: self.level(access) };
        let mut parts = vec![self.query(access, query, Type::vector(Scalar::Uint, width))];
        parts.extend(
            access.declared.arrayed.then(|| self.query(access, ImageQuery::NumLayers, Type::UINT)),
        );
        self.construct(access.result, &parts)
    }
}
