//! Where the variables of a constant buffer lie, given the offsets that the source states.

use super::Lowerer;
use super::layout::{End, Rest, Rules};
use super::uniform::Block;
use crate::hir::{Storage, VariableId};
use crate::types::Type;
use dxbc_ir::{self as ir, LayoutId};
use smallvec::SmallVec;

pub(super) type Fields = SmallVec<[ir::Field; 16]>;

impl Lowerer<'_> {
    /// From Shader Model 4 on, the last `register(c3)` that suits the profile counts.
    pub(super) fn stated_offset(&mut self, block: &Block<'_>, id: VariableId) -> Option<u32> {
        let (program, profile) = (self.program, self.options.profile);
        let placement = program.placement(&program.variables[id])?;
        if matches!(program.variables[id].storage, Storage::Uniform(Some(it)) if self.is_dissolved(it))
        {
            return None;
        }
        let mut clauses = program.reservations[placement.registers].iter().copied();
        let register = match block.takes_registers {
            true if profile.is_d3d9() => self.stated(placement, 'c'),
            true => clauses.rfind(|it| it.class == 'c' && it.scope.covers(profile)),
            false => None,
        };
        placement.offset.or(register.map(|it| it.index * 16))
    }

    /// The globals that state no register follow the highest that does. In Shader Model 5.1 they
    /// follow the last that does, unless they would run into another, which fxc refuses.
    pub(super) fn place_globals(&mut self, globals: &[Held], rules: Rules) -> Fields {
        let stated = || globals.iter().filter_map(|it| Some((it, it.offset?)));
        let mut end_of = |(it, offset): (&Held, u32)| {
            it.layout.map(|layout| self.end_of(it.ty, ir::Field { offset, layout }, rules))
        };
        // A struct without numbers takes no room, but what follows it starts a new register.
        let last = stated().next_back().map(|it @ (_, offset)| {
            (offset, end_of(it).unwrap_or(End { offset, rest: Rest::Nothing }))
        });
        let highest = stated().filter_map(end_of).map(|end| end.offset).max().unwrap_or(0);
        if let Some((start, from)) = last.filter(|_| self.options.profile.has_spaces()) {
            let fields = self.place_members(globals, Some(from), rules);
            let later = stated().filter(|&(it, offset)| it.layout.is_some() && offset > start);
            let next = later.map(|(_, offset)| offset).min();
            let runs_into_next = |(held, field): (&Held, &ir::Field)| {
                let end = field.offset.saturating_add(self.b.layouts.size(field.layout));
                held.offset.is_none() && next.is_some_and(|next| end > next)
            };
            if !globals.iter().filter(|it| it.layout.is_some()).zip(&fields).any(runs_into_next) {
                return fields;
            }
        }
        // fxc takes the precision of that register from the last global that states one.
        let rest = last.map(|(_, end)| end.rest).unwrap_or_default();
        self.place_members(globals, Some(End { offset: highest, rest }), rules)
    }

    /// The members without an offset of their own follow one another from `from`. Without that,
    /// each follows the member before it.
    pub(super) fn place_members(
        &mut self,
        members: &[Held],
        from: Option<End>,
        rules: Rules,
    ) -> Fields {
        let (mut fields, mut end) = (Fields::new(), from.unwrap_or_default());
        for &Held { ty, offset: stated, layout } in members {
            let Some(layout) = layout else {
                if stated.is_none() || from.is_none() {
                    end.rest = Rest::Nothing;
                }
                continue;
            };
            // After a struct without numbers, fxc moves even a `packoffset` on to a new register.
            let is_moved = from.is_none() && end.rest == Rest::Nothing;
            let stated = stated.map(|it| if is_moved { it.next_multiple_of(16) } else { it });
            let offset = stated.unwrap_or_else(|| self.offset_after(end, ty, layout, rules));
            let field = ir::Field { offset, layout };
            if stated.is_none() || from.is_none() {
                end = self.end_of(ty, field, rules);
            }
            fields.push(field);
        }
        fields
    }
}

/// A variable of a block.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub(super) ty: Type,
    /// Where the source puts it.
    pub(super) offset: Option<u32>,
    /// `None` for a struct or array without numbers.
    pub(super) layout: Option<LayoutId>,
}
