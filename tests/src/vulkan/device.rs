//! Opens the device that all jobs share.

use super::Result;
use crate::job::Error;
use ash::{ext, khr, vk};
use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::sync::Mutex;

/// Enabled where the driver has them.
const EXTENSIONS: [&CStr; 7] = [
    ext::robustness2::NAME,
    ext::fragment_shader_interlock::NAME,
    ext::shader_stencil_export::NAME,
    ext::shader_viewport_index_layer::NAME,
    ext::transform_feedback::NAME,
    ext::conservative_rasterization::NAME,
    khr::pipeline_executable_properties::NAME,
];

static VALIDATION_ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub(super) struct Device {
    _entry: ash::Entry,
    pub(super) instance: ash::Instance,
    pub(super) physical: vk::PhysicalDevice,
    device: ash::Device,
    pub(super) queue: vk::Queue,
    pub(super) queue_family: u32,
    pub(super) feedback: ext::transform_feedback::DeviceFn,
    /// Its extensions, features, properties and limits, by [`key`].
    facts: HashMap<String, String>,
}

impl std::ops::Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.device
    }
}

impl Device {
    pub(super) fn open(is_robust: bool) -> Result<Self> {
        let entry =
            unsafe { ash::Entry::load() }.map_err(|error| Error::Failed(error.to_string()))?;
        let instance = create_instance(&entry)?;
        let properties = |&physical: &vk::PhysicalDevice| unsafe {
            instance.get_physical_device_properties(physical)
        };
        let physical = unsafe { instance.enumerate_physical_devices() }?
            .into_iter()
            .filter(|physical| properties(physical).api_version >= vk::API_VERSION_1_3)
            .max_by_key(|physical| properties(physical).device_type == vk::PhysicalDeviceType::CPU)
            .ok_or(vk::Result::ERROR_INCOMPATIBLE_DRIVER)?;
        let queue_family = unsafe { instance.get_physical_device_queue_family_properties(physical) }
            .iter()
            .position(|family| {
                family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            })
            .ok_or(vk::Result::ERROR_INCOMPATIBLE_DRIVER)? as u32;
        let available = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        let is_available = |name: &&CStr| {
            available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
        };
        let extensions: Vec<_> = EXTENSIONS.into_iter().filter(is_available).collect();
        let (device, features) =
            create_device(&instance, physical, queue_family, &extensions, is_robust)?;
        let names = available
            .iter()
            .map(|it| format!("{:?}: 1, ", it.extension_name_as_c_str().unwrap_or_default()));
        let facts = facts_in(&format!(
            "{}{features}{}",
            names.collect::<String>(),
            describe(&instance, physical)
        ));
        let feedback = ext::transform_feedback::Device::new(&instance, &device).fp().clone();
        let queue = unsafe { device.get_device_queue(queue_family, 0) };
        Ok(Self { _entry: entry, instance, physical, device, queue, queue_family, feedback, facts })
    }

    /// The value of a limit, by its name in the specification.
    pub(super) fn number(&self, name: &str) -> Option<u32> {
        self.facts.get(&key(name))?.parse().ok()
    }

    /// Whether it has an extension, a feature, a property or a subgroup operation.
    pub(super) fn has(&self, name: &str) -> bool {
        match name.strip_prefix("VK_SUBGROUP_FEATURE_").and_then(|it| it.strip_suffix("_BIT")) {
            Some(operation) => {
                self.facts["subgroupsupportedoperations"].split(" | ").any(|it| it == operation)
            }
            None => self.number(name) == Some(1),
        }
    }
}

/// The same for the specification's spelling of a name and for ash's.
fn key(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}

/// Reads the fields out of the `Debug` text of structs, which spares a table of their names.
fn facts_in(text: &str) -> HashMap<String, String> {
    let fields = text.split([',', '{', '}']).filter_map(|field| field.split_once(": "));
    fields.map(|(name, value)| (key(name), value.trim().to_owned())).collect()
}

fn describe(instance: &ash::Instance, physical: vk::PhysicalDevice) -> String {
    let (mut vulkan11, mut vulkan12) = (
        vk::PhysicalDeviceVulkan11Properties::default(),
        vk::PhysicalDeviceVulkan12Properties::default(),
    );
    let mut properties =
        vk::PhysicalDeviceProperties2::default().push_next(&mut vulkan11).push_next(&mut vulkan12);
    unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
    let limits = properties.properties.limits;
    format!("{limits:?}{vulkan11:?}{vulkan12:?}")
}

fn create_instance(entry: &ash::Entry) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    if std::env::var_os("SHADER_VULKAN_VALIDATION").is_none() {
        return Ok(unsafe { entry.create_instance(&info, None) }?);
    }
    let (layers, extensions) =
        ([c"VK_LAYER_KHRONOS_validation".as_ptr()], [ext::debug_utils::NAME.as_ptr()]);
    let instance = unsafe {
        entry.create_instance(
            &info.enabled_layer_names(&layers).enabled_extension_names(&extensions),
            None,
        )
    }?;
    let messenger = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(
            vk::DebugUtilsMessageSeverityFlagsEXT::ERROR
                | vk::DebugUtilsMessageSeverityFlagsEXT::WARNING,
        )
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(record_error));
    unsafe {
        ext::debug_utils::Instance::new(entry, &instance)
            .create_debug_utils_messenger(&messenger, None)
    }?;
    Ok(instance)
}

/// Hands the driver's own list of features back to it, and gives that list as text too.
fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    queue_family: u32,
    extensions: &[&CStr],
    is_robust: bool,
) -> Result<(ash::Device, String)> {
    let mut vulkan11 = vk::PhysicalDeviceVulkan11Features::default();
    let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut vulkan13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
    let mut interlock = vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT::default();
    let mut streams = vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default();
    let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default();
    let mut features =
        vk::PhysicalDeviceFeatures2::default().push_next(&mut vulkan11).push_next(&mut vulkan12);
    let optional: [(_, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 4] = [
        (is_robust && extensions.contains(&ext::robustness2::NAME), &mut robustness),
        (extensions.contains(&ext::fragment_shader_interlock::NAME), &mut interlock),
        (extensions.contains(&ext::transform_feedback::NAME), &mut streams),
        (extensions.contains(&khr::pipeline_executable_properties::NAME), &mut statistics),
    ];
    for (_, extension) in optional.into_iter().filter(|(is_wanted, _)| *is_wanted) {
        features = features.push_next(extension);
    }
    unsafe {
        instance.get_physical_device_features2(physical, &mut features);
        instance.get_physical_device_features2(
            physical,
            &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut vulkan13),
        );
    }
    features.features.robust_buffer_access = is_robust.into();
    vulkan13.robust_image_access = is_robust.into();
    let core = features.features;

    let queues = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(queue_family)
        .queue_priorities(&[1.0])];
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&names)
        .push_next(&mut features)
        .push_next(&mut vulkan13);
    let device = unsafe { instance.create_device(physical, &info, None) }?;
    Ok((device, format!("{core:?}{vulkan11:?}{vulkan12:?}{vulkan13:?}{interlock:?}{streams:?}")))
}

unsafe extern "system" fn record_error(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    if let (Some(message), Ok(mut errors)) =
        (unsafe { (*data).message_as_c_str() }, VALIDATION_ERRORS.lock())
    {
        errors.push(message.to_string_lossy().into_owned());
    }
    vk::FALSE
}

/// Fails with what the validation layer has reported since the last call.
pub(super) fn take_validation_errors() -> Result<()> {
    let errors = std::mem::take(&mut *VALIDATION_ERRORS.lock().expect("no holder panics"));
    if errors.is_empty() { Ok(()) } else { Err(Error::Failed(errors.join("\n"))) }
}
