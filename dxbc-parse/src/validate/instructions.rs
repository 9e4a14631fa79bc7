//! An instruction's controls, and the kind, selection and modifiers of each operand.

use super::roles::{Role, is_atomic, role};
use super::{Checked, Fault, Validator};
use crate::{
    Instruction, Mask, Opcode, Operand, OperandType, RegisterKind, Selection, Stage, SyncFlags,
    Version,
};

/// The masks of one double or two.
const DOUBLE_MASKS: [u8; 3] = [0b0011, 0b1100, 0b1111];

/// What an instruction's operands say about each other.
struct Context<'a> {
    instruction: Instruction<'a>,
    /// The components that its results or its store write.
    written: Mask,
    /// The lanes of an address in its resource.
    address_lanes: u8,
}

impl Validator<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction<'_>) -> Checked {
        let opcode = instruction.opcode();
        let types = || opcode.destinations().iter().chain(opcode.sources()).copied();
        let mut rest = instruction.operands();
        let mut operands = Vec::with_capacity(types().count());
        for _ in types() {
            operands.push(rest.read()?);
        }
        let padding = usize::from(is_padded(opcode));
        ensure!(rest.nth(padding).is_none(), "it has too many operands");
        self.needs.note(opcode);
        self.controls(instruction)?;

        let destinations = operands.iter().take(opcode.destinations().len());
        let written = destinations.fold(0, |all, operand| all | operand.mask().bits());
        let context = Context {
            instruction: *instruction,
            written: Mask::from_bits(written.into()),
            address_lanes: self.access(instruction, &operands)?,
        };
        for (position, (operand, ty)) in operands.iter().zip(types()).enumerate() {
            self.operand(&context, operand, role(opcode, position), ty)
                .map_err(|Fault(message)| format!("operand {}: {message}", position + 1))?;
        }
        self.special_rules(&context, &operands)
    }

    fn controls(&self, instruction: &Instruction<'_>) -> Checked {
        use {Opcode::*, OperandType::*};
        let opcode = instruction.opcode();
        let may_saturate = matches!(opcode, Mov | Movc | Swapc)
            || matches!(opcode.destinations().first(), Some(Float | Double | Texel));
        ensure!(may_saturate || !instruction.saturate(), "it cannot saturate");
        if opcode == Sync {
            let (flags, uav) =
                (instruction.sync_flags(), SyncFlags::UAV_GROUP | SyncFlags::UAV_GLOBAL);
            ensure!(!(flags - SyncFlags::THREADS).is_empty(), "it must order some memory");
            ensure!(!flags.contains(uav), "it cannot have both scopes");
            ensure!(
                self.stage == Stage::Compute || flags == SyncFlags::UAV_GLOBAL,
                "only a compute shader has groups"
            );
        }
        let has_streams = !self.settings.streams.is_empty();
        ensure!(
            !(has_streams && matches!(opcode, Emit | Cut | EmitThenCut)),
            "it must name a stream"
        );
        Ok(())
    }

    fn operand(
        &mut self,
        context: &Context<'_>,
        operand: &Operand<'_>,
        role: Role,
        ty: OperandType,
    ) -> Checked {
        let opcode = context.instruction.opcode();
        check_modifiers(opcode, operand, role, ty)?;
        let components = match role {
            Role::Result => result(opcode, operand, ty)?,
            Role::View | Role::Sampler => Mask::NONE,
            Role::Name => {
                self.name(&context.instruction, operand)?;
                Mask::NONE
            }
            _ => source(context, operand, role, ty)?,
        };
        self.register(operand, components)
    }

    fn name(&mut self, instruction: &Instruction<'_>, operand: &Operand<'_>) -> Checked {
        let (kind, number) = (operand.kind(), operand.register());
        match (instruction.opcode(), kind) {
            (Opcode::Call | Opcode::Callc, RegisterKind::Label) => {
                self.flow.expect_label(kind, number)
            }
            (Opcode::FCall, RegisterKind::Interface) => {
                let sites = self.resources.interfaces.get(&number).copied().unwrap_or(0);
                ensure!(instruction.call_site() < sites, "fp{number} has no such call site");
            }
            (Opcode::Label, RegisterKind::Label | RegisterKind::FunctionBody)
            | (
                Opcode::EmitStream | Opcode::CutStream | Opcode::EmitThenCutStream,
                RegisterKind::Stream,
            ) => {}
            _ => return Err(format!("it cannot be {}", kind.name()).into()),
        }
        Ok(())
    }

    fn special_rules(&self, context: &Context<'_>, operands: &[Operand<'_>]) -> Checked {
        use Opcode::*;
        let opcode = context.instruction.opcode();
        match (opcode, operands) {
            (Case, [value]) => {
                ensure!(value.kind() == RegisterKind::Immediate32, "a case must be an immediate")
            }
            (EvalSnapped | EvalSampleIndex | EvalCentroid, [_, input, ..]) => {
                ensure!(input.kind() == RegisterKind::Input, "only an input can be evaluated")
            }
            (IShl | IShr | UShr, [_, _, count]) if self.version < Version::SM5_0 => ensure!(
                matches!(count.selection(), Selection::One(_) | Selection::Scalar),
                "before shader model 5.0 the count is a scalar"
            ),
            (IMul | UMul | UDiv | SinCos | UAddC | USubB | Swapc, _) => {
                ensure!(!context.written.is_empty(), "both results are null")
            }
            _ => {}
        }
        Ok(())
    }
}

/// Whether fxc writes a word of zeros after the operands.
fn is_padded(opcode: Opcode) -> bool {
    opcode == Opcode::SamplePos
        || (Opcode::SampleLFeedback..=Opcode::SampleCClampFeedback).contains(&opcode)
}

fn check_modifiers(opcode: Opcode, operand: &Operand<'_>, role: Role, ty: OperandType) -> Checked {
    use Opcode::*;
    if !operand.negate() && !operand.absolute() {
        return Ok(());
    }
    let is_float = matches!(ty, OperandType::Float | OperandType::Double)
        || matches!(opcode, Mov | Movc)
        || ty == OperandType::Texel;
    let negates_integers = matches!(
        opcode,
        IAdd | IMad | IMul | IMax | IMin | IEq | INe | IGe | ILt | INeg | ItoF | ItoD
    );
    let is_legal = is_float || negates_integers && !operand.absolute();
    let is_immediate =
        matches!(operand.kind(), RegisterKind::Immediate32 | RegisterKind::Immediate64);
    ensure!(is_legal && role != Role::Result && !is_immediate, "it cannot have this modifier");
    Ok(())
}

/// Gives the components that are written.
fn result(opcode: Opcode, operand: &Operand<'_>, ty: OperandType) -> Checked<Mask> {
    use RegisterKind::*;
    let (kind, mask) = (operand.kind(), operand.mask());
    match (kind, operand.selection()) {
        (Null, Selection::None) => {
            ensure!(opcode.destinations().len() == 2, "its only result cannot be null");
            return Ok(mask);
        }
        (Temp | IndexableTemp | Output, Selection::Mask(_)) if !mask.is_empty() => {}
        (Temp | IndexableTemp | Output, _) => return Err("a result needs a mask".into()),
        (
            Depth | DepthGreaterEqual | DepthLessEqual | OutputCoverage | StencilRef,
            Selection::Scalar,
        ) => {}
        _ => return Err(format!("{} cannot be written like this", kind.name()).into()),
    }
    if ty == OperandType::Double {
        ensure!(DOUBLE_MASKS.contains(&mask.bits()), "a double's mask must be xy, zw or xyzw");
    } else if opcode.sources().contains(&OperandType::Double) {
        ensure!(mask.count() <= 2, "doubles give at most two components");
    }
    ensure!(!is_atomic(opcode) || mask.count() == 1, "an atomic gives one component");
    Ok(mask)
}

/// Gives the components that are read.
fn source(
    context: &Context<'_>,
    operand: &Operand<'_>,
    role: Role,
    ty: OperandType,
) -> Checked<Mask> {
    let first = |count: u8| Mask::from_bits((1 << count) - 1);
    let is_double = ty == OperandType::Double;
    let lanes = match role {
        Role::Scalar => Mask::X,
        Role::Vector(count) => first(count),
        Role::Address => first(context.address_lanes),
        // Which lanes go with which double depends on the opcode, so only the first is certain.
        Role::Wide if is_double => first(2),
        Role::Wide => Mask::X,
        _ => context.written,
    };
    check_readable(operand.kind(), is_double)?;
    let is_immediate =
        matches!(operand.kind(), RegisterKind::Immediate32 | RegisterKind::Immediate64);
    match operand.selection() {
        Selection::Swizzle(_) | Selection::Mask(_) if role == Role::Scalar => {
            return Err("it must select one component".into());
        }
        Selection::Mask(_) | Selection::None => ensure!(is_immediate, "it needs a swizzle"),
        Selection::Swizzle(swizzle) if is_double => ensure!(
            matches!(swizzle.to_array(), [0, 1, 0, 1] | [0, 1, 2, 3] | [2, 3, 0, 1] | [2, 3, 2, 3]),
            "the swizzle splits a double"
        ),
        Selection::Swizzle(_) => {}
        Selection::One(_) | Selection::Scalar => ensure!(
            lanes.count() <= 1 || takes_scalar(context.instruction.opcode(), operand),
            "it must have four components"
        ),
    }
    let swizzle = operand.swizzle();
    Ok(Mask::from_bits(lanes.lanes().fold(0, |all, lane| all | 1 << swizzle.get(lane))))
}

/// Whether fxc gives one value where several lanes are read.
fn takes_scalar(opcode: Opcode, operand: &Operand<'_>) -> bool {
    let is_scalar_register =
        operand.selection() == Selection::Scalar && operand.kind() != RegisterKind::Immediate32;
    is_scalar_register || matches!(opcode, Opcode::IShl | Opcode::IShr | Opcode::UShr)
}

fn check_readable(kind: RegisterKind, is_double: bool) -> Checked {
    use RegisterKind::*;
    let is_readable = match kind {
        Immediate32 => !is_double,
        Immediate64 => is_double,
        Output | Depth | DepthGreaterEqual | DepthLessEqual | OutputCoverage | StencilRef
        | Null | Sampler | Resource | Uav | SharedMemory | Rasterizer | Label | Stream
        | FunctionBody | FunctionTable | Interface => false,
        _ => true,
    };
    ensure!(is_readable, "{} cannot be read here", kind.name());
    Ok(())
}
