//! The parameters and the result of the entry point.

use super::Declarations;
use super::types::Members;
use crate::{Language, MetalVersion};
use dxbc_ir::legalise::webgpu::first_use;
use dxbc_ir::{Builtin, GlobalId, Interpolation, Sampling, Stage, Varying};
use foldhash::HashSet;
use naga::{Binding, BuiltIn, FunctionArgument, Handle};

/// The inputs and outputs that are declared.
pub(crate) struct Signature {
    pub(crate) inputs: Vec<(GlobalId, Binding)>,
    pub(crate) outputs: Vec<(GlobalId, Binding)>,
    /// The globals that other functions name, which need a variable for that.
    pub(crate) apart: HashSet<GlobalId>,
}

impl Declarations<'_> {
    pub(super) fn declare_varyings(&mut self) -> Signature {
        let ir = self.ir;
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (id, varying) in ir.global_ids().filter_map(|id| Some((id, ir[id].varying()?))) {
            // A pixel shader may read what the vertex shader has never written.
            let is_expected =
                ir.stage == Stage::Vertex && varying.side.is_output() && varying.builtin.is_none();
            if ir.usage(id).is_used() || is_expected {
                let list = if varying.side.is_output() { &mut outputs } else { &mut inputs };
                list.push((id, self.binding(id, varying)));
            }
        }
        if self.options.dual_source_blend && ir.stage == Stage::Pixel {
            self.blend_two_sources(&mut outputs);
        }
        Signature { inputs, outputs, apart: ir.globals_outside_entry() }
    }

    fn binding(&mut self, id: GlobalId, varying: &Varying) -> Binding {
        if let Some(builtin) = varying.builtin {
            return Binding::BuiltIn(self.builtin(id, builtin, varying));
        }
        let is_interpolated = (self.ir.stage == Stage::Vertex) == varying.side.is_output();
        let interpolation = match varying.interpolation {
            Interpolation::Perspective => naga::Interpolation::Perspective,
            Interpolation::Linear => naga::Interpolation::Linear,
            Interpolation::Flat => naga::Interpolation::Flat,
        };
        let sampling = match (varying.interpolation, varying.sampling) {
            (Interpolation::Flat, _) | (_, Sampling::Center) => None,
            (_, Sampling::Centroid) => Some(naga::Sampling::Centroid),
            (_, Sampling::Sample) => Some(naga::Sampling::Sample),
        };
        Binding::Location {
            location: varying.location,
            interpolation: is_interpolated.then_some(interpolation),
            sampling: sampling.filter(|_| is_interpolated),
            blend_src: None,
            per_primitive: false,
        }
    }

    /// Legalising has refused the built-ins that are not listed.
    fn builtin(&mut self, id: GlobalId, builtin: Builtin, varying: &Varying) -> BuiltIn {
        use Builtin::*;
        if builtin == PrimitiveId
            && matches!(self.options.language, Language::Metal(it) if it < MetalVersion::V2_3)
        {
            self.current = first_use(self.ir, id);
            self.refuse("`SV_PrimitiveID` before version 2.3");
        }
        match builtin {
            PointSize => BuiltIn::PointSize,
            PointCoord => BuiltIn::PointCoord,
            ClipDistance => BuiltIn::ClipDistances,
            VertexId => BuiltIn::VertexIndex,
            InstanceId => BuiltIn::InstanceIndex,
            BaseVertex => BuiltIn::BaseVertex,
            BaseInstance => BuiltIn::BaseInstance,
            PrimitiveId => BuiltIn::PrimitiveIndex,
            FrontFacing => BuiltIn::FrontFacing,
            SampleIndex => BuiltIn::SampleIndex,
            Coverage => BuiltIn::SampleMask,
            Depth | DepthGreater | DepthLess => BuiltIn::FragDepth,
            DispatchThreadId => BuiltIn::GlobalInvocationId,
            GroupId => BuiltIn::WorkGroupId,
            GroupThreadId => BuiltIn::LocalInvocationId,
            GroupIndex => BuiltIn::LocalInvocationIndex,
            _ => BuiltIn::Position { invariant: varying.invariant && varying.side.is_output() },
        }
    }

    fn blend_two_sources(&mut self, outputs: &mut [(GlobalId, Binding)]) {
        let (mut sources, mut types) = (Vec::new(), HashSet::default());
        for (id, binding) in &mut *outputs {
            if let Binding::Location { location, blend_src, .. } = binding {
                sources.push(*location);
                types.insert(self.ir[*id].ty);
                *blend_src = Some(std::mem::take(location));
            }
        }
        sources.sort_unstable();
        if sources != [0, 1] || types.len() > 1 {
            self.current = outputs.last().and_then(|&(id, _)| first_use(self.ir, id));
            self.refuse(
                "dual-source blending unless just targets 0 and 1 are written, in one type",
            );
        }
    }

    pub(crate) fn argument(&mut self, id: GlobalId, binding: &Binding) -> FunctionArgument {
        let (name, ty) = (self.name(self.ir[id].name, "input"), self.ty(self.ir[id].ty));
        FunctionArgument { name, ty, binding: Some(binding.clone()) }
    }

    pub(crate) fn output_struct(&mut self, signature: &Signature) -> Option<Handle<naga::Type>> {
        let mut members = Members::default();
        for (position, (id, binding)) in signature.outputs.iter().enumerate() {
            let ty = self.ty(self.ir[*id].ty);
            self.add_member(&mut members, self.name(self.ir[*id].name, "output"), ty);
            members.list[position].binding = Some(binding.clone());
        }
        (!members.list.is_empty()).then(|| self.structure(Some("Outputs".to_owned()), members))
    }
}
