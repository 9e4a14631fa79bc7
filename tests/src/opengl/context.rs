//! Opens a context without a display, and makes it current for one job.

use super::Api;
use khronos_egl as egl;

/// `EGL_PLATFORM_SURFACELESS_MESA`.
const SURFACELESS: egl::Enum = 0x31dd;

pub(super) struct Context {
    egl: egl::DynamicInstance<egl::EGL1_5>,
    display: egl::Display,
    context: egl::Context,
    pub(super) api: Api,
    pub(super) gl: glow::Context,
}

// EGL's handles belong to the process, and the context is current on one thread at a time.
unsafe impl Send for Context {}

impl Context {
    pub(super) fn open(api: Api) -> Result<Self, Box<dyn std::error::Error>> {
        let egl = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }?;
        let display = unsafe {
            egl.get_platform_display(SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE])
        }?;
        egl.initialize(display)?;
        let config_for = |bit| {
            let wanted =
                [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, bit, egl::NONE];
            egl.choose_first_config(display, &wanted)
        };
        // conda-forge's Mesa has no ES, but takes its shaders through `ARB_ES3_2_compatibility`.
        let (binding, config, [major, minor], profile): (_, _, _, &[egl::Int]) =
            match config_for(egl::OPENGL_ES3_BIT)?.filter(|_| api == Api::Es) {
                Some(config) => (egl::OPENGL_ES_API, config, [3, 2], &[]),
                None => (
                    egl::OPENGL_API,
                    config_for(egl::OPENGL_BIT)?.ok_or("no configuration fits")?,
                    [4, 5],
                    &[
                        egl::CONTEXT_OPENGL_PROFILE_MASK,
                        egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT,
                    ],
                ),
            };
        egl.bind_api(binding)?;
        let version = [egl::CONTEXT_MAJOR_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor];
        let robust = [egl::CONTEXT_OPENGL_ROBUST_ACCESS, egl::TRUE as egl::Int, egl::NONE];
        let context =
            egl.create_context(display, config, None, &[&version, profile, &robust].concat())?;
        egl.make_current(display, None, None, Some(context))?;
        let load = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |f| f as _);
        let gl = unsafe { glow::Context::from_loader_function(load) };
        egl.make_current(display, None, None, None)?;
        Ok(Self { egl, display, context, api, gl })
    }

    pub(super) fn set_current(&self, is_current: bool) {
        self.egl
            .make_current(self.display, None, None, is_current.then_some(self.context))
            .expect("no other thread has the context");
    }

    pub(super) fn function(&self, name: &str) -> extern "system" fn() {
        self.egl.get_proc_address(name).unwrap_or_else(|| panic!("the driver lacks {name}"))
    }
}

/// Calls a function that `glow` does not have. Each argument is followed by its type.
macro_rules! call {
    ($context:expr, $name:ident $arguments:tt) => { call!($context, stringify!($name), $arguments) };
    ($context:expr, $name:expr, ($($argument:expr => $ty:ty),*)) => {
        std::mem::transmute::<extern "system" fn(), unsafe extern "system" fn($($ty),*)>(
            $context.function($name),
        )($($argument),*)
    };
}

pub(super) use call;
