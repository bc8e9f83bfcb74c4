//! The `fluentcms` binary: the app with no plugins.

/// It gives back what a large change has freed, even while the server is idle. glibc's keeps that.
#[cfg(all(feature = "jemalloc", target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

fn main() -> std::process::ExitCode {
    fluentcms::App::new().run()
}
