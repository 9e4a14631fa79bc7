//! Links the command at a fixed address on Linux. Relocating its tables would take a fifth of a
//! small compilation's time.

fn main() {
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|it| it == value);
    // A static executable gets its own flag for this from rustc.
    let features = std::env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && is("CARGO_FEATURE_CLI", "1")
        && !features.contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
