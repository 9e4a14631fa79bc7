//! Turns an HLSL entry point into a shader.
//!
//! In HLSL a shader is a function whose parameters and result have semantics. In Vulkan and OpenGL
//! it is a `main` that reads and writes globals. A [`Linker`] builds that `main` as IR, for any stage:
//!
//! ```text
//! set up statics → read inputs into arguments → call the entry function → write its results out
//! ```
//!
//! It then drops what `main` does not reach, and gives registers to the resources that are left.
//! Locations and registers are the ones that fxc chooses, so a stage compiled from source works
//! with one translated from bytecode. The result, [`Linked`], lists the signatures and uniforms.
//! With the `glsl` feature, the module of that name writes a finished shader as text.
//!
//! ```
//! use hlsl_front::{Options, Source, Translator};
//!
//! let text = "Texture2D unused, paint; SamplerState smooth;
//!     float4 main(float2 a : TEXCOORD0, float2 b : TEXCOORD1) : SV_Target {
//!         return paint.Sample(smooth, a + b);
//!     }";
//! let (mut translator, mut linker) = (Translator::default(), hlsl_link::Linker::default());
//! let (mut module, mut diagnostics) = (dxbc_ir::Module::default(), Vec::new());
//! let (source, options) = (Source::new("paint.hlsl", text), Options::new("ps_5_0".parse()?));
//! let unit = translator.translate(source, &options, &mut module, &mut diagnostics).unwrap();
//! let linked = linker.link(&mut module, unit, None, &mut diagnostics).unwrap();
//!
//! let b = linked.signature().last().unwrap();
//! assert_eq!((b.register, b.component), (Some(0), 2));
//! let table = linked.uniform_table(&module, unit);
//! assert_eq!(table.uniforms[1].registers[0].to_string(), "t0");
//! # Ok::<(), dxbc_ir::hlsl::UnknownProfile>(())
//! ```

#![forbid(unsafe_code)]

mod buffers;
mod element;
mod free_registers;
#[cfg(feature = "glsl")]
pub mod glsl;
mod glslang;
pub mod limits;
mod locations;
mod packing;
mod registers;
mod report;
mod signature;
mod system;
mod table;
mod wrapper;

use dxbc_ir::hlsl::{Claim, Diagnostic, Unit};
use dxbc_ir::{Builder, LayoutId, Module, Register, passes};

pub use glslang::{GlslangClass, GlslangNumbering};
use report::{Report, Result};
use signature::Interface;
pub use signature::SignatureElement;
pub use table::{ConstantBuffer, Uniform, UniformTable, Variable};

/// What the host needs to know about a linked shader.
#[derive(Default)]
pub struct Linked {
    interface: Interface,
    /// By claim: its first register, if it has one.
    registers: Vec<Option<Register>>,
    /// By claim: the layout of its buffer, which a back end may later replace in the module.
    layouts: Vec<Option<LayoutId>>,
}

impl Linked {
    /// The inputs, outputs and patch constants, each kind in the order of declaration.
    pub fn signature(&self) -> impl Iterator<Item = SignatureElement> {
        self.interface.describe()
    }

    /// Every uniform and constant buffer. `module` and `unit` are those that were linked.
    pub fn uniform_table(&self, module: &Module, unit: &Unit) -> UniformTable {
        table::build(self, module, unit)
    }
}

/// Links shaders one after another, reusing its memory. No result depends on an earlier one.
#[derive(Default)]
pub struct Linker {
    linked: Linked,
    is_linked: bool,
    allocator: registers::Allocator,
    extents: Vec<buffers::Extent>,
}

impl Linker {
    /// Gives `module` its entry point, and its resources their registers.
    ///
    /// With `glslang`, locations and bindings are glslang's. Bindings may then coincide, which the
    /// back end must [allow](dxbc_ir::BindingRules::allow_aliases).
    ///
    /// Warnings and errors are added to `diagnostics`. The result is `None` if there is an error.
    pub fn link(
        &mut self,
        module: &mut Module,
        unit: &Unit,
        glslang: Option<&GlslangNumbering>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<&Linked> {
        let mut report = Report::new(unit.profile, diagnostics);
        self.is_linked = self.run(module, unit, glslang, &mut report).is_ok();
        self.linked()
    }

    /// What the last call of [`link`](Self::link) gave.
    pub fn linked(&self) -> Option<&Linked> {
        self.is_linked.then_some(&self.linked)
    }

    /// Each step first empties the memory that it is given.
    fn run(
        &mut self,
        module: &mut Module,
        unit: &Unit,
        glslang: Option<&GlslangNumbering>,
        report: &mut Report<'_>,
    ) -> Result<()> {
        let Self {
            linked: Linked { interface, registers, layouts },
            is_linked: _,
            allocator,
            extents,
        } = self;
        let mut b = Builder::new(module);
        let by_rows;
        let wired = if glslang.is_some() {
            by_rows = glslang::with_matrices_by_row(unit);
            &by_rows
        } else {
            unit
        };
        interface.declare(&mut b, wired, report)?;
        wrapper::build(&mut b, wired, interface, report)?;
        // fxc gives registers only to what is left after optimising.
        passes::remove_dead_code(module);
        allocator.allocate(module, unit, interface.render_targets(), registers, report)?;
        buffers::check(module, unit, extents, report)?;
        if let Some(numbering) = glslang {
            glslang::assign_locations(module, interface);
            numbering.assign_bindings(module, unit, report);
        }
        let layout_of = |claim: &Claim| Some(module[claim.resources.first()?.0].buffer()?.layout);
        layouts.clear();
        layouts.extend(unit.claims.iter().map(layout_of));
        Ok(())
    }
}

impl std::fmt::Debug for Linked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.signature()).finish()
    }
}

impl std::fmt::Debug for Linker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Linker").field("linked", &self.linked()).finish_non_exhaustive()
    }
}
