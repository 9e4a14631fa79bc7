//! What WGSL's compilers and naga's writers take.

/// Nested `if`s, loops and switches. WGSL promises 127 levels of braces, a switch takes up to three,
/// and Tint counts each construct twice.
pub(crate) const NESTING: usize = 30;
/// Operations nested in one expression, past which a part gets a name. The writers recurse.
pub(crate) const EXPRESSION_DEPTH: u8 = 12;
/// Labels of a switch, and members of a struct.
pub(crate) const LABELS_AND_MEMBERS: usize = 16_383;
/// Elements that are written out for one array.
pub(crate) const LISTED_ELEMENTS: usize = 32_767;
/// Elements of an array outside a buffer.
pub(crate) const ARRAY_LENGTH: u32 = 65_535;
/// Bytes of a name, which is cut short and not refused.
pub(crate) const NAME_BYTES: usize = 255;

/// Slots in Metal's tables of buffers, textures and samplers ("Metal Feature Set Tables").
pub(crate) const METAL_SLOTS: [u32; 3] = [31, 128, 16];
