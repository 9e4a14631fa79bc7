//! The registers that each variable's objects ask for, which the linker then gives out.

use super::Lowerer;
use crate::diagnostic::Result;
use crate::hir::{Placement, Reservation, VariableId};
use crate::types::{Access, Dimension, Object, Type};
use dxbc_ir::hlsl::{Claim, Length};
use dxbc_ir::{self as ir, RegisterClass};

const CLASSES: [RegisterClass; 4] = [
    RegisterClass::Texture,
    RegisterClass::Sampler,
    RegisterClass::Constant,
    RegisterClass::Unordered,
];

impl<'a> Lowerer<'a> {
    /// How many registers of each class a variable of this type needs.
    pub(super) fn register_classes(&self, ty: Type) -> [u32; 4] {
        let types = &self.program.types;
        let mut counts = [0; 4];
        match ty {
            _ if !types.has_objects(ty) => {}
            Type::Object(id) => {
                class_of(types[id]).into_iter().for_each(|class| counts[class as usize] = 1)
            }
            Type::Array(id) => add(
                &mut counts,
                self.register_classes(types[id].element),
                types[id].length.unwrap_or(1),
            ),
            Type::Struct(id) => types[id]
                .fields
                .iter()
                .for_each(|it| add(&mut counts, self.register_classes(it.ty), 1)),
            _ => {}
        }
        counts
    }

    pub(super) fn claim_objects(&mut self, id: VariableId) -> Result<()> {
        let variable = &self.program.variables[id];
        let is_unbounded = self.program.types.lengths(variable.ty).next() == Some(None);
        if !matches!(self.program.types.innermost(variable.ty), Type::Object(_)) {
            self.spend(self.object_count(variable.ty) as usize)?;
        }
        for (class, count) in
            CLASSES.into_iter().zip(self.register_classes(variable.ty)).filter(|it| it.1 > 0)
        {
            let length = match class {
                _ if is_unbounded => Length::Unbounded,
                RegisterClass::Sampler if !self.options.profile.has_spaces() => {
                    Length::UpToLastUsed(count)
                }
                _ => Length::Whole(count),
            };
            let register = self.stated_register(id, class);
            let claim = self.add_claim(id, class, length, register);
            self.shader.resources.claims.entry((id, class)).or_insert(claim);
        }
        Ok(())
    }

    /// The `register()` clauses that apply to the profile. Shader Model 5.1 takes them all.
    pub(super) fn clauses(
        &self,
        placement: &Placement,
    ) -> impl Iterator<Item = &'a Reservation> + use<'a> {
        let profile = self.options.profile;
        let all = self.program.reservations[placement.registers].iter();
        all.filter(move |clause| profile.has_spaces() || clause.scope.covers(profile))
    }

    /// The register of a class that the source gives.
    pub(super) fn stated(&mut self, placement: &Placement, class: char) -> Option<Reservation> {
        let mut clauses = self.clauses(placement).filter(|clause| clause.class == class);
        let first = *clauses.next()?;
        let other = clauses.find(|clause| clause.contradicts(&first));
        if let Some(Reservation { slot, .. }) = other.filter(|_| !self.options.profile.has_spaces())
        {
            let message =
                format!("`{}` contradicts an earlier register", &self.symbols[slot.symbol]);
            self.report.error(slot.span, message);
        }
        Some(first)
    }

    /// The index and space that the source gives.
    pub(super) fn stated_register(
        &mut self,
        id: VariableId,
        class: RegisterClass,
    ) -> Option<(u32, u32)> {
        let placement = self.program.placement(&self.program.variables[id])?;
        self.stated(placement, class.letter()).map(|it| (it.index, it.space))
    }

    pub(super) fn add_claim(
        &mut self,
        id: VariableId,
        class: RegisterClass,
        length: Length,
        register: Option<(u32, u32)>,
    ) -> usize {
        let (position, range) = (self.shader.claims.len(), self.program.variables[id].name.span);
        let name = self.uniform(id).map_or(ir::Name::NONE, |uniform| {
            uniform.claims.push(position);
            uniform.declaration.name
        });
        let (index, space) = (register.map(|it| it.0), register.map_or(0, |it| it.1));
        self.shader.claims.push(Claim {
            name,
            range,
            class,
            index,
            space,
            length,
            resources: Default::default(),
        });
        position
    }

    /// In Direct3D 9 a sampler is its texture. Later, fxc makes a texture up, in the like-numbered
    /// register if the sampler's is stated.
    pub(super) fn texture_claim(
        &mut self,
        id: VariableId,
        sampler: usize,
        dimension: Dimension,
    ) -> Result<usize> {
        if self.options.profile.is_d3d9() {
            return Ok(sampler);
        }
        match self.shader.resources.implied.get(&id) {
            Some(&(claim, earlier)) if earlier == dimension => return Ok(claim),
            Some(_) => {
                return Err(self.error("this sampler is also used for a texture of another shape"));
            }
            None => {}
        }
        let register = self
            .stated_register(id, RegisterClass::Texture)
            .or(self.stated_register(id, RegisterClass::Sampler));
        let claim = self.add_claim(id, RegisterClass::Texture, Length::Implied, register);
        self.shader.resources.implied.insert(id, (claim, dimension));
        Ok(claim)
    }
}

pub(super) fn class_of(object: Object) -> Option<RegisterClass> {
    Some(match object {
        Object::Stream(..) | Object::Effect(_) => return None,
        Object::Sampler(_) => RegisterClass::Sampler,
        Object::Constants { is_texture: false, .. } => RegisterClass::Constant,
        _ if object.access() == Access::Read => RegisterClass::Texture,
        _ => RegisterClass::Unordered,
    })
}

pub(super) fn add(total: &mut [u32; 4], each: [u32; 4], times: u32) {
    for (total, each) in total.iter_mut().zip(each) {
        *total = total.saturating_add(each.saturating_mul(times));
    }
}
