//! Every opcode, listed once.

/// How an instruction interprets an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandType {
    /// 32-bit floats.
    Float,
    /// Signed integers.
    Int,
    /// Unsigned integers, and the masks that comparisons give.
    Uint,
    /// Doubles, each in two components.
    Double,
    /// Untyped bits.
    Bits,
    /// The resource's return type, or the [`QueryType`](crate::QueryType).
    Texel,
    /// No value: a resource, sampler, shared memory, stream, label or interface.
    Object,
}

/// A short list without a pointer, so that a table of them needs no relocating when a process starts.
#[derive(Clone, Copy)]
struct Types([OperandType; 7], u8);

impl Types {
    #[inline]
    const fn as_slice(&self) -> &[OperandType] {
        self.0.split_at(self.1 as usize & 7).0
    }
}

const fn table(mut rows: &[(usize, &[OperandType])]) -> [Types; 256] {
    let mut table = [Types([OperandType::Object; 7], 0); 256];
    while let [(code, types), rest @ ..] = rows {
        table[*code].0.split_at_mut(types.len()).0.copy_from_slice(types);
        (table[*code].1, rows) = (types.len() as u8, rest);
    }
    table
}

macro_rules! opcodes {
    ($($variant:ident = $code:literal, $text:literal, [$($destination:ident),*] <- [$($source:ident),*];)*) => {
        coded_enum! {
            /// What an instruction does.
            Opcode, "opcode" { $($variant = $code, $text;)* }
        }

        impl Opcode {
            /// The types of the operands that it writes, which come first. Declarations have none.
            #[inline]
            pub const fn destinations(self) -> &'static [OperandType] {
                static ROWS: [Types; 256] = table(&[$(($code, &[$(OperandType::$destination),*])),*]);
                ROWS[self as usize].as_slice()
            }

            /// The types of the operands that it reads. Declarations have none.
            #[inline]
            pub const fn sources(self) -> &'static [OperandType] {
                static ROWS: [Types; 256] = table(&[$(($code, &[$(OperandType::$source),*])),*]);
                ROWS[self as usize].as_slice()
            }
        }
    };
}

impl Opcode {
    /// Whether [`Instruction::declaration`](crate::Instruction::declaration) decodes it: every
    /// `dcl_` opcode, and custom data.
    #[inline]
    pub fn is_declaration(self) -> bool {
        let within = |first: Self, last: Self| (first..=last).contains(&self);
        within(Self::DclResource, Self::DclGlobalFlags)
            || within(Self::DclStream, Self::DclResourceStructured)
            || matches!(self, Self::DclGsInstances | Self::CustomData)
    }

    /// Whether it has a [`Test`](crate::Test).
    #[inline]
    pub fn is_conditional(self) -> bool {
        matches!(
            self,
            Self::If | Self::Breakc | Self::Continuec | Self::Retc | Self::Callc | Self::Discard
        )
    }
}

opcodes! {
    Add = 0, "add", [Float] <- [Float, Float];
    And = 1, "and", [Uint] <- [Uint, Uint];
    Break = 2, "break", [] <- [];
    Breakc = 3, "breakc", [] <- [Bits];
    Call = 4, "call", [] <- [Object];
    Callc = 5, "callc", [] <- [Bits, Object];
    Case = 6, "case", [] <- [Int];
    Continue = 7, "continue", [] <- [];
    Continuec = 8, "continuec", [] <- [Bits];
    Cut = 9, "cut", [] <- [];
    Default = 10, "default", [] <- [];
    DerivRtx = 11, "deriv_rtx", [Float] <- [Float];
    DerivRty = 12, "deriv_rty", [Float] <- [Float];
    Discard = 13, "discard", [] <- [Bits];
    Div = 14, "div", [Float] <- [Float, Float];
    Dp2 = 15, "dp2", [Float] <- [Float, Float];
    Dp3 = 16, "dp3", [Float] <- [Float, Float];
    Dp4 = 17, "dp4", [Float] <- [Float, Float];
    Else = 18, "else", [] <- [];
    Emit = 19, "emit", [] <- [];
    EmitThenCut = 20, "emit_then_cut", [] <- [];
    EndIf = 21, "endif", [] <- [];
    EndLoop = 22, "endloop", [] <- [];
    EndSwitch = 23, "endswitch", [] <- [];
    Eq = 24, "eq", [Uint] <- [Float, Float];
    Exp = 25, "exp", [Float] <- [Float];
    Frc = 26, "frc", [Float] <- [Float];
    FtoI = 27, "ftoi", [Int] <- [Float];
    FtoU = 28, "ftou", [Uint] <- [Float];
    Ge = 29, "ge", [Uint] <- [Float, Float];
    IAdd = 30, "iadd", [Int] <- [Int, Int];
    If = 31, "if", [] <- [Bits];
    IEq = 32, "ieq", [Uint] <- [Int, Int];
    IGe = 33, "ige", [Uint] <- [Int, Int];
    ILt = 34, "ilt", [Uint] <- [Int, Int];
    IMad = 35, "imad", [Int] <- [Int, Int, Int];
    IMax = 36, "imax", [Int] <- [Int, Int];
    IMin = 37, "imin", [Int] <- [Int, Int];
    IMul = 38, "imul", [Int, Int] <- [Int, Int];
    INe = 39, "ine", [Uint] <- [Int, Int];
    INeg = 40, "ineg", [Int] <- [Int];
    IShl = 41, "ishl", [Int] <- [Int, Uint];
    IShr = 42, "ishr", [Int] <- [Int, Uint];
    ItoF = 43, "itof", [Float] <- [Int];
    Label = 44, "label", [] <- [Object];
    Ld = 45, "ld", [Texel] <- [Int, Object];
    LdMs = 46, "ldms", [Texel] <- [Int, Object, Int];
    Log = 47, "log", [Float] <- [Float];
    Loop = 48, "loop", [] <- [];
    Lt = 49, "lt", [Uint] <- [Float, Float];
    Mad = 50, "mad", [Float] <- [Float, Float, Float];
    Min = 51, "min", [Float] <- [Float, Float];
    Max = 52, "max", [Float] <- [Float, Float];
    CustomData = 53, "customdata", [] <- [];
    Mov = 54, "mov", [Bits] <- [Bits];
    Movc = 55, "movc", [Bits] <- [Bits, Bits, Bits];
    Mul = 56, "mul", [Float] <- [Float, Float];
    Ne = 57, "ne", [Uint] <- [Float, Float];
    Nop = 58, "nop", [] <- [];
    Not = 59, "not", [Uint] <- [Uint];
    Or = 60, "or", [Uint] <- [Uint, Uint];
    ResInfo = 61, "resinfo", [Texel] <- [Uint, Object];
    Ret = 62, "ret", [] <- [];
    Retc = 63, "retc", [] <- [Bits];
    RoundNe = 64, "round_ne", [Float] <- [Float];
    RoundNi = 65, "round_ni", [Float] <- [Float];
    RoundPi = 66, "round_pi", [Float] <- [Float];
    RoundZ = 67, "round_z", [Float] <- [Float];
    Rsq = 68, "rsq", [Float] <- [Float];
    Sample = 69, "sample", [Texel] <- [Float, Object, Object];
    SampleC = 70, "sample_c", [Float] <- [Float, Object, Object, Float];
    SampleCLz = 71, "sample_c_lz", [Float] <- [Float, Object, Object, Float];
    SampleL = 72, "sample_l", [Texel] <- [Float, Object, Object, Float];
    SampleD = 73, "sample_d", [Texel] <- [Float, Object, Object, Float, Float];
    SampleB = 74, "sample_b", [Texel] <- [Float, Object, Object, Float];
    Sqrt = 75, "sqrt", [Float] <- [Float];
    Switch = 76, "switch", [] <- [Int];
    SinCos = 77, "sincos", [Float, Float] <- [Float];
    UDiv = 78, "udiv", [Uint, Uint] <- [Uint, Uint];
    ULt = 79, "ult", [Uint] <- [Uint, Uint];
    UGe = 80, "uge", [Uint] <- [Uint, Uint];
    UMul = 81, "umul", [Uint, Uint] <- [Uint, Uint];
    UMad = 82, "umad", [Uint] <- [Uint, Uint, Uint];
    UMax = 83, "umax", [Uint] <- [Uint, Uint];
    UMin = 84, "umin", [Uint] <- [Uint, Uint];
    UShr = 85, "ushr", [Uint] <- [Uint, Uint];
    UtoF = 86, "utof", [Float] <- [Uint];
    Xor = 87, "xor", [Uint] <- [Uint, Uint];
    DclResource = 88, "dcl_resource", [] <- [];
    DclConstantBuffer = 89, "dcl_constantbuffer", [] <- [];
    DclSampler = 90, "dcl_sampler", [] <- [];
    DclIndexRange = 91, "dcl_indexrange", [] <- [];
    DclOutputTopology = 92, "dcl_outputtopology", [] <- [];
    DclInputPrimitive = 93, "dcl_inputprimitive", [] <- [];
    DclMaxOut = 94, "dcl_maxout", [] <- [];
    DclInput = 95, "dcl_input", [] <- [];
    DclInputSgv = 96, "dcl_input_sgv", [] <- [];
    DclInputSiv = 97, "dcl_input_siv", [] <- [];
    DclInputPs = 98, "dcl_input_ps", [] <- [];
    DclInputPsSgv = 99, "dcl_input_ps_sgv", [] <- [];
    DclInputPsSiv = 100, "dcl_input_ps_siv", [] <- [];
    DclOutput = 101, "dcl_output", [] <- [];
    DclOutputSgv = 102, "dcl_output_sgv", [] <- [];
    DclOutputSiv = 103, "dcl_output_siv", [] <- [];
    DclTemps = 104, "dcl_temps", [] <- [];
    DclIndexableTemp = 105, "dcl_indexableTemp", [] <- [];
    DclGlobalFlags = 106, "dcl_globalFlags", [] <- [];
    Lod = 108, "lod", [Float] <- [Float, Object, Object];
    Gather4 = 109, "gather4", [Texel] <- [Float, Object, Object];
    SamplePos = 110, "samplepos", [Float] <- [Object, Uint];
    SampleInfo = 111, "sampleinfo", [Texel] <- [Object];
    HsDecls = 113, "hs_decls", [] <- [];
    HsControlPointPhase = 114, "hs_control_point_phase", [] <- [];
    HsForkPhase = 115, "hs_fork_phase", [] <- [];
    HsJoinPhase = 116, "hs_join_phase", [] <- [];
    EmitStream = 117, "emit_stream", [] <- [Object];
    CutStream = 118, "cut_stream", [] <- [Object];
    EmitThenCutStream = 119, "emit_then_cut_stream", [] <- [Object];
    FCall = 120, "fcall", [] <- [Object];
    BufInfo = 121, "bufinfo", [Uint] <- [Object];
    DerivRtxCoarse = 122, "deriv_rtx_coarse", [Float] <- [Float];
    DerivRtxFine = 123, "deriv_rtx_fine", [Float] <- [Float];
    DerivRtyCoarse = 124, "deriv_rty_coarse", [Float] <- [Float];
    DerivRtyFine = 125, "deriv_rty_fine", [Float] <- [Float];
    Gather4C = 126, "gather4_c", [Float] <- [Float, Object, Object, Float];
    Gather4Po = 127, "gather4_po", [Texel] <- [Float, Int, Object, Object];
    Gather4PoC = 128, "gather4_po_c", [Float] <- [Float, Int, Object, Object, Float];
    Rcp = 129, "rcp", [Float] <- [Float];
    F32toF16 = 130, "f32tof16", [Uint] <- [Float];
    F16toF32 = 131, "f16tof32", [Float] <- [Uint];
    UAddC = 132, "uaddc", [Uint, Uint] <- [Uint, Uint];
    USubB = 133, "usubb", [Uint, Uint] <- [Uint, Uint];
    CountBits = 134, "countbits", [Uint] <- [Uint];
    FirstBitHi = 135, "firstbit_hi", [Uint] <- [Uint];
    FirstBitLo = 136, "firstbit_lo", [Uint] <- [Uint];
    FirstBitShi = 137, "firstbit_shi", [Uint] <- [Int];
    UBfe = 138, "ubfe", [Uint] <- [Uint, Uint, Uint];
    IBfe = 139, "ibfe", [Int] <- [Uint, Uint, Int];
    Bfi = 140, "bfi", [Uint] <- [Uint, Uint, Uint, Uint];
    BfRev = 141, "bfrev", [Uint] <- [Uint];
    Swapc = 142, "swapc", [Bits, Bits] <- [Bits, Bits, Bits];
    DclStream = 143, "dcl_stream", [] <- [];
    DclFunctionBody = 144, "dcl_function_body", [] <- [];
    DclFunctionTable = 145, "dcl_function_table", [] <- [];
    DclInterface = 146, "dcl_interface", [] <- [];
    DclInputControlPointCount = 147, "dcl_input_control_point_count", [] <- [];
    DclOutputControlPointCount = 148, "dcl_output_control_point_count", [] <- [];
    DclTessDomain = 149, "dcl_tessellator_domain", [] <- [];
    DclTessPartitioning = 150, "dcl_tessellator_partitioning", [] <- [];
    DclTessOutput = 151, "dcl_tessellator_output_primitive", [] <- [];
    DclMaxTessFactor = 152, "dcl_hs_max_tessfactor", [] <- [];
    DclForkInstanceCount = 153, "dcl_hs_fork_phase_instance_count", [] <- [];
    DclJoinInstanceCount = 154, "dcl_hs_join_phase_instance_count", [] <- [];
    DclThreadGroup = 155, "dcl_thread_group", [] <- [];
    DclUavTyped = 156, "dcl_uav_typed", [] <- [];
    DclUavRaw = 157, "dcl_uav_raw", [] <- [];
    DclUavStructured = 158, "dcl_uav_structured", [] <- [];
    DclTgsmRaw = 159, "dcl_tgsm_raw", [] <- [];
    DclTgsmStructured = 160, "dcl_tgsm_structured", [] <- [];
    DclResourceRaw = 161, "dcl_resource_raw", [] <- [];
    DclResourceStructured = 162, "dcl_resource_structured", [] <- [];
    LdUavTyped = 163, "ld_uav_typed", [Texel] <- [Uint, Object];
    StoreUavTyped = 164, "store_uav_typed", [Object] <- [Uint, Texel];
    LdRaw = 165, "ld_raw", [Bits] <- [Uint, Object];
    StoreRaw = 166, "store_raw", [Object] <- [Uint, Bits];
    LdStructured = 167, "ld_structured", [Bits] <- [Uint, Uint, Object];
    StoreStructured = 168, "store_structured", [Object] <- [Uint, Uint, Bits];
    AtomicAnd = 169, "atomic_and", [Object] <- [Uint, Uint];
    AtomicOr = 170, "atomic_or", [Object] <- [Uint, Uint];
    AtomicXor = 171, "atomic_xor", [Object] <- [Uint, Uint];
    AtomicCmpStore = 172, "atomic_cmp_store", [Object] <- [Uint, Uint, Uint];
    AtomicIAdd = 173, "atomic_iadd", [Object] <- [Uint, Int];
    AtomicIMax = 174, "atomic_imax", [Object] <- [Uint, Int];
    AtomicIMin = 175, "atomic_imin", [Object] <- [Uint, Int];
    AtomicUMax = 176, "atomic_umax", [Object] <- [Uint, Uint];
    AtomicUMin = 177, "atomic_umin", [Object] <- [Uint, Uint];
    ImmAtomicAlloc = 178, "imm_atomic_alloc", [Uint, Object] <- [];
    ImmAtomicConsume = 179, "imm_atomic_consume", [Uint, Object] <- [];
    ImmAtomicIAdd = 180, "imm_atomic_iadd", [Int, Object] <- [Uint, Int];
    ImmAtomicAnd = 181, "imm_atomic_and", [Uint, Object] <- [Uint, Uint];
    ImmAtomicOr = 182, "imm_atomic_or", [Uint, Object] <- [Uint, Uint];
    ImmAtomicXor = 183, "imm_atomic_xor", [Uint, Object] <- [Uint, Uint];
    ImmAtomicExch = 184, "imm_atomic_exch", [Uint, Object] <- [Uint, Uint];
    ImmAtomicCmpExch = 185, "imm_atomic_cmp_exch", [Uint, Object] <- [Uint, Uint, Uint];
    ImmAtomicIMax = 186, "imm_atomic_imax", [Int, Object] <- [Uint, Int];
    ImmAtomicIMin = 187, "imm_atomic_imin", [Int, Object] <- [Uint, Int];
    ImmAtomicUMax = 188, "imm_atomic_umax", [Uint, Object] <- [Uint, Uint];
    ImmAtomicUMin = 189, "imm_atomic_umin", [Uint, Object] <- [Uint, Uint];
    Sync = 190, "sync", [] <- [];
    DAdd = 191, "dadd", [Double] <- [Double, Double];
    DMax = 192, "dmax", [Double] <- [Double, Double];
    DMin = 193, "dmin", [Double] <- [Double, Double];
    DMul = 194, "dmul", [Double] <- [Double, Double];
    DEq = 195, "deq", [Uint] <- [Double, Double];
    DGe = 196, "dge", [Uint] <- [Double, Double];
    DLt = 197, "dlt", [Uint] <- [Double, Double];
    DNe = 198, "dne", [Uint] <- [Double, Double];
    DMov = 199, "dmov", [Double] <- [Double];
    DMovc = 200, "dmovc", [Double] <- [Bits, Double, Double];
    DtoF = 201, "dtof", [Float] <- [Double];
    FtoD = 202, "ftod", [Double] <- [Float];
    EvalSnapped = 203, "eval_snapped", [Float] <- [Float, Int];
    EvalSampleIndex = 204, "eval_sample_index", [Float] <- [Float, Int];
    EvalCentroid = 205, "eval_centroid", [Float] <- [Float];
    DclGsInstances = 206, "dcl_gsinstances", [] <- [];
    Abort = 207, "abort", [] <- [];
    DebugBreak = 208, "debug_break", [] <- [];
    DDiv = 210, "ddiv", [Double] <- [Double, Double];
    DFma = 211, "dfma", [Double] <- [Double, Double, Double];
    DRcp = 212, "drcp", [Double] <- [Double];
    Msad = 213, "msad", [Uint] <- [Uint, Uint, Uint];
    DtoI = 214, "dtoi", [Int] <- [Double];
    DtoU = 215, "dtou", [Uint] <- [Double];
    ItoD = 216, "itod", [Double] <- [Int];
    UtoD = 217, "utod", [Double] <- [Uint];
    Gather4Feedback = 219, "gather4_s", [Texel, Uint] <- [Float, Object, Object];
    Gather4CFeedback = 220, "gather4_c_s", [Float, Uint] <- [Float, Object, Object, Float];
    Gather4PoFeedback = 221, "gather4_po_s", [Texel, Uint] <- [Float, Int, Object, Object];
    Gather4PoCFeedback = 222, "gather4_po_c_s", [Float, Uint] <- [Float, Int, Object, Object, Float];
    LdFeedback = 223, "ld_s", [Texel, Uint] <- [Int, Object];
    LdMsFeedback = 224, "ldms_s", [Texel, Uint] <- [Int, Object, Int];
    LdUavTypedFeedback = 225, "ld_uav_typed_s", [Texel, Uint] <- [Uint, Object];
    LdRawFeedback = 226, "ld_raw_s", [Bits, Uint] <- [Uint, Object];
    LdStructuredFeedback = 227, "ld_structured_s", [Bits, Uint] <- [Uint, Uint, Object];
    SampleLFeedback = 228, "sample_l_s", [Texel, Uint] <- [Float, Object, Object, Float];
    SampleCLzFeedback = 229, "sample_c_lz_s", [Float, Uint] <- [Float, Object, Object, Float];
    SampleClampFeedback = 230, "sample_cl_s", [Texel, Uint] <- [Float, Object, Object, Float];
    SampleBClampFeedback = 231, "sample_b_cl_s", [Texel, Uint] <- [Float, Object, Object, Float, Float];
    SampleDClampFeedback = 232, "sample_d_cl_s", [Texel, Uint] <- [Float, Object, Object, Float, Float, Float];
    SampleCClampFeedback = 233, "sample_c_cl_s", [Float, Uint] <- [Float, Object, Object, Float, Float];
    CheckAccessFullyMapped = 234, "check_access_fully_mapped", [Uint] <- [Uint];
}
